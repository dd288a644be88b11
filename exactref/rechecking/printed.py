"""Reading printed text as numbers and words, whichever NumPy or container spelled it."""

import re
from collections.abc import Callable
from decimal import Decimal

Token = Decimal | str

_WRAPPERS = re.compile(
    r"\b(?:(?:np|numpy)\.\w+|array|matrix|tensor)(?=\()|\b(?:np|numpy)\.(?=True_|False_)"
    r"|(?<=True)_|(?<=False)_|\bdtype=[\w.'\"<>|]+|\bshape=\([\d, ]*\)"
)
_TOKEN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,4})?)|(\w+|[^\s,'\"()\[\]{}])", re.I)
# Where NumPy prints an array: by its name, with no commas, or cut to its 8 decimals.
_AN_ARRAY = re.compile(r"array\(|\[[^\[\],]*[\d.]\s+[-\d][^\[\],]*\]|\.\d{8}(e.\d+)?\s*\]")
_ARRAY_DECIMALS = 8
_DECIMALS = re.compile(r"\d\.\d|\de-\d")


def tokens(text: str) -> list[Token]:
    found = _TOKEN.findall(_WRAPPERS.sub("", text))
    return [Decimal(number) if number else word.lower() for number, word in found]


def has_decimals(text: str) -> bool:
    return bool(_DECIMALS.search(text))


def alike(one: str, other: str, close: Callable[[Decimal, Decimal], bool]) -> bool:
    """Tell whether two texts have the same words, and numbers that are equal or `close`."""
    first, second = tokens(one), tokens(other)
    return len(first) == len(second) and all(
        a == b or (isinstance(a, Decimal) and isinstance(b, Decimal) and close(a, b))
        for a, b in zip(first, second, strict=True)
    )


def same_output(expected: str, printed: str) -> bool:
    """Compare by meaning.

    >>> same_output("[1, 0.5, True]", "[np.float64(1.0), np.float64(0.5), np.True_]")
    True
    >>> same_output("[0.33333333 -0.]", "[0.3333333333333333, 0.0]")
    True
    >>> same_output("[0.3333, 0.0]", "[0.3333333333333333, 0.0]")
    False
    """
    expects_array, prints_array = (bool(_AN_ARRAY.search(text)) for text in (expected, printed))

    def close(want: Decimal, have: Decimal) -> bool:
        if expects_array == prints_array:
            return False
        return _is_shown_as(have, want) if expects_array else _is_shown_as(want, have)

    return alike(expected, printed, close)


def _is_shown_as(number: Decimal, shown: Decimal) -> bool:
    spellings = (f"{float(number):.{_ARRAY_DECIMALS}{style}}" for style in "fe")
    return shown in map(Decimal, spellings)
