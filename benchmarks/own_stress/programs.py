"""Seeded random functions, as the source that a user would write, and inputs for them."""

import math
from random import Random
from typing import Any, NamedTuple

from benchmarks.own_stress.rounding import Format

# In a template, s is a scalar, v a vector and c a literal. Repeated fields are filled alike.
SCALARS = """
    ({s} + {s2}) | ({s} - {s2}) | ({s} * {s2}) | ({s} / {s2}) | ({s} + {s2} - {s3} + {c})
    ({s} * {s2} + {s3}) | ({s} * {s2} - {s3} * {c}) | (({s} + {s2} + {s3}) / 3) | ({s} / 4)
    (({s} + {s2}) / 2) | (({s} + {s2}) - {s}) | ({s} * {c}) | (-{s}) | abs({s}) | ({s} - {s})
    ({s} ** 2) | ({s} ** 3) | ({s} ** -2) | (abs({s}) ** {c}) | math.sqrt(abs({s}))
    math.sqrt({s} * {s} + {s2} * {s2}) | math.sqrt(({s} - {s2}) ** 2) | math.exp(-abs({s}))
    math.log(abs({s})) | math.log(1 + math.exp({s})) | math.tanh({s}) | math.sin({s})
    max({s}, {s2}) | min({s}, {s2}, {c}) | max(0.0, {s}) | float(math.floor({s}))
    float(round({s})) | round({s}, 2) | float(int({s})) | ({s} % {c})
    ({s} if {s2} < {s3} else {c}) | ({s} if {s2} == {s3} else {s2}) | sorted([{s}, {s2}, {s3}])[1]
    sum([{s}, {s2}, {s3}, {c}])
"""
OF_VECTORS = """
    np.sum({v}) | np.mean({v}) | ({v} @ {v2}) | np.max({v}) | np.linalg.norm({v}) | {v}[0]
    np.var({v}) | np.std({v}) | (({v} @ {v2}) / len(xs)) | (sum({v}) / 7) | {v}[np.argmax({v2})]
    np.sum({v} * {v2} + {s}) | np.mean(({v} - {v2}) ** 2)
"""
VECTORS = """
    ({v} + {v2}) | ({v} - {v2}) | ({v} * {v2}) | ({v} / {v2}) | ({v} * {s}) | ({v} / {s})
    ({v} - np.mean({v})) | ({v} / np.sum({v})) | np.exp({v} - np.max({v})) | np.abs({v})
    np.maximum({v}, {c}) | np.sqrt(np.abs({v})) | np.tanh({v}) | np.cumsum({v}) | np.sort({v})
    np.where({v} > {s}, {v}, {v2}) | ({v} - {c} * {v2}) | (np.outer({v}, {v2}) @ xs)
    (({v} + {v2}) / 2) | ({v} + {v2} - xs + {s}) | (-{v}) | ({v} ** 2) | np.log({v} ** 2 + {c})
    np.sqrt({v} * {v} + {v2} ** 2) | ({s} / {v}) | ({v}[::-1] + {v2}) | ({v} * 0 + {v2})
    ((ys @ np.outer({v}, {v2}) + {v}) / 3) | np.array([x + {s} for x in {v}])
"""
SCALAR_STATEMENTS = [
    "{new} = {s}",
    "{new} = {s}",
    "if {s} >= {s2}:\n    {new} = {s3}\nelse:\n    {new} = {s}",
    "{new} = {s}\nfor _ in range({n}):\n    {new} = {c} * {new} + {s2}",
    "{new} = 0.0\nfor k in range({n}):\n    {new} += {s} * k - {s2}",
    "{new} = {s}\nfor _ in range({n}):\n    {new} = ({new} + {s2} / {new}) / 2",
    "{new} = 0.0\nfor _ in range({n}):\n    if {new} >= {s}:\n        break\n    {new} += {s2}",
    # Errors cancel in this loop, so only affine forms bound it well.
    "{new}, speed = {s}, 0.0\nfor _ in range(3 * {n}):\n"
    "    speed = 0.9 * speed - {c} * ({new} - {s2})\n    {new} = {new} + speed",
    "total = {s} + {s2} + {s3} + {c}\n{new} = total / 3 - total * {c}",
]
VECTOR_STATEMENTS = [
    "{new} = {v}",
    "{new} = {v}\nfor _ in range({n}):\n    {new} = {new} - {c} * ({new} - {v2})",
    "{new}, speed = {v} * 1.5, 0 * xs\nfor _ in range(3 * {n}):\n"
    "    speed = 0.9 * speed - {c} * ({new} - {v2})\n    {new} += speed",
    "{new}, m = {v}, np.outer({v2}, ys)\nm = m / (np.sum(m * m) + {c})\nfor _ in range({n}):\n"
    "    {new} = {new} - m.T @ (m @ {new} - xs) * {c}",
    "{new} = {v}\nfor _ in range({n}):\n"
    "    {new} = {c} * {new}[::-1] - np.tanh({new}) + np.mean({new}) * {c}",
]
LITERALS = ["0.1", "0.3", "0.5", "0.25", "0.7", "1.0", "1.5", "2.0", "0.01", "3.0"]


class Program(NamedTuple):
    source: str  # It defines f, whose last result tells whether the first is over `limit`.
    arrays: tuple[str, ...]


def random_program(random: Random) -> Program:
    arrays = ("xs", "ys") if random.random() < 0.5 else ()
    writer = _Writer(random, ["a", "b", "c"], list(arrays))
    lines = [line for turn in range(random.randint(1, 4)) for line in writer.statement(turn)]
    lines += [f"first = {writer.scalar(1) if random.random() < 0.5 else writer.scalars[-1]}"]
    others = [writer.scalars[-1], *(f"list({name})" for name in writer.vectors[2:][-1:])]
    lines += [f"return [first, {', '.join(others)}, bool(first > limit)]"]
    head = f"def f({', '.join([*arrays, 'a', 'b', 'c', 'limit'])}):"
    return Program("\n    ".join([head, *lines]) + "\n", arrays)


class _Writer:
    def __init__(self, random: Random, scalars: list[str], vectors: list[str]) -> None:
        self._random, self.scalars, self.vectors = random, scalars, vectors

    def statement(self, turn: int) -> list[str]:
        is_vector = self.vectors and self._random.random() < 0.4
        template = self._random.choice(VECTOR_STATEMENTS if is_vector else SCALAR_STATEMENTS)
        text = self._filled(template, 1 if "\n" in template else 2, new=f"t{turn}")
        (self.vectors if is_vector else self.scalars).append(f"t{turn}")
        return text.splitlines()

    def scalar(self, depth: int) -> str:
        of_vectors = self.vectors and self._random.random() < 0.5
        return self._expression(OF_VECTORS if of_vectors else SCALARS, self.scalars, depth)

    def _expression(self, templates: str, names: list[str], depth: int) -> str:
        if not depth or self._random.random() < 0.2:
            return self._random.choice(names + names[-1:])
        choices = templates.strip().replace("\n", "|").split("|")
        return self._filled(self._random.choice(choices).strip(), depth - 1)

    def _filled(self, template: str, depth: int, **fields: Any) -> str:
        fields |= {"c": self._random.choice(LITERALS), "n": self._random.randint(2, 12)}
        fields |= {
            name: self.scalar(depth) for name in ("s", "s2", "s3") if f"{{{name}}}" in template
        }
        for name in ("v", "v2"):
            if f"{{{name}}}" in template:
                fields[name] = self._expression(VECTORS, self.vectors, depth)
        return template.format(**fields)


def random_inputs(random: Random, program: Program, form: Format) -> dict[str, Any]:
    """Draw all of a case's numbers from one family, so that they tie, cancel or underflow."""
    base, least, most = round(random.uniform(0.5, 200), 1), form.least_exponent, form.most_exponent
    exponent = random.choice([least + 6, least + form.bits, least // 2, most // 2 - 2, most - 5])

    def scaled(number: float) -> float:
        return math.ldexp(number, exponent)

    families = [
        lambda: round(random.uniform(-3, 3), 3),
        lambda: random.uniform(0.1, 2),
        lambda: random.randint(-10, 10) / 10,
        lambda: random.randint(-16, 16) / 4,
        lambda: base * (1 + random.randint(-300, 300) * 2.0**-form.bits),
        # Just over a power of two, one rounding comes closest to its bound.
        lambda: 2.0 ** random.randint(-2, 2) * (1 + random.random() * 2.0 ** (3 - form.bits)),
        lambda: 2.0**form.bits + random.randint(-8, 8) / 2,
        lambda: random.uniform(-1, 1) * 10.0 ** random.randint(-form.bits // 4, form.bits // 4),
        lambda: scaled(random.uniform(-8, 8)),
        lambda: random.choice([scaled(random.randint(1, 8)), random.randint(1, 8) / 2]),
    ]
    # From 16 items on, arrays are run as blocks.
    number, length = random.choice(families), random.choice([2, 3, 4, 8, 16, 16])
    vectors = {name: [number() for _ in range(length)] for name in program.arrays}
    return vectors | {name: number() for name in "abc"}
