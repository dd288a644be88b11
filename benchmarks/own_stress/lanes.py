"""Run a trace's steps on floats in many ways at once, one way in each lane of an array."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from benchmarks.own_stress.oracle import Step, Trace
from benchmarks.own_stress.rounding import FORMATS, Format, long_double, rounded

LANES = 128
ADDITIONS = ("add", "sub")
LIBRARY_ROUNDINGS = 3  # Before the last one.
_PLAIN = {
    "sqrt": np.sqrt,
    "cast": np.positive,
    "inverse square": lambda x: 1 / (x * x),
}
_NEVER_ROUNDED = {"neg": np.negative, "abs": np.abs, "scale": np.multiply}


class Lanes:
    """Each lane draws its own way to round, to widen, to divide and to order its sums."""

    def __init__(
        self, trace: Trace, results: Sequence[Step], precision: str, random: np.random.Generator
    ) -> None:
        self._random, self._form = random, FORMATS[precision]
        self._is_16_bit = self._form.bits < 24
        self._fuses, self._inverts, self._weighs, self._pairs = random.random((4, LANES)) < 0.4
        self._widens = random.choice([0, 0, 0, 0.3], LANES)  # The share of roundings.
        self._orders = random.integers(5, size=LANES)
        self._directions = _directions(trace, results, random)
        self._partial_sums = _partial_sums(trace, results)
        self._terms: dict[int, np.ndarray] = {}
        self.values: list[np.ndarray] = []
        for step in trace.steps:
            self.values.append(self._value(step, *(self.values[x.place] for x in step.operands)))

    def _value(self, step: Step, *operands: np.ndarray) -> np.ndarray:
        name = step.name
        if name == "constant":
            return self._round(np.full(LANES, long_double(step.value)), step)
        if name in _NEVER_ROUNDED:
            return _NEVER_ROUNDED[name](*operands)
        if name.startswith("rank"):
            return np.sort(operands, 0)[int(name.split()[1])]
        if name in ADDITIONS:
            return self._sum(step)
        if name == "truediv":
            return self._quotient(step, *operands)
        if name == "mul":
            a, b = operands
            return np.where(self._fuses | (a == 1) | (b == 1), a * b, self._round(a * b, step))
        if name == "mod":  # With a quotient of zero, floats give the number back, as for x + 0.
            rest = np.mod(*operands)
            return np.where(rest == operands[0], rest, self._round(rest, step))
        if name in _PLAIN:
            return self._round(_PLAIN[name](*operands), step)
        [x] = operands
        rounding = 2.0 ** (-self._format(step).bits + (not self._is_16_bit))
        slip = self._directions[step.place] * LIBRARY_ROUNDINGS * np.longdouble(rounding)
        return self._round(getattr(np, name)(x) * (1 + slip * (x != 0)), step)

    def _sum(self, step: Step) -> np.ndarray:
        left, right = (
            self._terms[x.place] if x.place in self._partial_sums else self.values[x.place][None]
            for x in step.operands
        )
        terms = self._terms[step.place] = np.vstack([left, right if step.name == "add" else -right])
        return terms[0] if step.place in self._partial_sums else self._add_up(terms, step)

    def _add_up(self, terms: np.ndarray, step: Step) -> np.ndarray:
        if len(terms) == 2:
            return self._add(*terms, step)
        written, sizes = np.arange(len(terms))[:, None], abs(terms)
        keys = [written, -written, sizes, -sizes, self._random.random(terms.shape)]
        terms = np.take_along_axis(terms, np.choose(self._orders, keys).argsort(0), 0)
        in_turn, in_pairs = terms[0], terms
        for term in terms[1:]:
            in_turn = self._add(in_turn, term, step)
        while (half := len(in_pairs) // 2) > 0:
            sums = self._add(in_pairs[:half], in_pairs[half : 2 * half], step)
            in_pairs = np.vstack([sums, in_pairs[2 * half :]])
        return np.where(self._pairs, in_pairs[0], in_turn)

    def _add(self, a: np.ndarray, b: np.ndarray, step: Step) -> np.ndarray:
        return np.where((a == 0) | (b == 0), a + b, self._round(a + b, step))

    def _quotient(self, step: Step, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        top, bottom = step.operands
        if np.all(b == 1):
            return a
        weight = self._round(1 / b, step, -1 if top.value < 0 else 1)
        quotient = self._round(np.where(self._inverts, a * weight, a / b), step)
        if top.name == "add" and bottom.name == "constant" and bottom.value.denominator == 1:
            terms = self._terms[top.place]
            scaled = self._round(np.where(self._inverts, terms * weight, terms / b), step)
            return np.where(self._weighs, self._add_up(scaled, step), quotient)
        return quotient

    def _format(self, step: Step) -> Format:
        return FORMATS["float32"] if self._is_16_bit and not step.is_data else self._form

    def _round(self, x: np.ndarray, step: Step, sign: int = 1) -> np.ndarray:
        direction, form = sign * self._directions[step.place], self._format(step)
        if self._is_16_bit:  # Rounding is to nearest, so a lane leans by skipping the other way.
            near = rounded(x, form)
            near = np.where((near - x) * direction < 0, x, near)
        else:
            near = rounded(x, form, direction)
        wider = FORMATS["float32" if form.bits < 24 else "float64"]
        is_wide = self._random.random(LANES) < self._widens
        return np.where(is_wide, x if step.place % 2 else rounded(x, wider), near)


def _partial_sums(trace: Trace, results: Sequence[Step]) -> set[int]:
    """Find the additions whose only use is in another."""
    used = [*results, *(x for user in [*trace.steps, *trace.branches] for x in user.operands)]
    uses = Counter(x.place for x in used)
    terms = (x for step in trace.steps if step.name in ADDITIONS for x in step.operands)
    return {x.place for x in terms if x.name in ADDITIONS and uses[x.place] == 1}


def _directions(trace: Trace, results: Sequence[Step], random: np.random.Generator) -> np.ndarray:
    """For each step and lane: to nearest, one way, at random, or the worst way for one target."""
    targets = [(x,) for x in results] * 2 + [each.operands[:2] for each in trace.branches[-8:]]
    slopes = np.zeros((len(trace.steps), len(targets)), np.longdouble)
    for column, operands in enumerate(targets):
        for x, sign in zip(operands, (1, -1), strict=False):
            slopes[x.place, column] += sign
    for step in reversed(trace.steps):
        for x, slope in zip(step.operands, _slopes(step), strict=False):
            slopes[x.place] += slope * slopes[step.place]
    worst = (slopes > 0).astype(int) - (slopes < 0)
    directions = worst[:, random.integers(len(targets), size=LANES)] * random.choice([-1, 1], LANES)
    directions[:, :8] = 0
    directions[:, 8:12] = [-1, 1] * 2
    directions[:, 12:24] = random.choice([-1, 1], (len(trace.steps), 12))
    return directions


def _slopes(step: Step) -> Sequence[float]:
    """Give the derivative by each operand."""
    if step.name in ADDITIONS:
        return 1, 1 if step.name == "add" else -1
    if step.name.startswith("rank"):
        return [x.value == step.value for x in step.operands]
    if not step.operands:
        return ()
    y, a, b = (long_double(x.value) for x in (step, step.operands[0], step.operands[-1]))
    return {
        "mul": (b, a),
        "truediv": (1 / b, -y / b),
        "mod": (1, -a // b),
        "neg": (-1,),
        "abs": (np.sign(a),),
        "inverse square": (-2 * y / a,),
        "sqrt": (0.5 / y if y else 1,),
        "exp": (y,),
        "log": (1 / a,),
        "sin": (np.cos(a),),
        "tanh": (1 - y * y,),
    }.get(step.name, (1,))
