"""Random programs, judged by exactref and then run on floats by code that shares none of it."""
