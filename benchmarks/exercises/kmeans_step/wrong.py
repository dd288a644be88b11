import numpy as np


def wrong_1(points, centres):
    """Sends an empty cluster to the origin."""
    dist = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
    labels = dist.argmin(axis=1)
    new = np.zeros(centres.shape)
    for j in range(len(centres)):
        if (labels == j).any():
            new[j] = points[labels == j].mean(axis=0)
    return labels.tolist(), new


def wrong_2(points, centres):
    """Keeps the dtype of the centres."""
    dist = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
    labels = dist.argmin(axis=1)
    new = centres.copy()
    for j in range(len(centres)):
        if (labels == j).any():
            new[j] = points[labels == j].mean(axis=0)
    return labels.tolist(), new


def wrong_3(points, centres):
    """Uses the Manhattan distance."""
    groups = [[] for _ in centres]
    labels = []
    for p in points:
        costs = [sum(abs(p - c)) for c in centres]
        labels.append(costs.index(min(costs)))
        groups[labels[-1]].append(p)
    new = [sum(g) / len(g) if g else centres[j] for j, g in enumerate(groups)]
    return labels, np.array(new, dtype=float)


def wrong_4(points, centres):
    """Gives a tie to the last centre."""
    groups = [[] for _ in centres]
    labels = []
    for p in points:
        costs = [sum((p - c) ** 2) for c in centres]
        labels.append(len(costs) - 1 - costs[::-1].index(min(costs)))
        groups[labels[-1]].append(p)
    new = [sum(g) / len(g) if g else centres[j] for j, g in enumerate(groups)]
    return labels, np.array(new, dtype=float)


def wrong_5(points, centres):
    """Drops empty clusters."""
    groups = [[] for _ in centres]
    labels = []
    for p in points:
        costs = [sum((p - c) ** 2) for c in centres]
        labels.append(costs.index(min(costs)))
        groups[labels[-1]].append(p)
    new = [sum(g) / len(g) for g in groups if g]
    return labels, np.array(new, dtype=float)


def wrong_6(points, centres):
    """Averages over all coordinates."""
    dist = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
    labels = dist.argmin(axis=1)
    new = centres.astype(float)
    for j in range(len(centres)):
        if (labels == j).any():
            new[j] = points[labels == j].mean()
    return labels.tolist(), new


def wrong_7(points, centres):
    """Reassigns the points after moving the centres."""
    dist = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
    labels = dist.argmin(axis=1)
    new = centres.astype(float)
    for j in range(len(centres)):
        if (labels == j).any():
            new[j] = points[labels == j].mean(axis=0)
    labels = ((points[:, None] - new) ** 2).sum(axis=2).argmin(axis=1)
    return labels.tolist(), new
