"""Exact answers, proved-fair hidden tests and audits for numerical code.

Names load on first use, so that the pytest plugin and `--help` cost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactref.api import *  # noqa: F403

_HOMES = {
    "exactref.auditing": ["audit"],
    "exactref.checking": ["check"],
    "exactref.diffing": ["diff"],
    "exactref.errors": ["BudgetError", "ExactrefError", "InputError"],
    "exactref.exercises.base": ["Exercise"],
    "exactref.exercises.descent": ["descent_trajectory", "momentum_descent"],
    "exactref.exercises.own": ["array", "exp", "log", "sqrt", "zeros"],
    "exactref.exercises.race": ["race_to_settle", "race_trajectories"],
    "exactref.explaining": ["explain"],
    "exactref.exports": ["export"],
    "exactref.generation": ["generate"],
    "exactref.numbers.reading": ["as_stored", "as_written"],
    "exactref.numbers.text": ["decimal_text", "fraction_text"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'exactref' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOME_OF[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_HOME_OF)
