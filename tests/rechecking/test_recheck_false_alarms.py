"""Sound tests that look, at first sight, as if they hung on rounding or let a bug through."""

import exactref

SOURCE = '''
import math


def log_error(guess, truth):
    """
    >>> log_error([1, 2, 5], [1, 2, 5])
    0.0
    """
    return sum(abs(math.log(1 + a) - math.log(1 + b)) for a, b in zip(guess, truth))


def rank(rows):
    """
    >>> rank([[3, 1], [1, 2]])
    2
    """
    rows[1][1] -= rows[1][0] / rows[0][0] * rows[0][1]
    return 2 if rows[1][1] else 1
'''


def test_equal_values_round_alike_and_scratch_floats_are_no_result(write):
    write("scores.py", SOURCE)
    assert [test.verdict for test in exactref.recheck("scores.py").tests] == ["sound", "sound"]
