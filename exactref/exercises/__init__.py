"""The problems: two built in, which share the mathematics in `momentum`, and users' own."""
