"""The size of a float answer's error: in units in the last place, and against its tolerance."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from exactref.answers import error_of, leaves_of_each, same_shape
from exactref.numbers.rounding import Format
from exactref.records import Answer, Tolerance


class LeafError(NamedTuple):
    place: int  # Among all the answer's leaves.
    expected: float
    error: float
    ulp: float

    @property
    def ulps(self) -> float:
        return self.error / self.ulp

    def share(self, tolerance: Tolerance) -> float:
        allowed = tolerance.allowed(self.expected)
        return self.error and (self.error / allowed if 0 < allowed < math.inf else math.inf)


def leaf_errors(expected: Answer, got: Answer, form: Format) -> Iterator[LeafError]:
    """Measure each float. A zero has no last place, so it takes the largest entry's, or 1's.

    >>> from exactref.numbers.rounding import FLOAT64
    >>> [each.ulps for each in leaf_errors([1.0, 7, 0.0], [1 + 2**-50, 7, 2**-52], FLOAT64)]
    [4.0, 1.0]
    """
    pairs = list(leaves_of_each(expected, got)) if same_shape(expected, got) else []
    sizes = [abs(want) for want, _ in pairs if isinstance(want, float) and math.isfinite(want)]
    scale = max(sizes, default=0) or 1
    for place, (want, have) in enumerate(pairs):
        if isinstance(want, float):
            size = abs(want) if want and math.isfinite(want) else scale
            yield LeafError(place, want, error_of(want, have), spacing(size, form))


def spacing(size: float, form: Format) -> float:
    return max(math.ulp(size) * 2.0 ** (53 - form.bits), form.tiny)
