"""An author's input ranges: drawing from them, and keeping an input within them."""

import math
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, NamedTuple

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.generation.domain.places import Values, copied, is_number
from exactref.numbers.reading import as_received
from exactref.numbers.text import brief
from exactref.reference.guard import explained, silenced
from exactref.signatures import Kind

_WIDE = 100  # A positive range whose ends differ by this factor is drawn evenly by exponent.


class Interval(NamedTuple):
    low: float
    high: float
    whole: bool

    def draw(self, rng: Random, binary: bool) -> float:
        if self.whole:
            return rng.randint(int(self.low), int(self.high))
        for scale in (1, 4, 16, 256, 4096) if binary else ():
            first, last = math.ceil(self.low * scale), math.floor(self.high * scale)
            if last - first >= 2:
                return rng.randint(first, last) / scale
        if self.low > 0 and self.high >= _WIDE * self.low:
            value = math.exp(rng.uniform(math.log(self.low), math.log(self.high)))
        else:
            value = rng.uniform(self.low, self.high)
        # Three digits, or as many more as a narrow range needs.
        extra = math.log10(abs(value) / (self.high - self.low) + 1)
        return self.clipped(float(f"{value:.{3 + int(extra)}g}"))

    def clipped(self, value: float) -> float:
        return min(max(value, self.low), self.high)


class Choice(NamedTuple):
    options: list[Any]


Range = Interval | Choice | list["Range"] | Callable[[Random, Values], Any]


class Ranges:
    def __init__(self, exercise: Exercise) -> None:
        given, kinds = exercise.ranges or {}, exercise.signature.kinds
        if not isinstance(given, Mapping):
            raise InputError(f"ranges is {brief(given)}, but must be a dict by parameter name.")
        for name in given.keys() - kinds.keys():
            raise InputError(
                f"ranges has {brief(name)}, but the parameters of {exercise.name} are "
                f"{', '.join(kinds)}."
            )
        flags = {name: {False, True} for name, kind in kinds.items() if kind == Kind.BOOL}
        self.by_name = {
            name: _parse(spec, name, kinds[name] & (Kind.INT | Kind.FLOAT) == Kind.INT, top=True)
            for name, spec in ({**flags, **given} if given else {}).items()
        }
        self.drawn_by_functions = {name for name, each in self.by_name.items() if callable(each)}

    def draw(self, args: Values, rng: Random, *, binary: bool = False) -> None:
        """Give each parameter that has a range a new value."""
        for name in self.by_name:
            args.pop(name, None)
        for name, each in self.by_name.items():
            args[name] = _fitted(each, _NOTHING, name, args, rng, binary)

    def mend(self, args: Values, rng: Random) -> None:
        """Move values into their ranges. A function draws anew, as it may read the others."""
        for name, each in self.by_name.items():
            args[name] = _fitted(each, args.get(name, _NOTHING), name, args, rng, binary=False)

    def holds(self, args: Values) -> bool:
        return all(_holds(each, args[name]) for name, each in self.by_name.items() if name in args)


_NOTHING = object()


def _holds(each: Range, value: Any) -> bool:
    if isinstance(each, Interval):
        return is_number(value) and each.low <= value <= each.high
    if isinstance(each, Choice):
        return as_received(value) in as_received(each.options)
    if isinstance(each, list):
        return isinstance(value, list) and len(value) == len(each) and all(map(_holds, each, value))
    return True


def _fitted(each: Range, value: Any, name: str, args: Values, rng: Random, binary: bool) -> Any:
    if isinstance(each, Interval):
        return each.clipped(value) if is_number(value) else each.draw(rng, binary)
    if isinstance(each, Choice):
        is_option = value is not _NOTHING and _holds(each, value)
        return value if is_option else as_received(rng.choice(each.options))
    if isinstance(each, list):
        items = [*(value if isinstance(value, list) else ()), *[_NOTHING] * len(each)]
        return [
            _fitted(inner, item, f"{name}[{i}]", args, rng, binary)
            for i, (inner, item) in enumerate(zip(each, items, strict=False))
        ]
    try:
        with silenced():
            return as_received(each(Random(rng.getrandbits(32)), copied(args)))
    except Exception as error:
        raise InputError(f"the range of {name}: {explained(error)}") from None


def _parse(spec: Any, name: str, whole: bool, top: bool = False) -> Range:
    if callable(spec):
        return spec  # type: ignore[no-any-return]
    if isinstance(spec, list):
        return [_parse(item, f"{name}[{i}]", whole) for i, item in enumerate(spec)]
    if isinstance(spec, tuple) and _is_interval(spec, whole):
        low, high = map(int if whole else float, spec)
        return Interval(low, high, whole)
    if isinstance(spec, set | frozenset | range) and spec:
        return Choice(sorted(spec, key=repr))  # A set of strings has another order in each process.
    if top and isinstance(spec, int | float | str | None):
        return Choice([spec])
    raise InputError(
        f"the range of {name} is {brief(spec)}, but must be (low, high) with low < high"
        f"{', both whole' if whole else ''}, a set of choices, a list of ranges, "
        "or a function of (rng, args). An interval takes round brackets."
    )


def _is_interval(spec: tuple[Any, ...], whole: bool) -> bool:
    numbers = all(isinstance(end, int | float) and abs(end) < 1e300 for end in spec)
    if len(spec) != 2 or not numbers:
        return False
    return bool(spec[0] < spec[1]) and not (whole and (spec[0] % 1 or spec[1] % 1))
