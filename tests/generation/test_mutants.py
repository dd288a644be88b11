"""Mutants as known mistakes: what they compute, what they show, and that they always end."""

import math
import re
from functools import partial

import numpy as np

import exactref
from exactref.generation import known_mistakes
from exactref.generation.mutants.definitions import STEPS, definitions_of
from exactref.generation.mutants.helpers import HELPERS


def _secret_square(value):
    return value * value


def norm_steps(xs, tol=0.5):
    """Halve the norm until it is under tol."""
    if tol <= 0:
        raise ValueError("tol must be positive")
    secret_size = math.sqrt(sum(_secret_square(x) for x in xs))
    secret_count = 0
    while secret_size >= tol:  # Größe: offsets in a line count bytes.
        secret_size, secret_count = secret_size / 2, secret_count + 1
    return secret_count


LIKE = [{"xs": [3.0, 4.0], "tol": 1.25}, {"xs": [0.1]}]
MUTANTS = known_mistakes(exactref.Exercise(norm_steps), LIKE)


def with_line(text):
    (mutant,) = (each for each in MUTANTS if each.mutation.partition(": ")[2].startswith(text))
    return mutant


def test_a_mutant_computes_what_its_line_says():
    strict, in_helper = with_line("while secret_size > tol:"), with_line("return value + value")
    assert strict.answers(LIKE) == [2, 0] != [norm_steps(**args) for args in LIKE]
    assert in_helper.answers(LIKE) == [2, 0]
    assert strict.mutation.startswith(f"test_mutants.py:{norm_steps.__code__.co_firstlineno + 6}:")


def test_names_and_sentences_keep_the_source_secret():
    assert len({mutant.name for mutant in MUTANTS}) == len(MUTANTS) > 80
    assert not any("secret" in mutant.name + mutant.sentence for mutant in MUTANTS)


def spread_and_peak(rows):
    total = 0.0
    for row in rows:
        total += np.var(row) + np.std(row) + np.argmax(row) + np.argmin(row)
    return total


def test_lines_call_only_what_the_author_knows():
    others = known_mistakes(exactref.Exercise(spread_and_peak), [{"rows": [[1.0, 2.0]]}])
    lines = [mutant.mutation.partition(": ")[2] for mutant in [*MUTANTS, *others]]
    ours = {*HELPERS, STEPS} - {"np", "math"}
    assert [line for line in lines if ours & {*re.findall(r"\w+", line.partition("#")[0])}] == []
    assert {"rows = sorted(rows)", "return np.round(total, 4)"} <= {*lines}
    assert any(line.endswith("np.argmin(row)  # but a tie goes to the last") for line in lines)


def test_guards_that_only_refuse_input_are_left_alone():
    assert not any("tol < 0" in each.mutation or "raise" in each.mutation for each in MUTANTS)


def test_every_mutant_ends_and_none_prints(capsys):
    answers = [mutant.answers(LIKE)[0] for mutant in MUTANTS]
    endless = with_line("secret_size, secret_count = secret_size, secret_count + 1")
    assert isinstance(answers[MUTANTS.index(endless)], Exception)
    assert capsys.readouterr() == ("", "")


def test_a_function_without_a_definition_has_no_mutants():
    assert known_mistakes(exactref.Exercise(partial(norm_steps, tol=1.0))) == []


def test_a_variable_named_like_a_function_does_not_bring_in_its_mutants():
    def scaled(norm_steps, xs):
        with_line = 2 * norm_steps
        return [_secret_square(x) * with_line for x in xs]

    names = [each.function.__name__ for each in definitions_of(scaled)]
    assert names == ["scaled", "_secret_square"]
