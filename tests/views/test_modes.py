"""The closed forms, against numerical eigenvalues of the whole step matrix."""

from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pytest
import sympy

from exactref import descent_trajectory, race_trajectories
from exactref.momentum.explaining.modes import analyse


def race(M, start=(1, 1), lr=0.1, beta=0.5):
    return analyse(race_trajectories(M, start, lr, beta).momentum.blocks, 2)


def descent(curvature, lr=0.1, beta=0.5):
    return analyse(descent_trajectory(curvature, [1] * len(curvature), lr, beta).blocks, 1)


def step_roots(hessian, lr, beta):
    hessian = np.atleast_2d(hessian)
    one = np.eye(len(hessian))
    return np.linalg.eigvals(
        np.block([[one - lr * hessian, beta * one], [-lr * hessian, beta * one]])
    )


def rate(hessian, lr, beta):
    return max(abs(step_roots(hessian, lr, beta)))


def numbers_in(record):
    if hasattr(record, "exact"):
        yield record
    elif isinstance(record, tuple | list | dict):
        for part in record.values() if isinstance(record, dict) else record:
            yield from numbers_in(part)


@pytest.mark.parametrize("seed", range(20))
def test_a_random_bowl(seed):
    rng = Random(seed)
    digits = rng.choice([1, 2, 17])
    p, r, q, x, y = (round(rng.uniform(*ends), digits) for ends in [(2, 9)] * 2 + [(-1.9, 1.9)] * 3)
    lr, beta = round(rng.uniform(0.01, 0.3), digits + 1), round(rng.uniform(0.1, 0.9), digits)
    M = np.array([[p, q], [q, r]])
    analysis = race(M, [x, y], lr, beta)

    values, vectors = np.linalg.eigh(M)
    shares = (vectors.T @ [x, y]) ** 2 / (x * x + y * y)
    for mode, value, share in zip(analysis.modes, values, shares, strict=True):
        assert float(mode.eigenvalue.value) == pytest.approx(value, rel=1e-11)
        assert float(mode.share.value) == pytest.approx(share, abs=1e-11)
        for run, b in [("plain", 0), ("momentum", beta)]:
            z = max(step_roots(2 * value, lr, b), key=abs)
            calm = "underdamped" if z.imag else "overdamped" if z.real > 0 else "zigzag"
            assert mode.motion[run].regime == ("unstable" if abs(z) > 1 else calm)
            assert float(mode.motion[run].rate.value) == pytest.approx(abs(z), rel=1e-9)

    for run, b in [("plain", 0), ("momentum", beta)]:
        limit = float(analysis.tuning[run].unstable_lr.value)
        assert rate(2 * M, limit * (1 - 1e-8), b) < 1 < rate(2 * M, limit * (1 + 1e-8), b)
        best_lr, best_beta, best = (float(n.value) for n in analysis.tuning[run].best)
        assert rate(2 * M, best_lr, best_beta) == pytest.approx(best, abs=1e-5)  # A double root.
        for _ in range(30):
            other = best_lr * rng.uniform(0.9, 1.1), best_beta * rng.uniform(0.9, 1.1)
            assert rate(2 * M, *other) > best

    for number in numbers_in(analysis):
        if number.exact:
            assert float(sympy.sympify(number.exact)) == pytest.approx(float(number.value), 1e-11)


@pytest.mark.parametrize(
    ("curvature", "regime", "exact_rate"),
    [
        ("-1/8", "unstable", "(sqrt(57) + 11)/16"),
        ("0", "flat", "1"),
        ("1/4", "critically damped", "1/2"),
        ("0.2499999999999999999999999999999999999999", "overdamped", None),
        ("0.2500000000000000000000000000000000000001", "underdamped", "1/2"),
        ("9/4", "critically damped", "1/2"),
        ("2.4999999999999999999999999999999999999999", "zigzag", None),
        ("5/2", "marginal", "1"),
        ("2.5000000000000000000000000000000000000001", "unstable", None),
    ],
)
def test_regimes_change_exactly_at_their_borders(curvature, regime, exact_rate):
    motion = descent([curvature], lr=1, beta=0.25).modes[0].motion["momentum"]
    assert (motion.regime, motion.rate.exact) == (regime, exact_rate)


@pytest.mark.parametrize("scale", [Fraction(1), Fraction(10**30 + 1, 7**30)])
def test_a_double_root_is_found_at_irrational_eigenvalues(scale):
    # The Hessian's eigenvalues are 3/2 ± sqrt(2), so 1 + beta - lr*h is ∓2*sqrt(beta).
    M = np.array([[5, 2], [2, 1]], object) * scale / 4
    analysis = race(M, lr=1 / scale, beta=0.5)
    assert {mode.motion["momentum"].regime for mode in analysis.modes} == {"critically damped"}
    assert analysis.tuning["momentum"].best.beta.value == Decimal("0.5")


def test_an_eigenvector_start_has_exactly_none_of_the_other_mode():
    on, off = (race([[5, 2], [2, 2]], [-1, y]) for y in (2, 2 + Fraction(1, 10**50)))
    assert [mode.eigenvalue.exact for mode in on.modes] == ["1", "6"]
    assert [on.modes[1].share.value, off.modes[1].share.value] == [0, Decimal("4e-102")]


def test_cancellation_costs_no_digits():
    flat, steep = race([["1e9999", 0.3], [0.3, "1e-9999"]], lr="1e-9999").modes
    assert flat.eigenvalue.value == Decimal("0.91e-9999")  # The determinant over the trace.
    assert steep.motion["plain"].regime == "unstable"  # By one part in 10**19999.


def test_only_a_bowl_has_a_best_choice_and_flat_modes_do_not_count():
    assert descent([0, 1, 9]).tuning == descent([1, 9]).tuning
    assert [n.exact for n in descent([1, 9]).tuning["momentum"].best] == ["1/4", "1/4", "1/2"]
    assert descent([0]).tuning["plain"][1:] == (None, None)
    saddle = descent([-1, 9]).tuning["momentum"]
    assert (saddle.unstable_lr.exact, saddle.best) == ("0", None)


def test_a_long_vector_shows_its_extremes():
    analysis = descent([*range(100, 0, -1), 1])
    assert analysis.distinct_modes == 100
    assert [mode.eigenvalue.value for mode in analysis.modes] == [1, 2, 3, 4, 97, 98, 99, 100]
