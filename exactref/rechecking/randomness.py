"""The state of the two global random generators, Python's and NumPy's."""

import random
from typing import Any, NamedTuple

import numpy as np


class RandomState(NamedTuple):
    python: tuple[Any, ...]
    numpy: tuple[Any, ...]  # With bytes for its array, so that states compare.

    @classmethod
    def now(cls) -> "RandomState":
        name, key, *rest = np.random.get_state()
        return cls(random.getstate(), (name, np.asarray(key).tobytes(), *rest))

    def restore(self) -> None:
        name, key, place, has_gauss, gauss = self.numpy
        random.setstate(self.python)
        np.random.set_state((name, np.frombuffer(key, np.uint32), place, has_gauss, gauss))


def reseeded(seed: int) -> RandomState:
    random.seed(seed)
    np.random.seed(seed)
    return RandomState.now()


def drew_unseeded(first: tuple[RandomState, ...], second: tuple[RandomState, ...]) -> bool:
    """Judge two runs of a test from other states, each as the state before and the state after."""
    # A generator that was seeded ends alike both times, and one left alone ends as it began.
    each = zip(*first, *second, strict=True)
    return any(end != start and end != other_end for start, end, _, other_end in each)
