"""How both built-ins read their numbers. The rules are judged on the numbers as written."""

from collections.abc import Callable
from typing import Any, TypeVar

from flint import fmpq

from exactref.errors import InputError
from exactref.numbers.reading import (
    OTHER_READING,
    Reading,
    as_written,
    has_narrow_floats,
    read_number,
)
from exactref.numbers.rounding import to_fmpq
from exactref.numbers.text import brief
from exactref.records import Answer, Args

Inputs = TypeVar("Inputs")

READING_WITNESS: dict[Reading, str] = {name: f"the {name} reading" for name in OTHER_READING}


def read_positive(value: Any, name: str, reading: Reading) -> fmpq:
    written = as_written(value, name)
    if written <= 0:
        raise InputError(f"{name} is {brief(value)}, but this exercise needs {name} > 0.")
    return to_fmpq(written if reading == "written" else read_number(value, name, reading))


def read_beta(value: Any, reading: Reading) -> fmpq:
    written = as_written(value, "beta")
    if not 0 <= written < 1:
        raise InputError(f"beta is {brief(value)}, but this exercise needs 0 <= beta < 1.")
    return to_fmpq(written if reading == "written" else read_number(value, "beta", reading))


def centres(read: Callable[[Args, Reading], Inputs], args: Args) -> list[Inputs]:
    """List the inputs that a proof must be made around. A float program receives the last.

    A double is within one rounding of its spelling, which the proof allows for. A float32 or
    float16 is not, so its own value needs a proof too.
    """
    written = read(args, "written")
    try:
        return [written, read(args, "stored")] if has_narrow_floats(args) else [written]
    except InputError:  # Another number is beyond the float range, so nothing will be proved.
        return [written]


def other_reading(solve: Callable[[Reading], Answer], reading: Reading) -> dict[str, Answer]:
    """Give the exact answer under the other reading, by its name as a witness."""
    other = OTHER_READING[reading]
    try:
        return {READING_WITNESS[other]: solve(other)}
    except InputError:  # No double stores some numbers.
        return {}
