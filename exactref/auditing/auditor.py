"""`audit`: match solutions with exercises and cases, run them, and gather the outcomes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from pathlib import Path
from shlex import quote
from typing import Any, cast

from exactref.auditing.callables import check_version
from exactref.auditing.case_sets import (
    FRESH,
    Cases,
    CaseSet,
    Listed,
    file_set,
    golden_set,
    listed_set,
)
from exactref.auditing.diagnosis import Finding, Inquiry
from exactref.auditing.folders import sort_contents
from exactref.auditing.grading import Graded, Grader
from exactref.auditing.jobs import Job, Runner
from exactref.auditing.judging import FAILING, Judge
from exactref.auditing.matching import with_exercises
from exactref.auditing.outcomes import Audit, SolutionOutcome
from exactref.auditing.processes import Limits
from exactref.auditing.replaying import replay
from exactref.auditing.shadows import with_shadows
from exactref.auditing.solutions import (
    Given,
    Solution,
    find_program,
    find_solutions,
    is_python,
)
from exactref.auditing.withholding import Withholder, reference_file, without_links
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.limits import MAX_CASES
from exactref.lookup import BUILT_IN, ExerciseSpec, find_exercise
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief
from exactref.progress import Progress, quiet
from exactref.records import Answer, Args, Settings

DEFAULT = Limits()
SHRINK = 5
EXACT_PATIENCE = 3  # Times the timeout, for one exact run and the search for its cause.


def audit(
    solutions: Given | Iterable[Given] = (),
    cases: Cases | CaseSet | None = None,
    *,
    exercise: ExerciseSpec | None = None,
    arrays: Sequence[str] | None = None,
    budget: int = 1,
    command: str | Sequence[str] | None = None,
    python: str | os.PathLike[str] | None = None,
    precision: Precision | None = None,
    reading: Reading = "written",
    only: Sequence[str] = (),
    fresh: int | None = None,
    seed: int = 0,
    timeout: float = DEFAULT.timeout,
    memory: int = DEFAULT.memory,
    shrink: int = SHRINK,
    verdicts_only: bool = False,
    ignore: Sequence[str] = (),
    learner: bool = False,
    one_learner: bool = False,
    allow_read: Sequence[str | os.PathLike[str]] = (),
    unconfined: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress = quiet,
) -> Audit:
    """Judge files, folders or functions against exact answers, each in a child process.

    Without `cases` (a file, or a list as `check` takes), use the exercise's golden cases and
    `fresh` ones drawn from `seed`. `only` keeps the cases with these ids. `reading` is as in
    `check`. A failing solution is also run exactly, for its `diagnosis`, and the first `shrink`
    get a small example; `verdicts_only` saves that time. `ignore` has patterns for what a folder
    holds beside solutions. With `learner`, the result holds nothing of a hidden case but its
    verdict, and solutions read only their own files, installed software and `allow_read`, unless
    `unconfined`. `one_learner` says that all the files are one person's, and keeps the best. An
    `executor` runs the solutions, and needs no shared disk.
    """
    _check_numbers(timeout=timeout, memory=memory, jobs=jobs, fresh=fresh, shrink=shrink)
    single = isinstance(solutions, str) or not isinstance(solutions, Iterable)
    given: list[Any] = [solutions] if single else list(solutions)  # type: ignore[arg-type]
    confined = learner and not unconfined
    found = find_solutions(given, command, confined)
    chosen = None if exercise is None else find_exercise(exercise, arrays, budget)
    if isinstance(cases, str | os.PathLike):
        cases = file_set(cases, chosen, precision, reading)
    chosen, file = (cases.exercise, cases.file) if isinstance(cases, CaseSet) else (chosen, None)

    functions = [chosen.name] if chosen else list(BUILT_IN)
    named = [Path(entry) for entry in given if not callable(entry)]
    if cases is None:
        _check_slips(only, [] if command else named)
    own = [p for p in (file and Path(file).resolve(), chosen and reference_file(chosen)) if p]
    contents = sort_contents(
        without_links(found) if confined else found, named, functions, own, ignore
    )
    rules, copies = None, None
    if confined:
        withholder = Withholder(own, contents.solutions, functions, one_learner)
        rules, copies = withholder.rules(named, allow_read), withholder.files
        contents = withholder.without_unclear(contents, allow_read)
    entries = with_exercises(with_shadows(contents.solutions, functions), chosen)
    tasks = dict.fromkeys(task for _, task in entries)
    if cases is not None and len(tasks) > 1:
        raise InputError("the solutions are for several exercises. Choose one with --exercise.")

    def set_for(task: Exercise) -> CaseSet:
        if isinstance(cases, CaseSet):
            return cases.with_fresh(fresh or 0, seed)
        if cases is not None:
            listed = listed_set(cast(Listed, cases), task, precision, reading)
            return listed.with_fresh(fresh or 0, seed)
        golden = golden_set(task, precision, reading)
        return golden if fresh == 0 else golden.with_fresh(fresh or FRESH, seed).with_long_cases()

    case_sets = {task: set_for(task).only(only) for task in tasks}
    python = None if python is None else os.fspath(python)
    options = {
        "exercise": exercise,
        "arrays": arrays,
        "budget": budget,
        "cases": file,
        "command": command,
        "python": python,
        "reading": reading,
        "fresh": fresh,
        "seed": seed,
        "timeout": timeout,
        "memory": memory,
    }
    defaults = audit.__kwdefaults__ or {}
    again = partial(replay, {k: value for k, value in options.items() if value != defaults.get(k)})
    if python is not None and not executor:  # An executor's need not exist on this machine.
        python = find_program(python)
        if any(solution.pickled for solution in found):
            check_version(python)

    exact_limits = Limits(EXACT_PATIENCE * timeout, max(memory, DEFAULT.memory))
    with (
        Runner(Limits(timeout, memory), python, executor, jobs, rules, copies) as runner,
        Runner(exact_limits, None, executor, jobs, rules, copies, exactly=True) as exact_runner,
    ):
        graders = {t: Grader(case_sets[t].checked(), runner, again, learner) for t in tasks}
        work = [(solution, graders[task]) for solution, task in entries]
        failing: dict[int, Graded] = {}
        outcomes: dict[int, SolutionOutcome] = {}
        for index, each in _grade(work, runner):
            if each.outcome.verdict in FAILING and not verdicts_only:
                failing[index] = each
            else:
                outcomes[index] = each.outcome
                progress(len(outcomes), len(work))
        for index, outcome in _explain(failing, exact_runner, timeout, shrink):
            outcomes[index] = outcome
            progress(len(outcomes), len(work))
    warnings = [] if learner else [w for each in case_sets.values() for w in each.wrong_claims()]
    unchecked = [case for each in case_sets.values() for case in each.unchecked(learner)]
    result = Audit(
        [outcomes[n] for n in range(len(work))],
        warnings,
        contents.unread,
        contents.set_aside,
        unchecked,
    )
    return result.as_one_submission() if one_learner else result


def solution_answers(
    runner: Runner, path: Given, exercise: Exercise, inputs: Sequence[Args]
) -> list[Answer]:
    """Run one solution in a child. Where a call fails, its answer is an exception."""
    [solution] = find_solutions([path], None)
    if solution.unreadable:
        raise InputError(f"{solution.name}: {solution.unreadable}.")
    judge = Judge(exercise, Settings())
    replies = runner.submit(Job(solution, [[judge.calls(args)[0] for args in inputs]])).result()
    if replies and replies[0].loading:
        raise InputError(f"{solution.name} does not load: {brief(replies[0].message)}.")
    kinds = {"error": RuntimeError, "timeout": TimeoutError}
    return [
        kinds[reply.failure](reply.message) if reply.failure else reply.value for reply in replies
    ]


def _grade(work: Sequence[tuple[Solution, Grader]], runner: Runner) -> Iterator[tuple[int, Graded]]:
    futures = {runner.submit(grader.job(solution)): n for n, (solution, grader) in enumerate(work)}
    for future in as_completed(futures):
        solution, grader = work[index := futures.pop(future)]
        yield index, grader.graded(solution, future.result())


def _explain(
    failing: dict[int, Graded], exact_runner: Runner, seconds: float, shrink: int
) -> Iterator[tuple[int, SolutionOutcome]]:
    """Say why solutions fail. All verdicts are settled."""

    def diagnose(inquiry: Inquiry) -> Finding:
        job = inquiry.job(seconds)
        return inquiry.finding(exact_runner.submit(job).result() if job else [])

    jobs = {index: failing[index].inquiry.job(seconds) for index in sorted(failing)}
    exact_runs = {index: exact_runner.submit(job) for index, job in jobs.items() if job}
    for place, index in enumerate(jobs):
        replies = exact_runs.pop(index).result() if index in exact_runs else []
        each = failing.pop(index)
        finding = each.inquiry.finding(replies)
        yield index, each.grader.explained(each, finding, diagnose, deep=place < shrink)


def _check_slips(ids: Sequence[str], solutions: Sequence[Path]) -> None:
    """Look for a case file in the wrong place."""
    for name in filter(os.path.isfile, ids):
        raise InputError(f"--case takes an id, and {name} is a file. Give --cases {quote(name)}.")
    for path in solutions:
        if path.suffix.lower() in (".json", ".jsonl", ".csv", ".tsv") and not is_python(path):
            raise InputError(f"{path} is no solution. For cases, give --cases {quote(str(path))}.")


def _check_numbers(**numbers: float | None) -> None:
    if (fresh := numbers["fresh"]) and fresh > MAX_CASES:
        raise InputError(f"fresh is {brief(fresh)}, but must be at most {MAX_CASES:,}.")
    for name, value in numbers.items():
        may_be_zero = name in ("fresh", "shrink")
        if value is not None and not (value >= 0 if may_be_zero else value > 0):
            rule = "0 or more" if may_be_zero else "more than 0"
            raise InputError(f"{name} is {brief(value)}, but must be {rule}.")
