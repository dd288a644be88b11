"""Views and copies are as in NumPy. A write of 1e-13 is too small for the plain run to tell."""

import copy
from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import exactref

GRID = np.arange(1.0, 21).reshape(4, 5)
THIRDS = np.eye(2) / 3
JITTERED = np.eye(2)
JITTERED[0, 0] += 1e-14


def marked(x, y):
    """Tell whether a write through `ravel` reaches y, and whether one to y reaches x."""
    before = y.flat[0], x.sum()
    y.ravel()[0] += 1e-13
    through_ravel = y.flat[0] - before[0]
    y += 1e-13
    return through_ravel, x.sum() - before[1]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "made",
    [
        lambda x: x,
        lambda x: np.array(x),
        lambda x: np.array(x, order="F"),
        lambda x: np.asarray(x, order="C"),
        lambda x: np.ascontiguousarray(x),
        lambda x: np.asfortranarray(x),
        lambda x: np.copy(x),
        lambda x: copy.deepcopy(x),
        lambda x: x.astype(float),
        lambda x: x.astype(int).astype(float),
        lambda x: np.float64(x),
        lambda x: np.zeros_like(x),
        lambda x: np.full_like(x, 2),
        lambda x: np.full(x.shape, 2.0, order="F"),
        lambda x: np.clip(x, 2, 9),
        lambda x: np.sort(x, 0),
        lambda x: x[..., None].sum(-1),
        lambda x: x.conj(),
        lambda x: x.flat[::6],
    ],
)
def test_a_write_reaches_what_it_does_in_numpy(made, order):
    x = GRID.copy(order)
    y = made(x)
    reaches = np.shares_memory(y.ravel(), y), np.shares_memory(x, y)
    counts = int(reaches[0]), int(reaches[1] * (y.size + reaches[0]))
    expected = [float(Fraction(count, 10**13)) for count in counts]
    assert exactref.exact_answer(lambda x: marked(x, made(x)), {"x": x}) == expected


def test_a_strided_window_sees_later_writes():
    def windows(x):
        view = as_strided(x, (2, 2), x.strides * 2)
        x += 1e-13
        return view[1, 1]

    assert exactref.exact_answer(windows, {"x": np.ones(3)}) == 1.0000000000001


def test_an_array_that_is_given_twice_is_two_arguments():
    def other(a, b):
        a += 1e-13
        return b[0]

    x = np.ones(2)
    assert exactref.exact_answer(other, {"a": x, "b": x}) == 1.0


class Model:
    def __init__(self):
        self.theta = np.ones(4)
        self.weights = self.theta[:2]

    def read(self, x):
        return x * self.theta.sum() + self.weights[0]

    def write(self, x):
        self.theta[0] += 1e-13
        return self.weights


def into_a_positional_out(x):
    out = x[-1] + 1e-13
    np.max(x, 0, out)
    return out


@pytest.mark.parametrize(
    "function", [Model().write, into_a_positional_out, lambda x: np.add(x, 1, order="F")]
)
def test_what_is_not_followed_is_refused(function):
    with pytest.raises(exactref.ExactrefError):
        exactref.exact_answer(function, {"x": GRID})


def test_views_from_before_the_call_may_be_read():
    assert exactref.exact_answer(Model().read, {"x": 0.1}) == 1.4


def test_a_global_keeps_a_small_change_to_an_item():
    answer = exactref.exact_answer(lambda x: (JITTERED[0, 0] * x, THIRDS[0, 0] * 3 - x), {"x": 1})
    assert answer == [1.00000000000001, 0.0]
