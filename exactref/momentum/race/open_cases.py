"""A race that the filter left open: slower proofs, and the means to find a witness."""

from collections.abc import Iterator
from functools import partial

from exactref.momentum.forms import FORMS
from exactref.momentum.intervals import Floats
from exactref.momentum.race.ball_proof import narrow_by_bands, narrow_by_exact_steps
from exactref.momentum.race.causes import cause_of
from exactref.momentum.race.exact_race import ExactRace
from exactref.momentum.race.filter import Filtered, filter_races
from exactref.momentum.race.fixes import Fixes
from exactref.momentum.race.floats import count_of, form_losses
from exactref.momentum.race.inputs import NEVER, RUNS, Span, public_count, read_inputs
from exactref.momentum.readings import centres, other_reading
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FLOAT64, FORMATS
from exactref.numbers.text import float_if_it_fits
from exactref.records import Answer, Case, CaseResult, Doubt, Settings

WIDE = 200  # Steps in a span.
LIKELIEST_WITNESSES = ("heavy ball", "two-step")  # The usual form, and the one that rounds most.


class OpenRace:
    def __init__(self, case: Case, settings: Settings, found: Filtered, index: int) -> None:
        """Start from what the filter has `found` of the case at `index`."""
        self._case, self._settings, self._form = case, settings, FORMATS[settings.precision]
        self._centres = centres(read_inputs, case.args)
        self._written = ExactRace(self._centres[0])
        indices = [index]
        if len(self._centres) > 1:
            rows = [centre.filter_row() for centre in self._centres]
            found, indices = filter_races(rows, self._form), [0, 1]
        self._spans_by_centre = list(map(found.spans, indices))
        self._was_filtered: list[bool] = found.usable[indices].tolist()
        for centre, was_filtered in enumerate(self._was_filtered):
            self._narrow(centre, use_balls=not was_filtered)
        self._losses: dict[tuple[str, int], Floats] = {}  # By variant and run.

    def answer(self, sharp: Filtered, index: int) -> CaseResult:
        """Find the exact counts and margin, from what the filter knows in float64."""
        race = self._exact(self._settings.reading)
        result = CaseResult(self._case, race.counts(sharp.spans(index)), "unproven")
        known = None if sharp.has_rivals[index] else divmod(int(sharp.margin_place[index]), NEVER)
        if not (closest := race.margin(known)):
            return result
        digits, (run, step) = closest
        margin, place = float_if_it_fits(digits), {"run": RUNS[run], "step": step}
        return result._replace(margin=margin, margin_at=place, near=margin < self._settings.near)

    def prove(
        self, answered: CaseResult, fixes: Fixes, witness_unlikely: bool
    ) -> CaseResult | Doubt:
        result = self._with_verdict(answered)
        if result.verdict == "safe":
            return result
        forms = LIKELIEST_WITNESSES if witness_unlikely else tuple(FORMS)
        return Doubt(
            result,
            partial(self._runs, result.expected, forms),
            partial(
                cause_of, self._centres, self._written, result.expected, self._form, self._losses
            ),
            fixes.add(self._case.args, self._centres[0]),
            partial(self._by_balls, result),
        )

    def _exact(self, reading: Reading) -> ExactRace:
        if reading == "written":
            return self._written
        return ExactRace(read_inputs(self._case.args, reading))

    def _narrow(self, centre: int, use_balls: bool) -> None:
        inputs, spans = self._centres[centre], self._spans_by_centre[centre]
        for i, run in enumerate(inputs.runs()):
            if use_balls:
                spans[i] = narrow_by_bands(run, inputs.tol, self._form, spans[i])
            spans[i] = narrow_by_exact_steps(run, inputs.tol, self._form, spans[i])

    def _spans(self) -> list[Span]:
        """Give each run's span around all the centres."""
        by_run = zip(*self._spans_by_centre, strict=True)
        return [(min(a for a, _ in spans), max(b for _, b in spans)) for spans in by_run]

    def _with_verdict(self, result: CaseResult) -> CaseResult:
        spans = self._spans()
        proved = tuple((public_count(least), public_count(most)) for least, most in spans)
        for run, (least, most) in zip(RUNS, spans, strict=True):
            if least < most:
                reason = (
                    f"The error bound does not show on which side of tol the {run} loss lies at "
                    f"step {most - 1}, or that nothing overflows in {self._form.name} by then."
                    if most == NEVER
                    else f"The error bound of the {run} loss at step {most - 1} reaches across tol."
                )
                return result._replace(verdict="unproven", proved=proved, reason=reason)
        return result._replace(verdict="safe", proved=proved, reason=None)

    def _by_balls(self, result: CaseResult) -> CaseResult:
        # In a narrower format the filter's second bound is tighter, unless it has broken down.
        if self._form == FLOAT64 or any(most - least > WIDE for least, most in self._spans()):
            for centre, was_filtered in enumerate(self._was_filtered):
                if was_filtered:  # The others have had their proof in balls.
                    self._narrow(centre, use_balls=True)
        return self._with_verdict(result)

    def _runs(self, expected: Answer, forms: tuple[str, ...]) -> Iterator[dict[str, Answer]]:
        """Yield each form's answers. Only steps and runs that the proof left open are run."""
        row, spans, precision = self._centres[-1].stored_row(), self._spans(), self._form.name
        for form in forms:
            answers: dict[str, Answer] = {}
            for run, (least, most) in enumerate(spans):
                if least == most:
                    continue
                for name, losses in form_losses(form, row, run, precision, most).items():
                    self._losses[name, run] = losses
                    answers.setdefault(name, list(expected))[run] = count_of(losses, row, precision)
            if form == forms[-1] or any(answer != expected for answer in answers.values()):
                answers |= other_reading(
                    lambda reading: self._exact(reading).counts(spans), self._settings.reading
                )
            yield answers
