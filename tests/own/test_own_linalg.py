"""Linear algebra, against mpmath for values and against NumPy for shapes, signs and errors."""

from random import Random

import mpmath
import numpy as np
import pytest
from numpy import linalg

import exactref
from exactref.answers import agrees, plain
from exactref.records import FAIR, Case, Tolerance


def judged(function, **args):
    [result] = exactref.check(function, [{name: np.array(x) for name, x in args.items()}])
    assert result.verdict != "unchecked", result.reason
    return result


def drawn(rng, *shape):
    return np.reshape([rng.randint(-99, 99) / 10 for _ in range(int(np.prod(shape)))], shape)


def precise(array):
    return mpmath.matrix([[mpmath.mpf(str(x)) for x in row] for row in array.tolist()])


def floats(matrix):
    return [[float(x) for x in row] for row in matrix.tolist()]


@pytest.mark.parametrize("seed", range(6))
def test_values_are_correctly_rounded_and_proved(seed):
    rng, n = Random(seed), 2 + seed % 3
    a, b, tall = drawn(rng, n, n), drawn(rng, n, 1), drawn(rng, n + 2, n)
    bowl = np.round(tall.T @ tall, 2)

    def everything(a, b, tall, bowl):
        return {
            "solve": linalg.solve(a, b),
            "inv": linalg.inv(a),
            "det": linalg.det(a),
            "cholesky": linalg.cholesky(bowl),
            "eigenvalues": linalg.eigh(bowl)[0],
            "singular": linalg.svd(tall)[1],
            "pinv": linalg.pinv(tall),
            "power": linalg.matrix_power(a, 5),
            "norm": linalg.norm(a, 2),
        }

    with mpmath.workdps(60):
        A, B, T, S = map(precise, (a, b, tall, bowl))
        wanted = {
            "solve": floats(mpmath.lu_solve(A, B)),
            "inv": floats(A**-1),
            "det": float(mpmath.det(A)),
            "cholesky": floats(mpmath.cholesky(S)),
            "eigenvalues": floats(mpmath.eigsy(S, eigvals_only=True).T)[0],
            "singular": floats(mpmath.svd_r(T, compute_uv=False).T)[0],
            "pinv": floats((T.T * T) ** -1 * T.T),
            "power": floats(A**5),
            "norm": float(mpmath.svd_r(A, compute_uv=False)[0]),
        }
    result = judged(everything, a=a, b=b, tall=tall, bowl=bowl)
    assert (result.expected, result.verdict) == (wanted, "safe")


SINGULAR = np.array([[1.0, 2, 3], [2, 4, 6], [1, 0, 1]])


@pytest.mark.parametrize(
    "function",
    [
        lambda a: linalg.slogdet(a),
        lambda a: linalg.solve(np.stack([a, a.T]), a[0]),
        lambda a: linalg.inv(a.astype(int)),
        lambda a: linalg.lstsq(a[:, :2], a[:, 2], rcond=None),
        lambda a: linalg.lstsq(a[:2], a[:2, :2]),
        lambda a: linalg.pinv(SINGULAR * a[0, 0]),
        lambda a: [linalg.matrix_rank(a), linalg.matrix_rank(SINGULAR), linalg.cond(a)],
        lambda a: [linalg.norm(a, order) for order in (None, 1, -1, np.inf, "nuc", -2)],
        lambda a: [linalg.norm(a[0], order) for order in (0, 1, 3, 2.5, -np.inf)],
        lambda a: linalg.norm(a, axis=1, keepdims=True),
        lambda a: [linalg.matrix_power(a, n) for n in (-2, 0, 1, 3, 6)],
        lambda a: np.sort(linalg.eigvals(np.triu(a) + a / 100)).real,
        lambda a: np.abs(linalg.eigh(a @ a.T)[1]),
        lambda a: (lambda u, s, vh: u[:, :1] * s[0] @ vh[:1])(*linalg.svd(a[:2])),
        lambda a: np.abs(linalg.qr(a)[1]),
        lambda a: linalg.eigvalsh(np.eye(3) + np.outer(a[0], a[0]) / np.sqrt(2)),
    ],
)
def test_results_that_hang_on_no_choice_are_numpys(function):
    a = drawn(Random(1), 3, 3)
    result = judged(function, a=a)
    assert result.verdict in FAIR, result.reason or result.fragility
    assert agrees(result.expected, plain(function(a)), Tolerance(1e-11, 1e-13))


@pytest.mark.parametrize(
    "function",
    [
        lambda a: linalg.eigh(a + a.T),
        lambda a: linalg.svd(a[:, :2]),
        lambda a: linalg.svd(a / np.sqrt(3), full_matrices=False),
        lambda a: [part.real for part in linalg.eig(np.diag([10, 30, 20]) + a / 10)],
        lambda a: [part.real for part in linalg.eig(a + a.T)],
        lambda a: linalg.qr(a),
        lambda a: np.abs(linalg.eigh(a + a.T)[1].sum(1)),
    ],
)
def test_a_result_that_hangs_on_a_sign_is_numpys_but_fragile(function):
    a = drawn(Random(2), 3, 3)
    result = judged(function, a=a)
    assert (result.verdict, result.fragility.cause) == ("fragile", "arbitrary choice")
    assert agrees(result.expected, plain(function(a)), Tolerance(1e-11, 1e-13))


def test_sorted_eigenvectors_are_said_to_hang_on_their_signs():
    def leading_axis(a):
        values, vectors = linalg.eig(a)
        return vectors[:, np.argmax(values)].real

    assert "signs" in judged(leading_axis, a=[[2.0, 1.0], [1.0, 3.0]]).fragility.why


def test_a_basis_of_equal_eigenvalues_is_fragile():
    a = np.eye(3) + np.ones((3, 3))
    assert judged(lambda a: linalg.eigvalsh(a), a=a).expected == [1.0, 1.0, 4.0]
    assert judged(lambda a: np.abs(linalg.eigh(a)[1]), a=a).verdict == "fragile"


def test_an_ill_conditioned_solve_is_exact_and_fragile():
    def hilbert(n):
        matrix = 1 / (np.arange(n) + np.arange(n)[:, None] + 1)
        return linalg.solve(matrix, matrix.sum(1))

    [result] = exactref.check(hilbert, [{"n": 10}])
    assert (result.expected, result.verdict) == ([1.0] * 10, "fragile")


def test_a_singular_matrix_is_never_safely_singular():
    def inverse_or_none(a):
        try:
            return linalg.inv(a)
        except linalg.LinAlgError:
            return None

    result = judged(inverse_or_none, a=np.arange(1, 10).reshape(3, 3) / 10)
    assert (result.expected, result.verdict) == (None, "fragile")


def test_an_integer_matrix_power_that_wraps_is_refused():
    cases = [{"n": 50}, {"n": 100}]
    small, large = exactref.check(lambda n: linalg.matrix_power([[1, 1], [1, 0]], n)[0, 1], cases)
    assert (small.expected, large.verdict) == (12586269025, "unchecked")


def test_scipys_solvers_agree():
    scipy = pytest.importorskip("scipy.linalg")

    def solved(a):
        bowl, b = a @ a.T, a[0]
        lower = scipy.cholesky(bowl, lower=True)
        halves = scipy.solve_triangular(lower, b, lower=True), scipy.expm(a / 10)
        return scipy.solve(bowl, b), scipy.cho_solve(scipy.cho_factor(bowl), b), *halves

    a = drawn(Random(3), 3, 3)
    assert agrees(judged(solved, a=a).expected, plain(solved(a)), Tolerance(1e-10, 1e-13))


@pytest.mark.parametrize("routine", [np.linalg.inv, np.linalg.det])
def test_elimination_errs_even_on_a_matrix_that_floats_hold(routine):
    a = [[1e6, 1e6 + 1], [1e6 - 1, 1e6]]
    case = Case("a", {"a": a}, tolerance=Tolerance(1, 0))
    [result] = exactref.check(lambda a: np.ravel(routine(a))[0], [case], arrays=["a"])
    error = abs(np.ravel(routine(a))[0] - result.expected)
    assert result.expected in (1, 1e6) and 1e-8 * result.expected < error <= result.proved[0]


def in_float32(function, **args):
    case = Case("a", {name: np.array(x) for name, x in args.items()})
    return exactref.check(function, [case], precision="float32", witnesses=False)[0]


def test_scipy_may_eliminate_on_the_transpose():
    det = pytest.importorskip("scipy.linalg").det
    a = [[2, 1, 1], [1e8, 1, 3], [1.1e8, 2, 1]]
    result = in_float32(lambda a: det(a), a=a)
    assert (result.expected, result.verdict) == (319999990, "unproven")
    assert abs(det(np.float32(a)) - result.expected) <= result.proved[0]


@pytest.mark.parametrize(
    ("a", "b"),
    [([[1e30, 1e30], [1e30, 2e30]], [3e38, -3e38]), ([[3e38, 3e38], [-3e38, 3e38]], [1e30, 2e30])],
)
def test_a_solve_may_overflow_on_the_way(a, b):
    assert "may overflow" in in_float32(lambda a, b: linalg.solve(a, b), a=a, b=b).reason


def test_a_solve_may_underflow_on_the_way():
    # In float32 the second unknown, 1e-46, becomes 0, and so the first does too.
    result = in_float32(lambda a, b: linalg.solve(a, b), a=[[1e10, 1e14], [0, 1e14]], b=[0, 1e-32])
    assert result.expected == [-1e-42, 1e-46] and result.proved[0] >= 1e-42


def test_the_bound_on_a_determinant_does_not_underflow():
    a = np.diag([1.0, 1 + 1e-9, 1, 1])
    a[0, 1] = a[1, 0] = 1
    result = judged(lambda a: linalg.det(a), a=a * [1e-200, 1e-200, 1e200, 1e200])
    assert result.verdict != "safe" and result.proved[0] > 1e-16


def test_a_hermitian_routine_reads_the_lower_half():
    a = [[2, 1.0000000000001], [1, 3]]
    inverse = judged(lambda a: linalg.pinv(a, hermitian=True), a=a).expected
    assert inverse == [[0.6, -0.2], [-0.2, 0.4]]
