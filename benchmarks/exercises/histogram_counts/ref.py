def histogram_counts(values, edges):
    """List how many values fall in each bin between at least two strictly increasing edges.

    A bin holds its left edge but not its right, except that the last holds both.
    Values outside the edges are ignored. values may be empty.
    """
    counts = [0] * (len(edges) - 1)
    for v in values:
        for i in range(len(counts)):
            if edges[i] <= v < edges[i + 1]:
                counts[i] += 1
        if v == edges[-1]:
            counts[-1] += 1
    return counts


def valid(values, edges) -> bool:
    return len(edges) >= 2 and all(edges[i] < edges[i + 1] for i in range(len(edges) - 1))
