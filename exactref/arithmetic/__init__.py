"""Numbers that act like floats and never round, the tape of what they did, and bounds from it."""
