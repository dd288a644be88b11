"""Telling which exercise each solution is for."""

from collections import Counter
from collections.abc import Sequence

from exactref.auditing.solutions import NoSolutionError, Solution
from exactref.exercise import Exercise
from exactref.lookup import BUILT_IN


def with_exercises(
    solutions: Sequence[Solution], chosen: Exercise | None
) -> list[tuple[Solution, Exercise]]:
    """Pair each solution with every exercise whose function it has, else the commonest one."""
    exercises = list(BUILT_IN.values())
    if chosen:
        return [(solution, chosen) for solution in solutions]
    matches = [
        [task for task in exercises if solution.defines(task.name)]
        or [task for task in exercises if solution.attempts(task.name)]
        or [task for task in exercises if solution.mentions(task.name)]
        for solution in solutions
    ]
    commonest = [task for task, _ in Counter(t for tasks in matches for t in tasks).most_common(1)]
    if not commonest:
        raise NoSolutionError(
            f"{solutions[0].name}: found no function named {' or '.join(BUILT_IN)}."
            " Rename it, or give --exercise."
        )
    pairs = zip(solutions, matches, strict=True)
    return [(solution, task) for solution, tasks in pairs for task in tasks or commonest]
