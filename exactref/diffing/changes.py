"""The records of a diff, and what comparing cases and comparing audits share."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from exactref.answers import paired_children
from exactref.files.claims import unquoted
from exactref.numbers.reading import NON_FINITE, as_received, as_written

Kind = Literal["added", "removed", "changed", "regression", "fix"]
T = TypeVar("T")


class Edit(NamedTuple):
    field: str  # Such as "args.lr", "expected" or "verdict".
    old: Any  # UNCLAIMED where that side lacks the field.
    new: Any


class Change(NamedTuple):
    kind: Kind
    id: str | None  # Of the case; None for the whole file or solution.
    edits: Sequence[Edit] = ()
    solution: str | None = None
    facts: Mapping[str, Any] = {}  # The case's newest "args", "expected" and "got", if known.


class Diff(NamedTuple):
    subject: Literal["cases", "audits", "rechecks"]
    changes: Sequence[Change]
    compared: int  # Cases or solutions found on both sides.

    def is_finding(self, change: Change) -> bool:
        """Any change to cases is a finding; between audits, only a result that got worse."""
        return self.subject == "cases" or change.kind == "regression"

    @property
    def ok(self) -> bool:
        return not any(map(self.is_finding, self.changes))


def meaning(value: Any) -> Hashable:
    """Give equal keys to values that are the same to the reference and to a solution."""
    if type(value) is float:
        return value if value == value else "NaN"
    if isinstance(value, list):
        return tuple(map(meaning, value))
    if isinstance(value, dict):
        return frozenset((key, meaning(item)) for key, item in value.items())
    # Digits in quotes with a leading zero, such as "007", are text.
    received = as_received(value, text=isinstance(value, str) and bool(re.match(r"0\d", value)))
    if not isinstance(received, float):
        return type(received).__name__, received
    if isinstance(value, str) and value in NON_FINITE:
        return meaning(received)
    exact = as_written(value)
    a_float_spells_it = math.isfinite(received) and as_written(received) == exact
    return received if a_float_spells_it else ("float", exact)


def same_answer(old: Any, new: Any) -> bool:
    if type(old) is str and type(new) is str:  # As text, "01" is not "1".
        return old == new
    old, new = (unquoted(side) if isinstance(side, str) else side for side in (old, new))
    if (pairs := paired_children(old, new)) is not None:
        return all(same_answer(*pair) for pair in pairs)
    both_nan = old != old and new != new
    return bool(both_nan or (old == new and isinstance(old, bool) == isinstance(new, bool)))


def paired(
    old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """Match by the first key, those left over by the next, and so on. None never matches."""
    left = dict(enumerate(old))
    partners: dict[int, T] = {}
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, entry in left.items():
            waiting[key(entry)].append(index)
        waiting.pop(None, None)
        for index, entry in enumerate(new):
            if waiting and index not in partners and (queue := waiting.get(key(entry))):
                partners[index] = left.pop(queue.popleft())
    yield from ((entry, None) for entry in left.values())
    yield from ((partners.get(index), entry) for index, entry in enumerate(new))
