"""What is inferred from examples, checked by plain tests of fresh and of shrunken inputs."""

import inspect
import math
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np
import pytest

import exactref
from exactref.generation import fresh_cases, simpler
from exactref.generation.domain.inference import infer_domain
from exactref.generation.search.families import FAMILIES

EXAMPLES = {}  # For each precondition, inputs that meet it.


def met_by(*rows):
    def register(precondition):
        names = inspect.signature(precondition).parameters
        EXAMPLES[precondition] = [dict(zip(names, row, strict=True)) for row in rows]
        return precondition

    return register


def exercise_of(precondition):
    """Hide the precondition's source, which would give hints."""
    return exactref.Exercise(partial(precondition))


@met_by(([[1.0, -2.0]], [1.0, 0.5]), ([[1.0], [0.5]], [2.0]), ([[2.0, 1.0, 0.0]] * 2, [3, -1, 2]))
def related_shapes(a, b):
    return np.shape(a)[1] == len(b)


@met_by(([0.0, 1.0], [3]), ([-1.0, 0.5, 2.0], [0, 5]), ([0.0, 1.0, 3.0, 4.0], [2, 2, 9]))
def bins(edges, counts):
    is_whole = all(type(n) is int and n >= 0 for n in counts)
    return is_whole and len(edges) == len(counts) + 1 and all(x < y for x, y in pairwise(edges))


@met_by(([[0.5, 0.5]], [1]), ([[0.2, 0.8], [1.0, 0.0]], [0, 0]), ([[0.1, 0.6, 0.3]], [2]))
def probabilities(rows, labels):
    pairs = zip(rows, labels, strict=True)
    return all(min(p) >= 0 and math.isclose(sum(p), 1) and 0 <= y < len(p) for p, y in pairs)


@met_by(([[2.0, 1.0], [1.0, 3.0]],), ([[4.0]],), ([[2, -1, 0], [-1, 2, 0.5], [0, 0.5, 1]],))
def positive_definite(a):
    return a == np.transpose(a).tolist() and min(np.linalg.eigvalsh(a)) > 0


@met_by(([1.0, -2.0], 2, 0.0, 1.0), ([3.0, 1.0, 2.0], 1, -1.0, 0.5), ([0.5] * 5, 3, 2.0, 6.0))
def window_and_limits(xs, k, lo, hi):
    return 1 <= k <= len(xs) and lo < hi


@met_by(([[0, 0, 1, 2]],), ([[1, 3, 2, 4], [2, 0, 5, 1]],), ([[5, 1, 9, 3]],))
def boxes(a):
    return all(x1 < x2 and y1 < y2 for x1, y1, x2, y2 in a)


@met_by((2, [[0, 1, 0.5]]), (3, [[0, 2, 7.0], [1, 2, 1.5]]), (5, [[4, 0, 2.0], [3, 1, 9.5]]))
def weighted_edges(n, edges):
    return all(0 <= u < n and 0 <= v < n and type(u) is int and w > 0 for u, v, w in edges)


@met_by(({"p": 0.1, "n": 3}, ["x", "y"]), ({"p": 0.5, "n": 1}, ["y"]), ({"p": 0.9, "n": 8}, ["z"]))
def record_and_labels(a, labels):
    return 0 < a["p"] < 1 and a["n"] >= 1 and {*labels} <= {"x", "y", "z"}


@pytest.mark.parametrize("holds", EXAMPLES)
def test_every_family_keeps_what_the_examples_share(holds):
    domain, rng = infer_domain(exercise_of(holds), EXAMPLES[holds]), Random(0)
    inputs = []
    for family in FAMILIES * 5:
        args = domain.drawn(rng)
        family(args, domain, rng)
        domain.mend(args, rng)
        inputs += [domain.as_given(args)] * domain.allows(args)
    assert len(set(map(repr, inputs))) > 40
    assert [args for args in inputs if not holds(**args)] == []


@pytest.mark.parametrize("holds", EXAMPLES)
def test_shrinking_stays_valid_and_ends_smaller(holds):
    like = EXAMPLES[holds]
    args = start = max(like, key=lambda each: len(repr(each)))
    for _ in range(100):
        proposals = list(simpler(exercise_of(holds), args, like))
        assert all(holds(**each) for each in proposals)
        if not proposals:
            break
        args = proposals[0]
    assert not proposals and len(repr(args)) < len(repr(start))


def test_a_huge_count_does_not_make_a_huge_list():
    like = [{"a": [1.0] * 4, "b": 2}, {"a": [0.5] * 9, "b": 3}]
    domain, args = infer_domain(exercise_of(related_shapes), like), {"a": [1.0], "b": 10**12}
    domain.without([r for r in domain.rules if "divides" not in r.text]).mend(args, Random(0))
    assert args["a"] == [1.0]


def test_one_case_alone_is_shortened_with_its_shapes_kept():
    args = {"a": [[1.5, 2.25], [3.0, 4.0], [5.0, 6.5]], "b": [0.1, 0.7, 0.3]}
    proposals = list(simpler(exercise_of(related_shapes), args))
    assert all(len(each["a"]) == len(each["b"]) for each in proposals)
    assert min(len(each["b"]) for each in proposals) == 2


def test_fresh_cases_are_new_and_valid():
    def dot(a, b):
        return [sum(x * y for x, y in zip(row, b, strict=False)) for row in a]

    like = EXAMPLES[related_shapes]
    inputs = [r.case.args for r in fresh_cases(exactref.Exercise(dot), 20, seed=0, like=like)]
    assert len({repr(args) for args in inputs + like}) == 23
    assert all(np.shape(args["a"])[1] == len(args["b"]) for args in inputs)
