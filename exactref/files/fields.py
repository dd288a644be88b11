"""The fields of one case: which are its arguments, its claim, its tolerance and its notes."""

import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from exactref.errors import InputError
from exactref.files.claims import read_claim
from exactref.numbers.reading import as_written, read_whole
from exactref.numbers.rounding import nearest_float
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED, Case, Tolerance

TOLERANCE_KEYS = ("rtol", "atol", "round")
# A table or a line may repeat these in each case.
FILE_KEYS = ("format", "exercise", "precision", "arrays")
NOTE_KEYS = ("purpose", "tags", "catches", "verdict")
CASE_KEYS = ("id", "args", "expected", *TOLERANCE_KEYS, *FILE_KEYS, *NOTE_KEYS)
MOST_DECIMALS = 324  # No double has a nonzero digit of its shortest spelling further out.

# Taken for an author's own field, any of these would change a result in silence.
_OTHER_NAMES = {
    "expected": r"(exp|expect.*|claim(ed)?|want(ed)?|ans(wer)?s?|out(put)?s?|results?|correct)\d*",
    "args": r"arguments|kwargs|param(eter)?s",
    "rtol": r"rel(ative)?tol(erance)?|tol(erance)?|r(to|tol+|tlo|otl)",
    "atol": r"abs(olute)?tol(erance)?|a(to|tol+|tlo|otl)",
    "round": r"decimals|rounding",
    "precision": r"dtype",
    "arrays": r"nd(arrays?)|array(args|param(eter)?s)",
    "format": r"formatversion",
    "exercise": r"exercisename",
    "cases": r"tests|testcases",
}


class Layout(NamedTuple):
    """The part that each key of a case plays. Keys are as the file spells them."""

    known: Mapping[str, str]  # From our name to the file's.
    args: Sequence[str]
    notes: Sequence[tuple[str, str]]  # The name to keep, and the file's.


def known_keys(keys: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """Find `names` among `keys`, whatever their letter case."""
    found: dict[str, str] = {}
    for key in keys:
        name = key.strip().lower()
        if name in names and found.setdefault(name, key) != key:
            raise InputError(f"duplicate key: {brief(found[name])} and {brief(key)}. Keep one.")
    return found


def refuse_misspelt(keys: Sequence[str], absent: Sequence[str]) -> None:
    """Refuse a key that seems meant for one of the `absent` ones."""
    for key in (key for key in keys if not key.startswith("my_")):
        bare = re.sub(r"[\W_]", "", key.lower())
        for name in absent:
            close = get_close_matches(bare, [name], cutoff=0.75 if name == "expected" else 0.85)
            if close or re.fullmatch(_OTHER_NAMES[name], bare):
                raise InputError(
                    f"{brief(key)} is no known key, and {name!r} is absent. Rename it to {name!r},"
                    f" or to {brief('my_' + key)} if it is a note of your own."
                )


@lru_cache(maxsize=256)
def layout(keys: tuple[str, ...], parameters: tuple[str, ...] | None) -> Layout:
    """Sort the keys of a case. With no `args`, the arguments stand among the other keys."""
    flat = not known_keys(keys, ["args"])
    lowered = [name.lower() for name in parameters or ()] if flat else []
    args = [key for key in keys if key.strip().lower() in lowered]
    known = known_keys([key for key in keys if key not in args], CASE_KEYS)
    others = [key for key in keys if key not in args and key not in known.values()]
    if flat and parameters is None:
        args, others = others, []
    # A misspelt parameter joins the arguments, where it is refused. As a note it would be lost.
    unseen = set(lowered) - {key.strip().lower() for key in args}
    for name in parameters or ():
        if name.lower() in unseen:
            _refuse_spread(name, others)
    args += [key for key in others if get_close_matches(key.lower(), unseen, cutoff=0.7)]
    others = [key for key in others if key not in args]
    watched = ("expected", "args", *TOLERANCE_KEYS, "precision")
    refuse_misspelt(others, [name for name in watched if name not in known])
    notes = [(name, known[name]) for name in NOTE_KEYS if name in known]
    return Layout(known, args, notes + [(key, key) for key in others])


def _refuse_spread(name: str, keys: Sequence[str]) -> None:
    """Refuse keys such as M11 and M12, or start_x and start_y, in place of a parameter."""
    entry = re.compile(rf"{re.escape(name)}[\W_]*(\d[\d\W_]*|[xyz]{{1,2}})", re.IGNORECASE)
    if len(entries := [key for key in keys if entry.fullmatch(key.strip())]) > 1:
        raise InputError(
            f"{brief(entries[0])} and {brief(entries[1])} seem to be entries of {name}."
            f' A list goes in one cell, named {name}, as "[1, 2]" or "[[1, 0], [0, 1]]".'
        )


def read_case(
    fields: Mapping[str, Any], plan: Layout, default_id: str, shared: Mapping[str, Any]
) -> Case:
    """Build a case. `shared` holds the tolerance fields that the file gives for all cases."""
    known = plan.known
    args = fields[known["args"]] if "args" in known else {key: fields[key] for key in plan.args}
    if not isinstance(args, Mapping):
        raise InputError(f'args is {brief(args)}, but must name each value, as in {{"lr": 0.1}}.')
    name = fields[known["id"]] if "id" in known else None
    if not isinstance(name, str | int | float | None) or isinstance(name, bool):
        raise InputError(f"id is {brief(name)}, but must be text or a number.")
    given = {key: fields[known[key]] for key in TOLERANCE_KEYS if key in known}
    return Case(
        default_id if name in (None, "") else str(name),
        args,
        read_claim(fields[known["expected"]]) if "expected" in known else UNCLAIMED,
        _tolerance({**shared, **given}) if given or shared else None,
        {name: fields[key] for name, key in plan.notes},
    )


def tolerance_fields(tolerance: Tolerance | None) -> dict[str, Any]:
    """Spell a tolerance as a case file does."""
    pairs = zip(TOLERANCE_KEYS, tolerance or (), strict=False)
    return {key: value for key, value in pairs if value is not None}


def read_names(value: Any) -> list[str]:
    """Read the value of `arrays`: a list of parameters, or text such as "X, y"."""
    names = re.findall(r"""[^][\s,;'"]+""", value) if isinstance(value, str) else value
    if not (isinstance(names, list) and all(type(n) is str and n.isidentifier() for n in names)):
        raise InputError(f'arrays is {brief(value)}, but must name parameters, as in ["X", "y"].')
    return names


def _tolerance(fields: Mapping[str, Any]) -> Tolerance | None:
    rtol, atol, decimals = map(fields.get, TOLERANCE_KEYS)
    if decimals is not None:
        decimals = read_whole(decimals, "round", MOST_DECIMALS)
    if rtol is None and atol is None:
        # Half a unit of the last decimal admits just what rounds to the expected value.
        return None if decimals is None else Tolerance.of_rounding(decimals)
    return Tolerance(_allowance(rtol, "rtol"), _allowance(atol, "atol"), decimals)


def _allowance(value: Any, name: str) -> float:
    if value is None:
        return 0.0
    number = value if type(value) is float else nearest_float(as_written(value, name))
    if not 0 <= number < math.inf:
        raise InputError(f"{name} is {brief(value)}, but must be finite, and 0 or more.")
    return number
