"""Users' own exercises: one plain function, run on exact numbers and on many kinds of float."""

from exactref.reference.functions import array, exp, log, sqrt, zeros
from exactref.reference.loading import load_exercise

__all__ = ["array", "exp", "load_exercise", "log", "sqrt", "zeros"]
