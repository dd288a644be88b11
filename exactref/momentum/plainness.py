"""Where plain cases end and extreme ones begin."""

from collections.abc import Iterator, Sequence

from exactref.momentum.decimals import short

SMALLEST, LARGEST = 1e-12, 1e6  # Of a nonzero input.
MOST_DIGITS = 6
# No plain run comes near a generous guard against divergence, or the end of float32's range.
LARGEST_LOSS = 1e30
NEAR_OVERFLOW = 1e300


def extreme_tags(inputs: Sequence[float], largest_loss: float) -> Iterator[str]:
    """Name the ways in which a case is not plain.

    >>> list(extreme_tags([0.0, 1e-12, 0.1234567], float("nan")))
    ['overflow', 'many-digits']
    """
    if not largest_loss < NEAR_OVERFLOW:
        yield "overflow"
    in_range = all(SMALLEST <= abs(number) <= LARGEST for number in inputs if number)
    if not in_range or LARGEST_LOSS < largest_loss < NEAR_OVERFLOW:
        yield "extreme-scale"
    if any(short(number, MOST_DIGITS) != number for number in inputs):
        yield "many-digits"
