"""`generate`: a small set of fair cases that catches every mistake that is known."""

from exactref.generation.exercise_inputs import known_mistakes, simpler
from exactref.generation.fairness import fair_results
from exactref.generation.suites import GeneratedSuite, fresh_cases, generate
from exactref.generation.tags import EXTREME_TAGS

__all__ = [
    "EXTREME_TAGS",
    "GeneratedSuite",
    "fair_results",
    "fresh_cases",
    "generate",
    "known_mistakes",
    "simpler",
]
