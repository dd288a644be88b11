"""Real float runs of the race: every faithful update, with several ways to sum the loss."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from exactref.momentum.forms import FORMS, Array, Form, float_type, fma
from exactref.momentum.intervals import Floats
from exactref.momentum.race.inputs import NEVER, Row, public_count
from exactref.numbers.rounding import FORMATS, Precision

Loss = Callable[[Array, Array, Array, Array, Array], Array]

LOSSES: dict[str, Loss] = {
    "loss term by term": lambda p, q, r, x, y: p * x * x + 2 * q * x * y + r * y * y,
    "squares first": lambda p, q, r, x, y: p * (x * x) + 2 * q * (x * y) + r * (y * y),
    "cross term last": lambda p, q, r, x, y: p * x * x + r * y * y + 2 * x * y * q,
    "loss as w'(Mw)": lambda p, q, r, x, y: x * (p * x + q * y) + y * (q * x + r * y),
    "nested loss": lambda p, q, r, x, y: (r * y + 2 * q * x) * y + p * x * x,
}


def _fused_loss(p: Array, q: Array, r: Array, xs: Array, ys: Array) -> Array:
    points = zip(np.asarray(xs), np.asarray(ys), strict=True)
    return np.array([fma(x, fma(p, x, q * y), y * fma(r, y, q * x)) for x, y in points])


_FUSED_LOSSES = {**LOSSES, "fused loss": _fused_loss}


@np.errstate(all="ignore")
def form_losses(
    name: str, row: Row, run: int, precision: Precision, length: int = NEVER
) -> dict[str, Floats]:
    """Give the first `length` losses of one form, by the name of each way to sum them."""
    form, numbers = FORMS[name], list(map(float_type(precision), (*row[:6], run * row[6])))
    (p, q, r), (xs, ys) = numbers[:3], _path(form, numbers, length)
    sums = _FUSED_LOSSES if form.fused else LOSSES
    return {
        f"{name}, {way}": np.asarray(loss(p, q, r, xs, ys), float) for way, loss in sums.items()
    }


def float_losses(
    row: Row, run: int, precision: Precision, length: int = NEVER
) -> Iterator[tuple[str, Floats]]:
    """Yield each variant's name and its first `length` losses."""
    for name in FORMS:
        yield from form_losses(name, row, run, precision, length).items()


def count_of(losses: Floats, row: Row, precision: Precision) -> int | None:
    """Count as a float program does, if all later losses are below."""
    above = np.flatnonzero(~(losses < FORMATS[precision].round(row[-1])))
    return public_count(int(above[-1]) + 1 if above.size else 0)


def float_counts(row: Row, precision: Precision) -> dict[str, list[int | None]]:
    counts: dict[str, list[int | None]] = {}
    for run in (0, 1):
        for name, losses in float_losses(row, run, precision):
            counts.setdefault(name, []).append(count_of(losses, row, precision))
    return counts


def _path(form: Form, numbers: Sequence[Array], length: int) -> tuple[Array, Array]:
    p, q, r, x, y, lr, beta = numbers
    update, hx, hy, k = form.update, 2 * p, 2 * r, 2 * q
    mx, my = form.first_memory(x), form.first_memory(y)
    xs, ys = [x], [y]
    for _ in range(length - 1):
        second = (hy, y, k, x) if form.own_term_first else (k, x, hy, y)
        (x, mx), (y, my) = update(lr, beta, x, mx, hx, x, k, y), update(lr, beta, y, my, *second)
        xs.append(x)
        ys.append(y)
    return np.array(xs), np.array(ys)
