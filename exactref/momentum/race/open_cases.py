"""A race that the filter left open: slower proofs, and the means to find a witness."""

from collections.abc import Iterator
from functools import partial

from exactref.momentum.forms import FORMS
from exactref.momentum.intervals import Floats
from exactref.momentum.race.ball_proof import Span, narrow_by_exact_steps, span_by_bands
from exactref.momentum.race.counting import NEVER, public_count, settle
from exactref.momentum.race.exact_race import ExactRace
from exactref.momentum.race.filter import Filtered, filter_races
from exactref.momentum.race.floats import count_of, form_losses
from exactref.momentum.race.fragility import cause_of, promising_changes
from exactref.momentum.race.inputs import RUNS, Inputs, filter_row, read_inputs, stored_row
from exactref.momentum.readings import centres, other_reading
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FLOAT64, FORMATS, Format, to_fmpq
from exactref.records import Answer, CaseResult, Doubt, Settings

FEW_STEPS = 8  # So many open steps are settled in balls more quickly than filtered again.
WIDE = 200  # Steps in a span.
LIKELIEST_WITNESSES = ("heavy ball", "two-step")  # The usual form, and the one that rounds most.


class _Proof:
    """The span of each run's count, around one reading of the inputs."""

    def __init__(self, inputs: Inputs, form: Format, found: Filtered, index: int) -> None:
        self._runs, self._tol, self._form = inputs.runs(), to_fmpq(inputs.tol), form
        self.spans: list[Span] = list(
            zip(found.least[index].tolist(), found.most[index].tolist(), strict=True)
        )
        self._has_used_balls = False
        self.narrow(use_balls=not found.usable[index])

    def narrow(self, use_balls: bool) -> None:
        if self._has_used_balls:
            return
        self._has_used_balls = use_balls
        for i, run in enumerate(self._runs):
            least, most = self.spans[i]
            if use_balls and least < most:
                first, last = span_by_bands(run, self._tol, self._form)
                least, most = max(least, first), min(most, last)
            self.spans[i] = narrow_by_exact_steps(run, self._tol, self._form, (least, most))


class OpenRace:
    def __init__(self, exact: CaseResult, settings: Settings, found: Filtered, index: int) -> None:
        self._exact, self._settings, self._form = exact, settings, FORMATS[settings.precision]
        self._centres = centres(read_inputs, exact.case.args)
        form = self._form
        if len(self._centres) > 1:
            found, index = filter_races(list(map(filter_row, self._centres)), form), 0
        self._proofs = [_Proof(each, form, found, i) for i, each in enumerate(self._centres, index)]
        self._losses: dict[tuple[str, int], Floats] = {}  # By variant and run.

    def prove(self, witness_unlikely: bool) -> CaseResult | Doubt:
        result = self._result()
        if result.verdict == "safe":
            return result
        return Doubt(
            result,
            partial(self._runs, LIKELIEST_WITNESSES if witness_unlikely else tuple(FORMS)),
            partial(cause_of, self._centres, result.expected, self._form, self._losses),
            partial(promising_changes, result.case.args, self._centres[0], self._form),
            self._by_balls,
        )

    def _spans(self) -> list[Span]:
        by_run = zip(*(proof.spans for proof in self._proofs), strict=True)
        return [
            (min(span[0] for span in spans), max(span[1] for span in spans)) for spans in by_run
        ]

    def _result(self) -> CaseResult:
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
                return self._exact._replace(verdict="unproven", proved=proved, reason=reason)
        return self._exact._replace(verdict="safe", proved=proved)

    def _by_balls(self) -> CaseResult:
        # In a narrower format the filter's second bound is tighter, unless it has broken down.
        if self._form == FLOAT64 or any(most - least > WIDE for least, most in self._spans()):
            for proof in self._proofs:
                proof.narrow(use_balls=True)
        return self._result()

    def _runs(self, forms: tuple[str, ...]) -> Iterator[dict[str, Answer]]:
        """Yield each form's answers. Only steps and runs that the proof left open are run."""
        row, spans, precision = stored_row(self._centres[-1]), self._spans(), self._form.name
        for form in forms:
            answers: dict[str, Answer] = {}
            for run, (least, most) in enumerate(spans):
                if least == most:
                    continue
                for name, losses in form_losses(form, row, run, precision, most).items():
                    self._losses[name, run] = losses
                    answer = answers.setdefault(name, list(self._exact.expected))
                    answer[run] = count_of(losses, row, precision)
            is_last = form == forms[-1] or any(a != self._exact.expected for a in answers.values())
            if is_last:
                answers |= other_reading(self._exact_counts, self._settings.reading)
            yield answers

    def _exact_counts(self, reading: Reading) -> Answer:
        inputs, spans = read_inputs(self._exact.case.args, reading), self._spans()
        if sum(most - least for least, most in spans) > FEW_STEPS:
            return ExactRace(inputs).counts()
        return [
            public_count(settle(run, to_fmpq(inputs.tol), least, list(range(least, most))))
            for run, (least, most) in zip(inputs.runs(), spans, strict=True)
        ]
