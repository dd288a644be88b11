"""What an audit is told about the comparisons of a user's own reference."""

import exactref
from exactref import verdicts


def count_over(xs, limit):
    return sum(x > limit for x in xs)


def test_the_evidence_is_the_closest_comparison():
    [result] = exactref.check(count_over, [{"xs": [1.0, 2.25, 9.0], "limit": 2.0}])
    [line] = verdicts.evidence(exactref.Exercise(count_over), result, 3)
    assert line.startswith("The reference's closest comparison is of 2.25 with 2, at line 8: ")
    assert result.margin == 0.125
