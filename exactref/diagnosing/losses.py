"""Where a function's floats part from its exact run, shown by runs that round only some steps."""

import math
from collections.abc import Callable
from enum import StrEnum, auto
from functools import cached_property, partial
from typing import NamedTuple

from exactref.accuracy import leaf_errors
from exactref.answers import leaves_of_each, rounded, same_shape
from exactref.arithmetic import operations as ops
from exactref.arithmetic.float_runs import FloatRun, Variant
from exactref.arithmetic.kinds import format_of
from exactref.arithmetic.operations import Operation, Value
from exactref.arithmetic.real import Real
from exactref.arithmetic.stops import NotExact, Site, Stop
from exactref.errors import ExactrefError
from exactref.numbers.rounding import FLOAT64, Format, working_precision
from exactref.records import Answer, Case, CaseResult, Settings, Tolerance
from exactref.reference.arguments import Call
from exactref.reference.guard import clock
from exactref.reference.program import Program
from exactref.verdicts.answer_bounds import is_explained, proved_errors
from exactref.verdicts.blame import lossy_lines
from exactref.verdicts.exact_runs import ExactRun, run_on
from exactref.verdicts.proofs import Proof
from exactref.verdicts.witnesses import FloatRuns

MOST_SITES = 4  # Lines with values out of range that are tried.
MUCH_NEARER = 100  # A cast explains an error that shrinks so many times without it.
RUN_SECONDS = 10

# Gives the format that rounds a step, from its line, value and own format. None keeps it exact.
Rounder = Callable[[Site, Value, Format], Format | None]


class Cause(StrEnum):
    CAST = auto()
    OVERFLOW = auto()
    UNDERFLOW = auto()
    CANCELLATION = auto()
    COMPARISON = auto()
    DRIFT = auto()


class Loss(NamedTuple):
    cause: Cause
    site: Site
    form: str = ""  # The format that a cast narrows to.


class PartlyRounded(FloatRun):
    def __init__(self, rounder: Rounder, budget: int) -> None:
        super().__init__(Variant("as written"), FLOAT64, (), budget)
        self._rounder = rounder

    def _float_value(
        self, operation: Operation, operands: tuple[Real, ...], value: Value, form: Format
    ) -> Value:
        chosen = self._rounder(self.site, value, form)
        return super()._float_value(operation, operands, value, chosen) if chosen else value


class BothRuns:
    """One call of a function, made exactly and on floats. `precision` is what it may use."""

    def __init__(
        self,
        program: Program,
        call: Call,
        exact: ExactRun,
        floats: Answer,
        tolerance: Tolerance | None,
        precision: Format,
    ) -> None:
        self._program, self._call, self._exact, self._floats = program, call, exact, floats
        self._tolerance, self._precision = tolerance or Tolerance(0, 0), precision

    @property
    def differs(self) -> bool:
        """Tell whether floats use over half the tolerance. If not, they cannot fail it alone."""
        return self._miss(self._floats) > 0.5

    def cast(self) -> Loss | None:
        """Find where numbers first enter the narrowest format, if that is under the precision."""
        forms = ((format_of(x.kind, FLOAT64), x.site) for x in self._exact.run.tape)
        form, site = min(forms, key=lambda pair: pair[0].bits, default=(FLOAT64, ("", 0)))
        return Loss(Cause.CAST, site, form.name) if form.bits < self._precision.bits else None

    def loss(self) -> Loss:
        """Give the cause of a difference, or refuse if rounding does not explain it."""
        # Python raises where a rounded run goes on with an infinity.
        raised = self._floats == "raises OverflowError" and self._sites(_overflows)
        if not (raised or self._is_explained):
            raise NotExact("its floats part from its exact run by more than rounding explains.")
        if cast := self.cast():
            widened = self._miss(self._run(self._widened))
            if widened <= 1 or widened * MUCH_NEARER < self._miss(self._floats):
                return cast
        if raised:
            return Loss(Cause.OVERFLOW, raised[0])
        for cause, test in ((Cause.OVERFLOW, _overflows), (Cause.UNDERFLOW, _underflows)):
            for site in self._sites(test):
                if self._miss(self._run(partial(_only_at, site, test))) > 0.5:
                    return Loss(cause, site)
        return self._by_sensitivity()

    def _by_sensitivity(self) -> Loss:
        lines, obstacle = lossy_lines(self._proof), self._proof.obstacle
        # A line must cancel a good part of the digits that the tolerance has to spare.
        spare = math.log10(max(self._tolerance.rtol / self._precision.unit, 1))
        if lines and lines[0].digits >= max(2, spare / 2) and self._proof.results:
            return Loss(Cause.CANCELLATION, (lines[0].file, lines[0].line))
        if obstacle and obstacle.comparison:
            return Loss(Cause.COMPARISON, obstacle.comparison.site)
        worst = max(lines, key=lambda line: line.share, default=None)
        return Loss(Cause.DRIFT, (worst.file, worst.line) if worst else ("", 0))

    @cached_property
    def _proof(self) -> Proof:
        return Proof(self._exact)

    @cached_property
    def _is_explained(self) -> bool:
        answer, proof = self._exact.answer, self._proof
        tolerance = Tolerance(self._tolerance.rtol / 2, self._tolerance.atol / 2)
        proved = None if proof.obstacle else proved_errors(self._exact, proof, answer, tolerance)
        result = CaseResult(Case("", {}), answer, "unproven", proved=proved, tolerance=tolerance)
        runs = FloatRuns(self._program, self._call, proof, Settings())
        runs.plain = self._floats
        return is_explained(runs, result, answer)

    def _sites(self, test: Callable[[Value, Format], bool]) -> list[Site]:
        entries = (x for x in self._exact.run.tape if test(x.value, format_of(x.kind, FLOAT64)))
        return list(dict.fromkeys(x.site for x in entries))[:MOST_SITES]

    def _widened(self, site: Site, value: Value, form: Format) -> Format:
        return max(form, self._precision, key=lambda each: each.bits)

    def _run(self, rounder: Rounder) -> Answer:
        try:
            with working_precision(self._exact.bits), clock(RUN_SECONDS):
                run = PartlyRounded(rounder, 20 * len(self._exact.run.tape) + 50_000)
                return run_on(self._program, self._call, run).answer
        except (ExactrefError, Stop) as error:
            return error

    def _miss(self, got: Answer) -> float:
        """Give the largest error against the exact run, as a share of the tolerance."""
        wanted, got = (rounded(answer, self._tolerance) for answer in (self._exact.answer, got))
        if not same_shape(wanted, got) or any(
            want != have and not isinstance(want, float)
            for want, have in leaves_of_each(wanted, got)
        ):
            return math.inf
        return max((x.share(self._tolerance) for x in leaf_errors(wanted, got, FLOAT64)), default=0)


def _only_at(
    chosen: Site, test: Callable[[Value, Format], bool], site: Site, value: Value, form: Format
) -> Format | None:
    return form if site == chosen and test(value, form) else None


def _overflows(value: Value, form: Format) -> bool:
    return math.isinf(form.round(ops.approximate(value)))


def _underflows(value: Value, form: Format) -> bool:
    return abs(ops.approximate(value)) < form.least_normal and bool(value > 0 or value < 0)
