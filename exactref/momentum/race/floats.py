"""Real float runs of the race: every faithful update, with several ways to sum the loss."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from exactref.momentum.forms import FORMS, Float, Form, float_type, fma
from exactref.momentum.race.exact import NEVER, public_count
from exactref.momentum.race.inputs import Row
from exactref.numbers.rounding import Precision

Loss = Callable[[Float, Float, Float, Float, Float], Float]

LOSSES: dict[str, Loss] = {
    "loss term by term": lambda p, q, r, x, y: p * x * x + 2 * q * x * y + r * y * y,
    "squares first": lambda p, q, r, x, y: p * (x * x) + 2 * q * (x * y) + r * (y * y),
    "cross term last": lambda p, q, r, x, y: p * x * x + r * y * y + 2 * x * y * q,
    "loss as w'(Mw)": lambda p, q, r, x, y: x * (p * x + q * y) + y * (q * x + r * y),
    "nested loss": lambda p, q, r, x, y: (r * y + 2 * q * x) * y + p * x * x,
}


def _fused_loss(p: Float, q: Float, r: Float, xs: Float, ys: Float) -> Float:
    points = zip(*(map(type(p), values) for values in (xs, ys)), strict=True)
    return np.array([fma(x, fma(p, x, q * y), y * fma(r, y, q * x)) for x, y in points])


_FUSED_LOSSES = {**LOSSES, "fused loss": _fused_loss}


def float_losses(
    row: Row, run: int, precision: Precision, length: int = NEVER
) -> Iterator[tuple[str, Any]]:
    """Yield each variant's name and its first `length` losses."""
    p, q, r, x, y, lr, beta, _ = _convert(row, precision)
    for name, form in FORMS.items():
        with np.errstate(all="ignore"):
            xs, ys = _path(form, p, q, r, x, y, lr, beta if run else 0 * beta, length)
            sums = _FUSED_LOSSES if form.fused else LOSSES
            each = [(f"{name}, {way}", loss(p, q, r, xs, ys)) for way, loss in sums.items()]
        yield from each


@np.errstate(all="ignore")
def float_counts(
    row: Row, precision: Precision, lengths: Sequence[int] = (NEVER, NEVER)
) -> dict[str, list[int | None]]:
    """Count as each variant does. Steps from `lengths` on must be known to be below."""
    tol = _convert(row, precision)[-1]
    counts: dict[str, list[int | None]] = {}
    for run, length in enumerate(lengths):
        for name, losses in float_losses(row, run, precision, max(length, 1)):
            above = np.flatnonzero(~(losses < tol))
            counts.setdefault(name, []).append(
                public_count(int(above[-1]) + 1 if above.size else 0)
            )
    return counts


@np.errstate(all="ignore")
def _convert(row: Row, precision: Precision) -> list[Float]:
    return list(map(float_type(precision), row))


def _path(form: Form, *numbers: Any) -> tuple[Float, Float]:
    p, q, r, x, y, lr, beta, length = numbers
    update, hx, hy, k = form.update, 2 * p, 2 * r, 2 * q
    mx, my = form.first_memory(x), form.first_memory(y)
    xs, ys = [x], [y]
    for _ in range(length - 1):
        second = (hy, y, k, x) if form.own_term_first else (k, x, hy, y)
        (x, mx), (y, my) = update(lr, beta, x, mx, hx, x, k, y), update(lr, beta, y, my, *second)
        xs.append(x)
        ys.append(y)
    return np.array(xs), np.array(ys)
