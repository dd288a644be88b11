"""What both built-ins do about the two readings of a number."""

from collections.abc import Callable
from typing import TypeVar

from exactref.errors import InputError
from exactref.numbers.reading import OTHER_READING, Reading, has_narrow_floats
from exactref.records import Answer, Args

Inputs = TypeVar("Inputs")

READING_WITNESS: dict[Reading, str] = {name: f"the {name} reading" for name in OTHER_READING}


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
