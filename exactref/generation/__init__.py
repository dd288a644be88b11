"""`generate`: a small set of fair cases that catches every mistake that is known.

A built-in exercise brings its own inputs and mistakes. For a user's function, `domain` describes
the valid inputs, `mutants` stand in for mistakes, and `search` finds inputs that catch them. Either
way, `candidates` keeps the fair ones, `choosing` picks a few, and `suites` makes the file.
"""

from exactref.generation.fairness import fair_results
from exactref.generation.simpler_inputs import simpler
from exactref.generation.sources import known_mistakes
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
