"""Numbers whose stored value differs in kind from the written one: in sign, or by being zero."""

from fractions import Fraction

import numpy as np
import pytest

from exactref import InputError, as_stored, check, race_to_settle


@pytest.mark.parametrize("sign", [1, -1])
def test_a_start_under_the_float_range_keeps_its_sign(sign):
    # M has the eigenvalue 1 along (-k, 1), and 100 along (1, k), which grows 2.1-fold a step.
    k = Fraction(1, 10**22)
    M = [[100 + k * k, 99 * k], [99 * k, 100 * k * k + 1]]
    M = [[entry / (1 + k * k) for entry in row] for row in M]
    x, y, lr = sign * Fraction("-2.4e-324"), sign * Fraction("1e-300"), Fraction("0.0155")
    last_loss = 100 * (x + k * y) ** 2 / (1 + k * k) * (1 - 200 * lr) ** 2000
    assert race_to_settle(M, [x, y], lr, 0, last_loss * Fraction("1.001")) == [0, 0]
    assert race_to_settle(M, [x, y], lr, 0, last_loss * Fraction("0.999")) == [None, None]


@pytest.mark.parametrize("corners", [(0.1, np.float32(0.1)), (np.float16(0.1), np.float32(0.1))])
def test_a_matrix_that_a_program_receives_lopsided_is_refused(corners):
    with pytest.raises(InputError, match="one float type"):
        race_to_settle([[1, corners[0]], [corners[1], 1]], [1, 1], 0.1, 0, 0.1)
    assert race_to_settle([[1, 0.5], [np.float32(0.5), 1]], [1, 1], 0.1, 0, 4) == [0, 0]


def test_nothing_is_proved_of_a_matrix_that_is_indefinite_as_stored():
    M = np.float32([[0.1, 0.3], [0.3, 0.90000004]])
    (p, q), (_, r) = [map(as_stored, row) for row in M]
    assert p * r < q * q
    args = {"M": M, "start": [1, 1], "lr": 0.01, "beta": 0.5, "tol": 0.1}
    assert check("race_to_settle", [args])[0].verdict == "unproven"


def test_an_lr_that_is_stored_as_zero_gets_a_verdict():
    rates = {"lr": "1e-400", "beta": 0}
    race = {"M": [[1, 0], [0, 1]], "start": np.float32([1, 0]), "tol": 1, **rates}
    (result,) = check("race_to_settle", [race])
    assert (result.expected, result.verdict) == ([1, 1], "fragile")
    descent = {"curvature": [1], "w0": np.float32([1]), "steps": 2, **rates}
    (result,) = check("momentum_descent", [{"args": descent, "rtol": 0, "atol": 0}])
    assert (result.expected, result.verdict) == ([1.0], "unproven")
