"""How many wrong solutions `generate --like` catches, beside examples, random cases and Hypothesis.

Each folder of the set holds a reference with its `valid`, three examples, and right and wrong
solutions (see exercises/README.md). Solutions run in this process, and are compared by code that
shares nothing with exactref. Times are processor time, as a multiple of the race's suite.
"""

import argparse
import json
import math
import runpy
import signal
import statistics
import time
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

import exactref

SIZE = 11
SEARCH = 100  # Valid examples that Hypothesis tries, as it does by default.
TOLERANCE = (1e-8, 1e-8)  # For cases that bring none: what the right solutions were checked to.


class Task:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        names = runpy.run_path(str(folder / "ref.py"))
        self.reference, self.valid = names[self.name], names["valid"]
        file = json.loads((folder / "examples.json").read_text(encoding="utf-8"))
        self.arrays, self.examples = file["arrays"], [case["args"] for case in file["cases"]]
        self.right, self.wrong = (
            {
                k: v
                for k, v in runpy.run_path(str(folder / f"{kind}.py")).items()
                if k[:6] == f"{kind}_"
            }
            for kind in ("right", "wrong")
        )

    def call(self, function, args):
        fresh = json.loads(json.dumps(args))
        fresh |= {
            name: np.array(fresh[name]) for name in self.arrays if fresh.get(name) is not None
        }
        signal.setitimer(signal.ITIMER_VIRTUAL, 1)
        try:
            return function(**fresh)
        except Exception as error:
            return error
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def is_valid(self, args) -> bool:
        answer = self.call(self.valid, args)
        return not isinstance(answer, Exception) and bool(answer)

    def cases_of(self, inputs) -> list:
        answers = [(args, self.call(self.reference, args)) for args in inputs]
        return [(a, want, TOLERANCE) for a, want in answers if not isinstance(want, Exception)]

    def failing(self, solutions: dict, cases: list) -> list[str]:
        return [
            name
            for name, function in solutions.items()
            if not all(matches(want, self.call(function, a), *tol) for a, want, tol in cases)
        ]


def matches(want, got, rtol: float, atol: float) -> bool:
    want, got = (each.tolist() if hasattr(each, "tolist") else each for each in (want, got))
    if isinstance(want, dict):
        same_keys = isinstance(got, dict) and want.keys() == got.keys()
        return same_keys and all(matches(want[key], got[key], rtol, atol) for key in want)
    if isinstance(want, list | tuple):
        same_length = isinstance(got, list | tuple) and len(want) == len(got)
        return same_length and all(
            matches(*pair, rtol, atol) for pair in zip(want, got, strict=True)
        )
    if type(want) is float and type(got) in (int, float):
        both_nan = math.isnan(want) and math.isnan(got)
        return both_nan or got == want or abs(got - want) <= atol + rtol * abs(want)
    return type(want) is type(got) and want == got


def leaves(value) -> list:
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


def random_cases(task: Task, number: int) -> list:
    """Keep an example's shapes, and draw each number from a little beyond the examples' range."""
    rng = Random(number)

    def varied(value, seen):
        if isinstance(value, list):
            return [varied(item, seen) for item in value]
        if isinstance(value, dict):
            return {key: varied(item, seen) for key, item in value.items()}
        numbers = [each for each in seen if type(each) in (int, float)]
        if type(value) is int:
            return rng.randint(int(min(numbers)) - 1, int(max(numbers)) + 1)
        if type(value) is float:
            reach = (max(numbers) - min(numbers) or abs(value)) / 2
            return float(f"{rng.uniform(min(numbers) - reach, max(numbers) + reach):.3g}")
        return rng.choice(seen)

    def drawn():
        example = rng.choice(task.examples)
        return {
            name: varied(value, leaves([e[name] for e in task.examples if name in e]))
            for name, value in example.items()
        }

    valid = filter(task.is_valid, (drawn() for _ in range(20_000)))
    return task.cases_of([args for args, _ in zip(valid, range(SIZE), strict=False)])


def hypothesis_cases(task: Task, number: int) -> list:
    """Collect the valid inputs that Hypothesis tries, in the shapes and types of the examples."""

    def strategy(value, seen):
        if isinstance(value, list):
            return st.tuples(*(strategy(item, seen) for item in value)).map(list)
        if isinstance(value, dict):
            return st.fixed_dictionaries({k: strategy(v, seen) for k, v in value.items()})
        if type(value) not in (int, float):
            return st.booleans() if type(value) is bool else st.sampled_from(seen)
        numbers = [each for each in seen if type(each) in (int, float)]
        most = 3 * max(map(abs, numbers)) or 1
        least = -most if min(numbers) < 0 else 0
        if type(value) is int:
            return st.integers(int(least), int(most))
        return st.floats(least, most).map(lambda x: round(x, 12))

    shapes = [
        st.fixed_dictionaries(
            {
                name: strategy(value, leaves([e[name] for e in task.examples if name in e]))
                for name, value in example.items()
            }
        )
        for example in task.examples
    ]
    tried = []

    @seed(number)
    @settings(
        max_examples=SEARCH,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(shapes))
    def collect(args):
        assume(task.is_valid(args))
        tried.append(args)

    collect()
    return task.cases_of(tried)


def generated_cases(task: Task, number: int, with_valid: bool) -> list:
    reference = task.folder / "ref.py"
    suite = exactref.generate(
        f"{reference}:{task.name}",
        SIZE,
        like=task.folder / "examples.json",
        valid=f"{reference}:valid" if with_valid else None,
        seed=number,
    )
    return [(case.args, case.claimed, (case.tolerance or (0, 0))[:2]) for case in suite.cases]


METHODS = {
    "examples": lambda task, _: task.cases_of(task.examples),
    "random": random_cases,
    "hypothesis": hypothesis_cases,
    "like": lambda task, number: generated_cases(task, number, with_valid=False),
    "like+valid": lambda task, number: generated_cases(task, number, with_valid=True),
}


def timed(function, *args, **options):
    start = time.process_time()
    return function(*args, **options), time.process_time() - start


def expire(*_):
    raise TimeoutError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="default: all of exercises/")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--list", action="store_true", help="name the misses: no longer blind")
    options = parser.parse_args()
    everything = sorted(path.parent for path in Path(__file__).parent.glob("exercises/*/ref.py"))
    tasks = [Task(folder) for folder in options.folders or everything]
    signal.signal(signal.SIGVTALRM, expire)
    warnings.simplefilter("ignore")
    _, built_in = timed(exactref.generate, "race_to_settle", SIZE, seed=0)
    print(f"{len(tasks)} exercises, {options.seeds} seeds; the race's suite takes {built_in:.1f} s")
    for method in options.methods:
        tally, times = Counter(), defaultdict(float)
        for task, number in ((task, n) for task in tasks for n in range(options.seeds)):
            try:
                cases, seconds = timed(METHODS[method], task, number)
            except exactref.ExactrefError as error:
                print(f"  {task.name}: no suite: {error}")
                cases, seconds = [], 0
            times[task.name] += seconds / options.seeds / built_in
            caught, unfair = (task.failing(each, cases) for each in (task.wrong, task.right))
            invalid = [args for args, _, _ in cases if not task.is_valid(args)]
            tally.update(caught=len(caught), wrong=len(task.wrong), cases=len(cases))
            tally.update(unfair=len(unfair), right=len(task.right), invalid=len(invalid))
            if options.list:
                missed = [f.__doc__ for name, f in task.wrong.items() if name not in caught]
                print(f"  {task.name} {seconds:.1f} s: {missed} {unfair or ''} {invalid[:1] or ''}")
        print(
            f"{method:<11} caught {tally['caught']}/{tally['wrong']} "
            f"({tally['caught'] / tally['wrong']:.1%}), right solutions failed "
            f"{tally['unfair']}/{tally['right']}, "
            f"invalid cases {tally['invalid']}/{tally['cases']}, "
            f"time {statistics.median(times.values()):.1f}x median, "
            f"{max(times.values()):.1f}x most"
        )


if __name__ == "__main__":
    main()
