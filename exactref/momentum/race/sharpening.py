"""A second, tighter bound for a run that the filter left open: Corollary 2 in docs/proof.md.

It adds up what each update's rounding can do, from the real size of the weights at that update.
Arrays are indexed [mode, step], and hold values over R**t.
"""

import numpy as np

from exactref.momentum.bound import delta
from exactref.momentum.intervals import Floats
from exactref.momentum.race.enclosures import loss_bounds
from exactref.momentum.race.model import Complexes, Model, U
from exactref.numbers.rounding import SLACK, Format


def sharper_span(model: Model, lane: int, form: Format, least: int, most: int) -> tuple[int, int]:
    """Narrow the span of one lane's count. Steps from `most` on are known to be below."""
    steps, R = np.arange(most), model.R[:, lane, None]
    offset, creep, slope, limit, floor = (each[:, lane, None] for each in model.errors)
    roots = model.roots[..., lane, None]
    powers, scale = _powers(roots, most), _powers(R, most).real
    modes = np.abs((model.parts[..., lane, None] * powers).real.sum(0))
    fixed, drift = offset + creep * steps, np.minimum(slope * steps, limit)

    weight, pull, unexplained = (each[:, lane, None] for each in model.sizes[:3])
    sizes = (modes + fixed + drift + floor / scale) / weight
    if model.sizes.coupled[lane]:
        sizes[:] = np.hypot(*sizes)
    carried = model.sizes.beta[lane] / R
    before = np.concatenate([sizes[:, :1] * R, sizes[:, :-1]], 1)
    in_move = (model.sizes.beta[lane] + pull) * sizes + carried * before
    summed = _summed(in_move + sizes, in_move, _responses(roots, powers, carried), least)
    summed *= delta(form) * SLACK * weight / R

    drift, modes, scale = drift[:, least:], modes[:, least:], scale[:, least:]
    reach = fixed[:, least:] + np.fmin(drift, unexplained * drift + summed)
    lower, upper = ((modes + sign * reach)[None] * scale for sign in (-1, 1))
    (low,), (high,) = loss_bounds(lower, upper, floor, model.theta[lane])
    counts = steps[least:] + 1
    above = (low > 1) & (high <= model.ceiling[lane])
    return int(counts[above].max(initial=least)), int(counts[~(high < 1)].max(initial=least))


def _powers(base: Complexes | Floats, length: int) -> Complexes:
    table = np.ones((*base.shape[:-1], length), complex)
    table[..., 1:] = base
    return np.asarray(table.cumprod(-1), complex)


def _responses(roots: Complexes, powers: Complexes, carried: Floats) -> Floats:
    """Bound |g_n|, |h_n| and beta*|g_{n-1}|: what a push, a wrong weight and a wrong move leave."""
    shares = roots / (roots - roots[::-1])
    g = (shares * powers).real.sum(0)
    moved = carried * np.concatenate([np.zeros((2, 1)), g[:, :-1]], 1)
    own = 2 * (64 + 8 * g.shape[1]) * U * np.abs(shares).sum(0)
    return np.asarray(np.abs([g, g - moved, moved]) + own)


def _summed(in_weight: Floats, in_move: Floats, responses: Floats, first: int) -> Floats:
    """Bound the error at each step from `first` on, in whichever form makes it larger."""

    def convolved(pushes: Floats, response: Floats) -> Floats:
        padded = np.concatenate([np.zeros((2, pushes.shape[1] - first)), pushes[:, :-1]], 1)
        return np.array(
            [np.convolve(*mode, "valid") for mode in zip(padded, response, strict=True)]
        )

    g, h, moved = responses
    return np.maximum(convolved(in_weight, g), convolved(in_weight, h) + convolved(in_move, moved))
