"""The share of ordinary cases of ordinary exercises that get a proof."""
