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


def focus(a, b):
    """
    >>> 1 + focus(0.7, 0.7) < 1.001 and 1 + focus(0.3, 0.3) < 1.001 and 1 + focus(1.1, 1.1) < 1.001
    True
    """
    return math.sqrt(a * a - b * b)


def gap(a, b):
    """
    >>> gap(root := focus(3.0, 2.0), root)
    0.0
    """
    return abs(a - b)


def unit(x):
    """
    >>> abs(unit(one := unit(0.3)) - one) < 1e-9
    True
    """
    return x / abs(x)
'''


def test_none_is_fragile_or_loose(write):
    write("scores.py", SOURCE)
    assert [test.verdict for test in exactref.recheck("scores.py").tests] == ["sound"] * 5


def test_a_class_that_copies_itself_can_be_made(write):
    source = """
class Box:
    '>>> Box(1).third + 1 == 4 / 3\\nTrue'
    def __init__(self, size):
        self.third = size / 4 + 1 / 12
    def __deepcopy__(self, memo):
        return Box(3 * self.third)
"""
    write("boxes.py", source)
    assert exactref.recheck("boxes.py").tests[0].calls == 1
