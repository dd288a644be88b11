def kmeans_step(points, centres):
    """One Lloyd step for (n, d) points and (k, d) centres; returns (labels, new centres).

    labels lists each point's nearest centre (Euclidean; the lowest index on a tie). Each
    centre moves to the mean of its points, or stays where it is if it has none.
    """
    dist = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2)
    labels = dist.argmin(axis=1)
    new = centres.astype(float)
    for j in range(len(centres)):
        if (labels == j).any():
            new[j] = points[labels == j].mean(axis=0)
    return labels.tolist(), new


def valid(points, centres) -> bool:
    return (
        points.ndim == centres.ndim == 2
        and points.size > 0
        and centres.size > 0
        and points.shape[1] == centres.shape[1]
    )
