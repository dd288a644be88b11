import numpy as np


def wrong_1(labels, scores):
    """Counts a tie as a loss."""
    pos = [s for y, s in zip(labels, scores, strict=True) if y == 1]
    neg = [s for y, s in zip(labels, scores, strict=True) if y == 0]
    wins = sum(p > q for p in pos for q in neg)
    return round(wins / (len(pos) * len(neg)), 4)


def wrong_2(labels, scores):
    """Sweeps a fixed grid of thresholds."""
    y, s = np.array(labels), np.array(scores)
    tpr, fpr = [0.0], [0.0]
    for t in np.linspace(1, 0, 101):
        tpr.append(int((s[y == 1] >= t).sum()))
        fpr.append(int((s[y == 0] >= t).sum()))
    area = np.sum(np.diff(fpr) * (np.array(tpr[1:]) + tpr[:-1]) / 2)
    return round(float(area / (tpr[-1] * fpr[-1])), 4)


def wrong_3(labels, scores):
    """Flips an answer below one half."""
    pos = [s for y, s in zip(labels, scores, strict=True) if y == 1]
    neg = [s for y, s in zip(labels, scores, strict=True) if y == 0]
    wins = sum((p > q) + 0.5 * (p == q) for p in pos for q in neg)
    wins = max(wins, len(pos) * len(neg) - wins)
    return round(wins / (len(pos) * len(neg)), 4)


def wrong_4(labels, scores):
    """Assumes balanced classes."""
    pos = [s for y, s in zip(labels, scores, strict=True) if y == 1]
    neg = [s for y, s in zip(labels, scores, strict=True) if y == 0]
    wins = sum((p > q) + 0.5 * (p == q) for p in pos for q in neg)
    return round(wins / (len(labels) / 2) ** 2, 4)


def wrong_5(labels, scores):
    """Leaves the origin off the curve."""
    y, s = np.array(labels), np.array(scores)
    tpr, fpr = [], []
    for t in np.unique(s)[::-1]:
        tpr.append(int((s[y == 1] >= t).sum()))
        fpr.append(int((s[y == 0] >= t).sum()))
    area = np.sum(np.diff(fpr) * (np.array(tpr[1:]) + tpr[:-1]) / 2)
    return round(float(area / (tpr[-1] * fpr[-1])), 4)


def wrong_6(labels, scores):
    """Thresholds the scores at one half first."""
    pos = [s >= 0.5 for y, s in zip(labels, scores, strict=True) if y == 1]
    neg = [s >= 0.5 for y, s in zip(labels, scores, strict=True) if y == 0]
    wins = sum((p > q) + 0.5 * (p == q) for p in pos for q in neg)
    return round(wins / (len(pos) * len(neg)), 4)


def wrong_7(labels, scores):
    """Drops repeated scores within a class."""
    pos = {s for y, s in zip(labels, scores, strict=True) if y == 1}
    neg = {s for y, s in zip(labels, scores, strict=True) if y == 0}
    wins = sum((p > q) + 0.5 * (p == q) for p in pos for q in neg)
    return round(wins / (len(pos) * len(neg)), 4)
