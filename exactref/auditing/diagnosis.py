"""Why a solution fails: from an exact run of it, in a process that has no say in its verdict."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from exactref.answers import agrees, error_of, is_finite, leaves, rounded, same_shape
from exactref.auditing.jobs import Job
from exactref.auditing.judging import Attempt, Judge, returns_nothing
from exactref.auditing.notebooks import place_in
from exactref.auditing.protocol import Call, Reply, line_number, short_text
from exactref.auditing.solutions import Solution
from exactref.numbers.rounding import FORMATS, Format
from exactref.numbers.text import brief
from exactref.records import Answer, Settings, Tolerance

Diagnosis = Literal["formula", "unstable", "narrow-float"]
MOST_CASES = 24  # Failing cases to run exactly, as far as the time allows.
SLIGHT = 1e-6  # A relative difference that may come of a constant's last digit.
_CAUSES = {
    "overflow": "a value overflows",
    "underflow": "a value underflows",
    "cancellation": "digits cancel",
    "comparison": "rounding can change the comparison",
    "drift": "rounding errors build up, most of all",
}
_FOR_HIDDEN: dict[Diagnosis, str] = {
    "formula": "Wrong formula: a hidden case fails in exact arithmetic too.",
    "unstable": "Unstable: a hidden case passes in exact arithmetic, and fails in floats.",
    "narrow-float": "Narrow float: a hidden case passes in exact arithmetic, and fails by a cast.",
}


class Finding(NamedTuple):
    diagnosis: Diagnosis | None
    sentence: str = ""
    line: int | None = None  # Of the solution's own file.
    form: str | None = None  # That a cast narrows to.


class Inquiry(NamedTuple):
    """The failures of one solution that are worth an exact run."""

    solution: Solution
    judge: Judge
    shown: Sequence[Attempt]
    hidden: Sequence[Attempt]
    # Where the solution has met hidden inputs by now, no text from its process may be shown.
    may_quote: bool

    @classmethod
    def of(
        cls, solution: Solution, judge: Judge, attempts: Sequence[Attempt], hidden: Sequence[bool]
    ) -> "Inquiry":
        def chosen(is_hidden: bool) -> list[Attempt]:
            part = (a for a, its in zip(attempts, hidden, strict=False) if its == is_hidden)
            telling = sorted(filter(_is_worth_an_exact_run, part), key=lambda a: a.plainness)
            # A wrong dtype comes with right values, so one such case shows all there is.
            return [a for a in telling if a.fault != "dtype"][:MOST_CASES] or telling[:1]

        if returns_nothing(attempts):  # That is no matter of formula.
            return cls(solution, judge, [], [], not any(hidden))
        return cls(solution, judge, chosen(False), chosen(True), not any(hidden))

    def job(self, seconds: float) -> Job | None:
        """A visible case gets a process that is sent no hidden one."""
        if self.solution.command or not (self.shown or self.hidden):
            return None
        parts = (self.shown, self.hidden)
        return Job(self.solution, [[self._call(a, seconds) for a in part] for part in parts])

    def finding(self, replies: Sequence[Reply]) -> Finding:
        """Any wrong formula counts first, then a cast, which is the easier to mend."""
        pairs = zip([*self.shown, *self.hidden], replies, strict=False)
        found = [self._read(attempt, reply) for attempt, reply in pairs]
        for index, each in enumerate(found[len(self.shown) :], len(self.shown)):
            sentence = _FOR_HIDDEN[each.diagnosis] if each.diagnosis else ""
            found[index] = Finding(each.diagnosis, sentence, form=each.form)
        order = ["formula", "narrow-float", "unstable", None]
        return min(
            found, key=lambda f: (order.index(f.diagnosis), not f.sentence), default=Finding(None)
        )

    def _call(self, attempt: Attempt, seconds: float) -> Call:
        # Imported here, so that an audit in which all pass does not wait for them.
        from exactref.diagnosing.examiner import Question
        from exactref.reference.arguments import call_of

        exercise, result, settings = self.judge.exercise, attempt.result, self.judge.settings
        signature = exercise.signature._replace(positional_only=())
        question = Question(
            call_of(signature, result.case.args, attempt.call.arrays),
            result.tolerance,
            Settings(settings.precision, settings.reading, budget=exercise.budget),
            attempt.fault,
            seconds,
            self.solution.text,
        )
        return Call(exercise.name, {"question": question})

    def _read(self, attempt: Attempt, reply: Reply) -> Finding:
        """The reply comes from the solution's own process, so it may hold anything."""
        found = reply.value if isinstance(reply.value, dict) else {}
        if reply.failure or "refusal" in found:
            return Finding(None, "" if attempt.reply.failure else self._excuse(reply, found))
        if not (found.keys() >= {"exact", "floats"} and _fails_again(attempt, found)):
            return Finding(None)
        loss, result = found.get("loss"), attempt.result
        tolerance, exact = result.tolerance, rounded(found["exact"], result.tolerance)
        # Without a loss, floats err by under half the tolerance, so the formula took the rest.
        if tolerance and not loss and attempt.fault == "value":
            tolerance = Tolerance(tolerance.rtol / 2, tolerance.atol / 2)
        if not _has_the_numbers(result.expected, exact, tolerance):
            if loss and _is_swamped(result.expected, exact, found["floats"]):
                return Finding(None)
            answer = brief(exact) if self.may_quote else "a wrong answer"
            sentence = f"in exact arithmetic too, it gives {answer} on case {result.id}"
            return Finding("formula", f"Wrong formula: {sentence}, for {brief(result.expected)}.")
        loss = loss or found.get("cast")
        return self._of_loss(attempt, loss, found) if isinstance(loss, dict) else Finding(None)

    def _excuse(self, reply: Reply, found: Mapping[str, Any]) -> str:
        if reply.failure == "timeout":
            return "No exact run: it takes too long. Allow more with --timeout."
        if found.get("over_budget"):
            return "No exact run: it takes too long. Allow more with --budget and --timeout."
        if not self.may_quote:
            return "It cannot be run exactly."
        # What follows the first sentence is advice for the author of a reference.
        why = " ".join(short_text(found.get("refusal", reply.message)).split()).partition(". ")[0]
        return f"No exact run: {why.rstrip('.')}."

    def _of_loss(self, attempt: Attempt, loss: Mapping[str, Any], found: Answer) -> Finding:
        result, cause, form = attempt.result, str(loss.get("cause")), str(loss.get("format"))
        place, line = self._place(loss)
        shape = "" if same_shape(result.expected, found["exact"]) else ", apart from its shape"
        right = f"its exact answer on case {result.id} is right{shape}"
        if cause == "cast" and form in FORMATS:
            sentence = f"Narrow float: {right}, but it holds numbers in {form}{place}"
            return Finding("narrow-float", sentence, line, form)
        if cause not in _CAUSES:
            return Finding(None)
        lost = _digits_lost(found["exact"], found["floats"], FORMATS[self.judge.settings.precision])
        return Finding("unstable", f"Unstable: {right}, but {lost}: {_CAUSES[cause]}{place}", line)

    def _place(self, loss: Mapping[str, Any]) -> tuple[str, int | None]:
        line, file = line_number(loss.get("line")), short_text(loss.get("file", ""))
        if line and file and self.may_quote:
            return f" at line {line} of {file}.", None
        solution = self.solution
        lines = (solution.text.encode() if solution.pickled else solution.source).splitlines()
        if file or not line or line > len(lines):
            return ".", None
        source = short_text(lines[line - 1].decode(errors="replace"))
        place = place_in(solution.cells, line) if solution.cells else f"line {line}"
        return f" at {place}: {source}", None if solution.cells else line


def _is_worth_an_exact_run(attempt: Attempt) -> bool:
    """Floats can make a right formula raise too, as on the root of a variance under zero."""
    if attempt.verdict == "error":
        return attempt.reply.is_from_function
    if attempt.fault in ("shape", "type") and attempt.verdict == "wrong":
        return not _has_the_numbers(attempt.result.expected, attempt.got, attempt.result.tolerance)
    return attempt.verdict == "wrong" and attempt.fault != "container"


def _fails_again(attempt: Attempt, found: Mapping[str, Any]) -> bool:
    """A function that keeps state, or meets other libraries there, may not."""
    if attempt.reply.failure:
        return bool(found["floats"] == f"raises {attempt.reply.exception_name}")
    return agrees(attempt.reply.value, found["floats"], attempt.result.tolerance)


def _has_the_numbers(expected: Answer, got: Answer, tolerance: Tolerance | None) -> bool:
    """Look past what is no matter of formula: 3.0 for 3, a column for a row, NaN as padding."""
    is_alike = same_shape(expected, got)
    wanted, had = ([x for x in leaves(each) if is_alike or x == x] for each in (expected, got))
    return len(wanted) == len(had) and all(
        want == have or agrees(want, have, tolerance)
        for want, have in zip(wanted, had, strict=True)
    )


def _is_swamped(expected: Answer, exact: Answer, floats: Answer) -> bool:
    """What ruins the floats also magnifies the last digit of a constant written out in full.

    So a slight difference beside a larger loss shows no other formula.
    """
    counts = [[x for x in leaves(each) if not isinstance(x, float)] for each in (expected, exact)]
    difference = max(_relative_errors(expected, exact), default=math.inf)
    lost = max(_relative_errors(exact, floats), default=math.inf)
    return counts[0] == counts[1] and difference < min(SLIGHT, lost)


def _digits_lost(exact: Answer, floats: Answer, form: Format) -> str:
    held = round(form.bits * math.log10(2))
    worst = max(_relative_errors(exact, floats), default=math.inf)
    if not any(isinstance(leaf, float) for leaf in leaves(exact)) or not worst:
        return "its floats give another"
    lost = round(math.log10(min(worst, 1) / form.unit))
    return f"its floats lose {'all' if lost >= held else f'about {max(lost, 1)} of'} {held} digits"


def _relative_errors(exact: Answer, floats: Answer) -> Iterator[float]:
    pairs = zip(leaves(exact), leaves(floats), strict=True) if same_shape(exact, floats) else ()
    numbers = [(want, have) for want, have in pairs if isinstance(want, float) and is_finite(want)]
    scale = max((abs(want) for want, _ in numbers), default=0) or math.ulp(0)
    return (error_of(want, have) / (abs(want) or scale) for want, have in numbers)
