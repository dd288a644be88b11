"""`generate`: a small set of fair cases that catches every mistake that is known."""

from exactref.generation.fairness import fair_results
from exactref.generation.inputs import known_mistakes, simpler
from exactref.generation.suites import Suite, fresh_cases, generate, recipe_of

__all__ = [
    "Suite",
    "fair_results",
    "fresh_cases",
    "generate",
    "known_mistakes",
    "recipe_of",
    "simpler",
]
