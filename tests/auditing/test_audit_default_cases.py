"""What an audit with no case file runs."""

import pytest

from exactref import Exercise, audit


def scaled(xs, factor):
    return [factor * x for x in xs]


def test_a_long_vector_fails_a_faulty_block_but_no_solution_for_the_stated_length():
    exercise = Exercise(scaled, {"xs": [(1, 5)] * 2, "factor": (2, 3)})
    solutions = [
        lambda xs, factor: [factor * x for x in xs],
        lambda xs, factor: [factor * xs[0], factor * xs[1]],
        lambda xs, factor: [
            x * (factor if i >= len(xs) // 32 * 32 else 1) for i, x in enumerate(xs)
        ],
    ]
    result = audit(solutions, exercise=exercise, fresh=2, shrink=0)
    assert [solution.verdict for solution in result.solutions] == ["pass", "pass", "wrong"]


@pytest.mark.slow
def test_it_says_when_only_extreme_cases_fail():
    def descent(curvature, w0, lr, beta, steps, limit):
        import numpy as np

        w, v = np.array(w0, float), 0
        for _ in range(steps):
            v = beta * v + np.array(curvature) * w
            w = w - lr * v
        return w if len(w) > limit else None

    solutions = [lambda limit=limit, **args: descent(**args, limit=limit) for limit in (0, 3)]
    empty, short = audit(solutions, exercise="momentum_descent", fresh=0, shrink=0).solutions
    assert any("only on extreme cases (empty)" in remark for remark in empty.remarks)
    assert not any("extreme" in remark for remark in short.remarks)
