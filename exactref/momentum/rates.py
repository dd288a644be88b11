"""The rules on `lr` and `beta`, which are judged on the numbers as written."""

from fractions import Fraction
from typing import Any

from exactref.errors import InputError
from exactref.numbers.reading import Reading, as_written, read_number
from exactref.numbers.text import brief


def read_positive(value: Any, name: str, reading: Reading) -> Fraction:
    written = as_written(value, name)
    if written <= 0:
        raise InputError(f"{name} is {brief(value)}, but this exercise needs {name} > 0.")
    return written if reading == "written" else read_number(value, name, reading)


def read_beta(value: Any, reading: Reading) -> Fraction:
    written = as_written(value, "beta")
    if not 0 <= written < 1:
        raise InputError(f"beta is {brief(value)}, but this exercise needs 0 <= beta < 1.")
    return written if reading == "written" else read_number(value, "beta", reading)
