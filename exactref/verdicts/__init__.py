"""Exact answers and verdicts, by a built-in exercise's hooks or else by the general path."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from exactref.exercise import Exercise, Hooks
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FORMATS, Precision
from exactref.records import Answer, Args, Case, CaseResult, LossyLine, Settings
from exactref.verdicts.judge import judge

if TYPE_CHECKING:
    from exactref.verdicts.general import GeneralProver


def settled(exercise: Exercise, cases: Sequence[Case]) -> Exercise:
    """Decide, once for all the cases, which parameters take text and which take arrays."""
    if exercise.hooks:
        return exercise
    from exactref.verdicts.argument_kinds import array_parameters, text_parameters

    if (texts := text_parameters(exercise, cases)) != tuple(exercise.texts):
        exercise = replace(exercise, texts=texts)
    if exercise.arrays is None:
        exercise = replace(exercise, arrays=array_parameters(exercise, cases))
    return exercise


def assess(exercise: Exercise, cases: Sequence[Case], settings: Settings) -> list[CaseResult]:
    """Give each case its exact answer and verdict. The caller has checked parameter names."""
    results = judge(_prover(settled(exercise, cases)).prove, cases, settings)
    if exercise.hooks:
        return results
    from exactref.verdicts.whole_numbers import by_other_cases

    return by_other_cases(results, FORMATS[settings.precision])


def exact_answer(exercise: Exercise, args: Args, reading: Reading = "written") -> Answer:
    """Run in exact numbers, with no float filter in the way."""
    return _prover(settled(exercise, [Case("", args)])).exact_answer(args, reading)


def float_answers(exercise: Exercise, args: Args, precision: Precision) -> dict[str, Answer]:
    """Run every named float variant of the reference."""
    return _prover(settled(exercise, [Case("", args)])).float_answers(args, precision)


def evidence(exercise: Exercise, result: CaseResult, got: Answer) -> list[str]:
    """Say, in exact numbers, why the answer is `result.expected` and not `got`."""
    return _prover(settled(exercise, [result.case])).evidence(result, got)


def lossy_lines(exercise: Exercise, case: Case, settings: Settings) -> list[LossyLine]:
    """List the lines of a user's function that lose the most digits, the worst first."""
    prover = _prover(settled(exercise, [case]))
    return [] if isinstance(prover, Hooks) else prover.lossy_lines(case.args, settings)


def _prover(exercise: Exercise) -> "Hooks | GeneralProver":
    if exercise.hooks:
        return exercise.hooks
    # Imported here, so that a run of a built-in exercise does not wait for it.
    from exactref.verdicts.general import GeneralProver

    return GeneralProver(exercise)
