"""The cases of an audit: the author's, or the golden ones with fresh ones."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactref import verdicts
from exactref.auditing.long_cases import long_cases
from exactref.auditing.outcomes import Omission
from exactref.checking import check, check_file, claim_is_wrong
from exactref.errors import ExactrefError, InputError
from exactref.exercise import Exercise
from exactref.generation import fresh_cases, generate, simpler
from exactref.generation.recorded import recorded_valid
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief
from exactref.records import Args, Case, CaseResult, Settings, case_place

FRESH = 24  # Fresh cases beside the golden ones, unless told otherwise.
MOST_EXAMPLES = 50
Listed = Iterable[Mapping[str, Any] | Case]
Cases = str | os.PathLike[str] | Listed


class CaseSet(NamedTuple):
    exercise: Exercise
    results: Sequence[CaseResult]
    settings: Settings
    file: str | None = None
    header: Mapping[str, Any] = {}

    @property
    def examples(self) -> list[Args]:
        """Inputs that show what is valid, for new ones to keep to."""
        return [result.case.args for result in self.checked().results[:MOST_EXAMPLES]]

    def fresh(self, count: int, seed: int) -> list[CaseResult]:
        valid, precision = recorded_valid(self.exercise, self.header), self.settings.precision
        return fresh_cases(self.exercise, count, seed, precision, self.examples, valid)

    def simpler(self, args: Args) -> Iterator[Args]:
        """Propose nothing where it cannot be known what is valid."""
        with suppress(InputError):
            valid = recorded_valid(self.exercise, self.header)
            yield from simpler(self.exercise, args, self.examples, valid)

    def with_fresh(self, count: int, seed: int) -> "CaseSet":
        return self.extended(self._as_read(self.fresh(count, seed)), "fresh") if count else self

    def with_long_cases(self) -> "CaseSet":
        """A built-in exercise has its own."""
        if self.exercise.hooks:
            return self
        added = list(long_cases(self.exercise, self.results, self.settings.precision))
        return self._replace(results=[*self.results, *self._as_read(added)])

    def _as_read(self, results: Sequence[CaseResult]) -> Sequence[CaseResult]:
        """Generated cases are judged as written."""
        if self.settings.reading == "written":
            return results
        return verdicts.assess(self.exercise, [each.case for each in results], self.settings)

    def extended(self, results: Sequence[CaseResult], label: str) -> "CaseSet":
        """Add cases under ids that none of ours has."""
        taken = {result.id for result in self.results}
        ids = (f"{label}-{n}" for n in range(1, len(taken) + len(results) + 1))
        free = (name for name in ids if name not in taken)
        added = [result._replace(case=result.case._replace(id=next(free))) for result in results]
        return self._replace(results=[*self.results, *added])

    def only(self, ids: Sequence[str]) -> "CaseSet":
        """Keep the cases with these ids, or all if none is given."""
        if not ids:
            return self
        for name in set(ids) - {result.id for result in self.results}:
            raise InputError(f"no case has the id {brief(name)}. Give an id from the report.")
        return self._replace(results=[result for result in self.results if result.id in ids])

    def checked(self) -> "CaseSet":
        """Keep the cases that have an exact answer."""
        if results := [result for result in self.results if result.verdict != "unchecked"]:
            return self._replace(results=results)
        first = self.results[0]
        raise ExactrefError(
            f"no case has an exact answer. {case_place(first.case)}: {first.reason}"
        )

    def unchecked(self, learner: bool) -> Iterator[Omission]:
        left = (result for result in self.results if result.verdict == "unchecked")
        for number, result in enumerate(left, 1):
            if learner and not result.case.is_visible:  # The reason may quote the input.
                yield Omission(f"unchecked-{number}", "`exactref check` tells the author why")
            else:
                yield Omission(result.id, str(result.reason))

    def wrong_claims(self) -> Iterator[str]:
        for result in filter(claim_is_wrong, self.checked().results):
            yield (
                f"{case_place(result.case)} claims {brief(result.claimed)}, but solutions were "
                f"judged against the exact answer, {brief(result.expected)}."
            )


def file_set(
    path: str | os.PathLike[str],
    exercise: Exercise | None,
    precision: Precision | None,
    reading: Reading,
) -> CaseSet:
    checked = check_file(path, exercise, precision=precision, reading=reading)
    header = checked.file.header
    return CaseSet(checked.exercise, checked.results, checked.settings, os.fspath(path), header)


def listed_set(
    cases: Listed, exercise: Exercise, precision: Precision | None, reading: Reading
) -> CaseSet:
    precision = precision or "float64"
    results = check(exercise, cases, precision=precision, reading=reading)
    if not results:
        raise InputError("there are no cases, so nothing can pass. Add one.")
    exercise = verdicts.settled(exercise, [result.case for result in results])
    return CaseSet(exercise, results, Settings(precision, reading))


def golden_set(exercise: Exercise, precision: Precision | None, reading: Reading) -> CaseSet:
    if exercise.hooks and precision in (None, "float64"):
        return file_set(exercise.hooks.golden_file, exercise, precision, reading)._replace(
            file=None
        )
    suite = generate(exercise, seed=0, precision=precision or "float64", with_tags=["all"])
    return listed_set(suite.cases, suite.exercise, precision, reading)
