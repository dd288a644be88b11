"""An author's input ranges: drawing from them, and simplifying an input within them."""

import math
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

from exactref.arithmetic.stops import NotExact
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.numbers.reading import as_received
from exactref.numbers.text import brief
from exactref.records import Args
from exactref.reference.guard import explained, silenced
from exactref.signatures import Kind

_WIDE = 100  # A positive range whose ends differ by this factor is drawn evenly by exponent.


class Interval(NamedTuple):
    name: str
    low: float
    high: float
    whole: bool

    @property
    def by_exponent(self) -> bool:
        return self.low > 0 and self.high >= _WIDE * self.low and not self.whole

    def draw(self, rng: Random) -> float:
        if self.whole:
            return rng.randint(int(self.low), int(self.high))
        if self.by_exponent:
            value = math.exp(rng.uniform(math.log(self.low), math.log(self.high)))
        else:
            value = rng.uniform(self.low, self.high)
        # Three digits, or as many more as a narrow range needs.
        extra = math.log10(abs(value) / (self.high - self.low) + 1)
        return min(max(float(f"{value:.{3 + int(extra)}g}"), self.low), self.high)

    def draw_binary(self, rng: Random) -> float:
        """Draw a value of few bits, on which floats often make no error, if the range has one."""
        if self.whole:
            return rng.randint(int(self.low), int(min(self.high, self.low + 4)))
        for scale in (1, 4, 16, 256, 4096):
            first, last = math.ceil(self.low * scale), math.floor(self.high * scale)
            if last - first >= 2:
                return rng.randint(first, last) / scale
        return self.draw(rng)

    def specials(self) -> dict[str, float]:
        found = {"at its least": self.low, "at its greatest": self.high}
        inside = [n for n in (0, 1) if self.low < n < self.high and (self.whole or not n)]
        return found | {f"at {n}": n if self.whole else float(n) for n in inside}


class Choice(NamedTuple):
    name: str
    options: list[Any]

    def draw(self, rng: Random) -> Any:
        return rng.choice(self.options)

    def draw_binary(self, rng: Random) -> Any:
        return self.draw(rng)


class Point(NamedTuple):
    """An input, in a form that can be varied: a value for each slot, and a seed for functions."""

    values: tuple[Any, ...]
    seed: int

    def moved(self, slot: int, value: Any) -> "Point":
        return Point((*self.values[:slot], value, *self.values[slot + 1 :]), self.seed)


class Ranges:
    """Each interval or set of choices, however deep in lists, is one of `slots`."""

    def __init__(self, reference: Exercise, given: Mapping[str, Any]) -> None:
        self.reference = reference
        if not isinstance(given, Mapping):
            raise InputError(f"ranges is {brief(given)}, but must be a dict by parameter name.")
        for name in given.keys() - reference.signature.kinds.keys():
            raise InputError(
                f"ranges has {brief(name)}, but the parameters of {reference.name} are "
                f"{', '.join(reference.signature.kinds)}."
            )
        flags = {
            name: {False, True}
            for name, kind in reference.signature.kinds.items()
            if kind == Kind.BOOL
        }
        self.slots: list[Interval | Choice] = []
        self._layout = {
            name: self._parse(spec, name, Kind.INT in reference.signature.kinds[name], top=True)
            for name, spec in {**flags, **given}.items()
        }
        known = self._layout.keys() | reference.signature.defaults.keys()
        self.missing = [name for name in reference.signature.kinds if name not in known]

    def draw(self, rng: Random, *, binary: bool = False) -> Point:
        if self.missing:
            raise NotExact(
                f"{self.reference.name} has no range for {', '.join(self.missing)}, so no case can "
                f"be drawn. Add exercise = exactref.Exercise({self.reference.name}, "
                f'ranges={{"{self.missing[0]}": (low, high), ...}}) to its file.'
            )
        values = [slot.draw_binary(rng) if binary else slot.draw(rng) for slot in self.slots]
        return Point(tuple(values), rng.getrandbits(32))

    def args(self, point: Point) -> Args:
        args: dict[str, Any] = {}
        for name, layout in self._layout.items():
            args[name] = as_received(_filled(layout, point, name, args))
        return {name: args[name] for name in self.reference.signature.kinds if name in args}

    def simpler(self, args: Args) -> Iterator[Args]:
        for name, value in as_received(dict(args)).items():
            for candidate in self._simpler(value, self._layout.get(name)):
                yield {**args, name: candidate}

    def _simpler(self, value: Any, layout: Any) -> Iterator[Any]:
        if isinstance(value, list) and not callable(layout):
            for i, item in enumerate(value):
                inner = layout[i] if isinstance(layout, list) and i < len(layout) else None
                for candidate in self._simpler(item, inner):
                    yield [*value[:i], candidate, *value[i + 1 :]]
        slot = self.slots[layout] if isinstance(layout, int) else layout
        if type(value) not in (int, float) or not (slot is None or isinstance(slot, Interval)):
            return
        if type(value) is int:
            smaller: list[float] = [n for n in (0, 1, 2, value // 2, value - 1) if 0 <= n < value]
        else:
            shorter = (0.0, 1.0, *(float(f"{value:.{digits}g}") for digits in (1, 2, 4)))
            smaller = [x for x in shorter if _length(x) < _length(value)]
        # With no range to go by, zero may be outside the exercise.
        yield from (x for x in smaller if (slot.low <= x <= slot.high if slot else x * value > 0))

    def _parse(self, spec: Any, name: str, whole: bool, top: bool = False) -> Any:
        if callable(spec):
            return spec
        if isinstance(spec, list):
            return [self._parse(item, f"{name}[{i}]", whole) for i, item in enumerate(spec)]
        if isinstance(spec, tuple) and _is_interval(spec, whole):
            low, high = map(int if whole else float, spec)
            self.slots.append(Interval(name, low, high, whole))
        elif isinstance(spec, set | frozenset | range) and spec:
            # A set of strings has another order in each process.
            self.slots.append(Choice(name, sorted(spec, key=repr)))
        elif top and isinstance(spec, int | float | str | None):
            self.slots.append(Choice(name, [spec]))
        else:
            raise InputError(
                f"the range of {name} is {brief(spec)}, but must be (low, high) with low < high"
                f"{', both whole' if whole else ''}, a set of choices, a list of ranges, "
                "or a function of (rng, args). An interval takes round brackets."
            )
        return len(self.slots) - 1


def _is_interval(spec: tuple[Any, ...], whole: bool) -> bool:
    numbers = all(isinstance(end, int | float) and abs(end) < 1e300 for end in spec)
    if len(spec) != 2 or not numbers:
        return False
    return bool(spec[0] < spec[1]) and not (whole and (spec[0] % 1 or spec[1] % 1))


def _filled(layout: Any, point: Point, name: str, args: Args) -> Any:
    if isinstance(layout, list):
        return [_filled(item, point, f"{name}[{i}]", args) for i, item in enumerate(layout)]
    if not callable(layout):
        return point.values[layout]
    try:
        with silenced():
            return layout(Random(f"{point.seed} {name}"), as_received(args))
    except Exception as error:
        raise NotExact(f"the range of {name}: {explained(error)}") from None


def _length(value: float) -> tuple[int, bool, bool]:
    return len(f"{value:.15e}".partition("e")[0].strip("-0")), value != 0, value != 1
