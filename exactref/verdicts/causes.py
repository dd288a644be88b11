"""Why a case of a user's own exercise is fragile, and small changes that may make it safe."""

import math
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from exactref.answers import agrees, leaves, leaves_of_each, same_shape
from exactref.arithmetic.float_runs import FLIPPED
from exactref.arithmetic.operations import approximate
from exactref.arithmetic.stops import Line
from exactref.numbers.nearby import short_neighbours
from exactref.numbers.reading import as_written
from exactref.numbers.rounding import Format
from exactref.records import Answer, Args, CaseResult, Cause, Tolerance
from exactref.verdicts.blame import lossy_lines
from exactref.verdicts.proofs import Proof
from exactref.verdicts.tolerances import wider_tolerance
from exactref.verdicts.witnesses import Failure

_CLOSE = 1000  # Units of roundoff that ordinary rounding can add up to.
_MOST_CHANGES, _CHANGE_OPERATIONS = 24, 30_000


def cause_of(
    result: CaseResult, proof: Proof, form: Format, witness: str, got: Answer
) -> tuple[Cause, str]:
    if witness in [variant.name for variant in FLIPPED]:
        site, what = proof.unmodelled[0]
        return "arbitrary choice", f"The answer hangs on {what}, at {Line(*site)}."
    obstacle, lines = proof.obstacle, lossy_lines(proof)
    if obstacle and (comparison := obstacle.comparison):
        sides = f"The sides of a comparison at {Line(*comparison.site)}"
        gap, size = (abs(approximate(x)) for x in (comparison.difference, comparison.b.value))
        if comparison.difference == 0:
            return "tie", f"{sides} are exactly equal, so rounding picks the branch."
        if gap < _CLOSE * form.unit * size:
            return "near tie", f"{sides} are within {gap / size:.3g} of each other."
    if obstacle and obstacle.entry is not None and "overflow" in obstacle.reason:
        if not obstacle.entry.operands:  # Its line is only where such a number was first seen.
            return "overflow", "An argument or a constant is at the end of the float range."
        return "overflow", f"A value at {Line(*obstacle.entry.site)} is beyond the float range."
    for entry in proof.run.tape:
        if abs(approximate(entry.value)) < form.least_normal and entry.value != 0:
            place = Line(*entry.site) if entry.site[0] else "the start"
            return "underflow", f"A value at {place} underflows, and loses its digits."
    if _is_ordinary_rounding(result, got, form):
        return "tolerance", "The tolerance is tighter than ordinary rounding."
    if lines and lines[0].digits >= 1:
        file, line, source, digits, _ = lines[0]
        return (
            "cancellation",
            f"Terms cancel at {file}:{line}, losing {digits:g} digits: {source}",
        )
    where = f", most of all at {lines[0].file}:{lines[0].line}" if lines else ""
    why = f"Rounding errors add up and grow until the answer changes{where}."
    if obstacle and obstacle.comparison:
        why += f" They may change the comparison at {Line(*obstacle.comparison.site)}."
    return "rounding", why


def _is_ordinary_rounding(result: CaseResult, got: Answer, form: Format) -> bool:
    if isinstance(got, Failure) or not same_shape(result.expected, got):
        return False
    return all(
        agrees(want, have, Tolerance(min(_CLOSE * form.unit, 0.05), 0.0))
        or agrees(want, have, result.tolerance)
        for want, have in leaves_of_each(result.expected, got)
    )


def nearby_changes(result: CaseResult, args: Args, operations: int) -> Iterator[Args | Tolerance]:
    """Widen the tolerance if that leaves it meaningful; else move one number a little."""
    if wider := wider_tolerance(result):
        yield wider
    in_order = sorted(args, key=lambda name: len([*leaves(args[name])]))
    each = ([{name: new} for new in islice(_moved(args[name]), 12)] for name in in_order)
    changes = (change for turn in zip_longest(*each) for change in turn if change)
    yield from islice(changes, min(_MOST_CHANGES, _CHANGE_OPERATIONS // (operations + 1) + 2))


def _moved(value: Any) -> Iterator[Any]:
    if type(value) is int:
        yield value + 1
    elif type(value) is float and math.isfinite(value):
        yield from (new for _, new in short_neighbours(as_written(value)))
    elif isinstance(value, list | dict):
        places = [*value] if isinstance(value, dict) else range(len(value))
        items = [value[place] for place in places[:6]]
        if float in map(type, items):  # Then a 0 among them is no count, and 1 is not near it.
            items = [float(x) if type(x) is int and abs(x) < 2**53 else x for x in items]
        pairs = zip(places, items, strict=False)
        each = ([(place, new) for new in islice(_moved(item), 3)] for place, item in pairs)
        for turn in zip_longest(*each):
            for place, new in filter(None, turn):
                changed = value.copy()
                changed[place] = new
                yield changed
