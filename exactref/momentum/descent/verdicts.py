"""Proving that every faithful run ends within a case's tolerance, or showing one that does not."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

import numpy as np

from exactref.answers import agrees, rounded
from exactref.errors import located
from exactref.momentum.descent.error_bounds import errors_upper, tightest_error
from exactref.momentum.descent.floats import float_weights
from exactref.momentum.descent.inputs import read_inputs
from exactref.momentum.descent.tolerance import LIMITS, least_tolerance
from exactref.momentum.descent.weights import rounded_weights
from exactref.momentum.forms import FORMS
from exactref.momentum.intervals import Floats
from exactref.momentum.readings import READING_WITNESS, centres, other_reading
from exactref.numbers.nearby import short_neighbours
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FORMATS, SLACK, nearest_float
from exactref.numbers.text import rounded_up
from exactref.records import (
    Answer,
    Args,
    Case,
    CaseResult,
    Cause,
    Doubt,
    Settings,
    Tolerance,
    case_place,
)

ROOM_OVER_PROOF = 2  # In a default tolerance, for right solutions outside the proof's model.
ROOM_OVER_RUNS = 4  # The same, where a few real runs must stand in for the proof.


def prove(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    for case in cases:
        with located(case_place(case)):
            yield _Descent(case, settings).prove()


class _Descent:
    def __init__(self, case: Case, settings: Settings) -> None:
        self.case, self.settings, self.form = case, settings, FORMATS[settings.precision]
        self.centres = [(each, rounded_weights(each)) for each in centres(read_inputs, case.args)]
        self.inputs, self.written = self.centres[0]
        self.expected: list[float] = rounded(self._weights(settings.reading), case.tolerance)
        bounds = [errors_upper(each, self.form, its, self.expected) for each, its in self.centres]
        self.errors: Floats = np.max(bounds, axis=0)
        # The default allows for rounding, and not for the gap between the readings of a float32.
        self.tolerance = case.tolerance or self._default_tolerance(np.min(bounds, axis=0))

    def prove(self) -> CaseResult | Doubt:
        reason = self._tighten()
        result = CaseResult(
            self.case, self.expected, "safe", proved=self.errors.tolist(), tolerance=self.tolerance
        )
        if reason is None:
            return result
        result = result._replace(verdict="unproven", reason=reason)
        return Doubt(result, self._runs, self._cause, self._changes, lambda: result)

    def _weights(self, reading: Reading) -> list[float]:
        if reading == "written":
            return self.written
        return rounded_weights(read_inputs(self.case.args, reading))

    @cached_property
    def _floats(self) -> dict[str, list[float]]:
        return float_weights(self.centres[-1][0], self.form.name)

    @np.errstate(all="ignore")
    def _default_tolerance(self, proved: Floats) -> Tolerance:
        weights, w0 = np.array(self.expected), self.inputs.w0.nearest
        limits = LIMITS[self.form.name]
        allowing = partial(least_tolerance, weights=weights, w0=w0, form=self.form)
        if tolerance := allowing(ROOM_OVER_PROOF * proved, loosest=limits.proved):
            return tolerance
        for runs in self._telling_runs() if self.settings.witnesses else ():
            seen = np.abs(np.array(runs) - weights).max(0)
            if tolerance := allowing(ROOM_OVER_RUNS * seen, loosest=limits.estimated):
                return tolerance
            # With 16 bits, weights that have converged are mostly noise, which is no fault.
            noise = ROOM_OVER_RUNS * float(seen.max(initial=0))
            if self.form.is_16_bit and noise <= limits.usual * np.abs(w0).max(initial=0):
                return Tolerance(limits.usual, rounded_up(noise, 1))
        return Tolerance(limits.usual, 0.0)

    def _telling_runs(self) -> Iterator[list[list[float]]]:
        """Give all real runs, then only those that keep a velocity, which round less."""
        quieter = [run for name, run in self._floats.items() if not FORMS[name].remembers_weight]
        return filter(None, (list(self._floats.values()), quieter))

    def _tighten(self) -> str | None:
        """Work on each bound that is over the tolerance. Say why, if one stays so."""
        with np.errstate(all="ignore"):
            allowed = self.tolerance.atol + self.tolerance.rtol * np.abs(self.expected)
            fits = (self.errors < math.inf) & (self.errors * SLACK <= allowed)
        for i in np.flatnonzero(~fits).tolist():
            self.errors[i] = error = max(
                tightest_error(each.block(i), each.steps, self.form, its[i], self.expected[i])
                for each, its in self.centres
            )
            if error == math.inf:
                return f"The error bound cannot rule out an overflow in the run of weight {i}."
            if not error * SLACK <= allowed[i]:
                return (
                    f"The error bound of weight {i}, {rounded_up(error, 2):g}, is over the "
                    f"{allowed[i]:.2g} that the tolerance allows."
                )
        return None

    def _runs(self) -> Iterator[dict[str, Answer]]:
        yield self._floats | other_reading(self._weights, self.settings.reading)

    def _cause(self, witness: str, answer: Answer) -> tuple[Cause, str]:
        tolerance, form, inputs = self.tolerance, self.form, self.inputs
        pairs = enumerate(zip(self.expected, answer, strict=True))
        i, (want, have) = next((i, pair) for i, pair in pairs if not agrees(*pair, tolerance))
        weight = f"weight {i}"
        if not (math.isfinite(want) and math.isfinite(have)):
            return "overflow", f"The run of {weight} overflows the float range."
        if tolerance.decimals is not None and abs(have - want) < 1.01 * tolerance.atol:
            return "tie", f"It is a tie: {weight} lies on a rounding boundary."
        as_stored = self.centres[-1][1][i]
        if witness in READING_WITNESS.values() or not agrees(self.written[i], as_stored, tolerance):
            return "reading", f"As written and as stored, the numbers give {weight} two values."
        sizes = [want, nearest_float(inputs.lr), inputs.curvature.nearest[i], inputs.w0.nearest[i]]
        if any(0 < abs(size) < 2 * form.least_normal for size in sizes):
            return "underflow", f"Values underflow and lose their digits, which moves {weight}."
        if abs(have - want) < min(10 * form.unit * (inputs.steps + 1), 0.5) * abs(want):
            return "tolerance", f"The tolerance is tighter than ordinary rounding in {weight}."
        return "cancellation", f"Cancellation leaves noise in {weight} beyond the tolerance."

    def _changes(self) -> Iterator[Args | Tolerance]:
        """Widen the tolerance if that leaves it meaningful; else move lr, or stop earlier."""
        worst, steps = float(self.errors.max()), self.inputs.steps
        if self.tolerance.decimals is None and worst < 1e-3 * max(map(abs, self.expected)):
            yield self.tolerance._replace(atol=rounded_up(worst * SLACK**2, 1))
        yield from ({"lr": rate} for _, rate in islice(short_neighbours(self.inputs.lr), 8))
        yield from ({"steps": steps // 10**n} for n in range(1, len(str(steps)) + 1))
