import numpy as np


def right_1(labels, scores):
    y, s = np.array(labels), np.array(scores)
    tpr, fpr = [0.0], [0.0]
    for t in np.unique(s)[::-1]:
        tpr.append(int((s[y == 1] >= t).sum()))
        fpr.append(int((s[y == 0] >= t).sum()))
    area = np.sum(np.diff(fpr) * (np.array(tpr[1:]) + tpr[:-1]) / 2)
    return round(float(area / (tpr[-1] * fpr[-1])), 4)


def right_2(labels, scores):
    order = sorted(scores)
    p = sum(labels)
    total = 0.0
    for y, s in zip(labels, scores, strict=True):
        total += y * (order.index(s) + (order.count(s) + 1) / 2)
    return round((total - p * (p + 1) / 2) / (p * (len(labels) - p)), 4)


def right_3(labels, scores):
    y, s = np.array(labels, dtype=bool), np.array(scores)
    return round(float(np.heaviside(s[y][:, None] - s[~y], 0.5).mean()), 4)
