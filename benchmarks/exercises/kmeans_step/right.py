import numpy as np


def right_1(points, centres):
    groups = [[] for _ in centres]
    labels = []
    for p in points:
        costs = [sum((p - c) ** 2) for c in centres]
        labels.append(costs.index(min(costs)))
        groups[labels[-1]].append(p)
    new = [sum(g) / len(g) if g else centres[j] for j, g in enumerate(groups)]
    return labels, np.array(new, dtype=float)


def right_2(points, centres):
    labels = np.argmin([np.square(points - c).sum(axis=1) for c in centres], axis=0)
    hot = np.eye(len(centres))[labels]
    sizes = hot.sum(axis=0)[:, None]
    return labels.tolist(), np.where(sizes > 0, hot.T @ points / np.maximum(sizes, 1), centres)


def right_3(points, centres):
    new, sizes, labels = centres.astype(float), [0] * len(centres), []
    for p in points:
        j = int(np.square(centres - p).sum(axis=1).argmin())
        sizes[j] += 1
        new[j] = p if sizes[j] == 1 else new[j] + (p - new[j]) / sizes[j]
        labels.append(j)
    return labels, new
