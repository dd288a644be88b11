"""Scripts that run in the solution's interpreter: Python 3.8 or later, standard library only."""
