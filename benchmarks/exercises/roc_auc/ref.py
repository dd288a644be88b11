def roc_auc(labels, scores):
    """Share of (positive, negative) pairs in which the positive has the higher score.

    A tie counts a half. labels holds 0 and 1, both present; scores are any real numbers,
    one per label. The answer is rounded to 4 decimals.
    """
    pos = [s for y, s in zip(labels, scores, strict=True) if y == 1]
    neg = [s for y, s in zip(labels, scores, strict=True) if y == 0]
    wins = sum((p > q) + 0.5 * (p == q) for p in pos for q in neg)
    return round(wins / (len(pos) * len(neg)), 4)


def valid(labels, scores) -> bool:
    return len(labels) == len(scores) and set(labels) == {0, 1}
