"""Histograms, and weighted counts."""

from bisect import bisect_right
from typing import Any

import numpy as np

from exactref.arithmetic import many
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import as_array, as_floats, shadow
from exactref.reference.table.registry import exact


@exact(np.bincount)
def _bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    plain = np.bincount(shadow(x), shadow(weights), minlength)
    if weights is None:
        return plain
    bins = [[current_run.get().constant(0)] for _ in plain]
    for place, weight in zip(np.asarray(x, np.intp), as_array(weights, float), strict=True):
        bins[place].append(weight)
    return as_array([*map(many.total, bins)], float)


@exact(np.histogram)
def _histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[Any, Any]:
    """NumPy guesses each bin by a product, but then corrects the guess against the edges."""
    plain, _ = np.histogram(*shadow((a, bins, range, None, weights)))
    edges = exactly(np.histogram_bin_edges, a, bins, range, weights)
    limits = [*as_floats(edges)]

    def bin_of(x: Real) -> int:
        is_inside = limits[0] <= x <= limits[-1]
        return bisect_right(limits[1:-1], x) if is_inside else len(plain)

    places = np.array([*map(bin_of, as_floats(a).ravel())], np.intp)
    weights = None if weights is None else as_array(weights).ravel()
    counts = as_array(_bincount(places, weights, len(plain))[: len(plain)], plain.dtype)
    if plain.dtype.kind == "f" and np.ndim(shadow(bins)):  # It takes differences of running sums.
        mass = abs(weights).sum()
        counts = as_array(many.blurred([*counts], 2 * len(places), mass), plain.dtype)
    if density:
        counts = counts / as_array(edges[1:] - edges[:-1], float) / counts.sum()
    return counts, edges
