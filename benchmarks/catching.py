"""How many wrong solutions a generated suite catches, beside random cases and Hypothesis.

The solutions are model-written, by models that saw only the exercises' definitions. Each wrong
one is a right one with a small edit. `development` was read while the catalogue was written;
`held_out` was not. Every method gives a list of fair cases, and `audit` judges them all alike.

A wrong solution counts as one that only extreme input can show if it passes every plain case that
can be found: each writer's own inputs, Hypothesis's, wide random draws and large generated suites.
"""

import argparse
import json
import shutil
import tempfile
import time
import tomllib
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import exactref
from benchmarks.plain_inputs import is_plain, widely_drawn
from exactref.generation import fair_results, fresh_cases
from exactref.lookup import BUILT_IN

SOLUTIONS = Path(__file__).with_name("solutions")
SEARCH = 300  # Examples that Hypothesis tries; its own default is 100.
WIDE_DRAWS = 600


def books(group: str, exercise: str) -> list[dict]:
    paths = sorted((SOLUTIONS / group).glob(f"{exercise}*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


def write_solutions(group: str, exercise: str, folder: Path) -> None:
    """Write right_NAME.py and wrong_NAME.py for each solution of the group."""
    for number, book in enumerate(books(group, exercise)):
        for name, entry in book["right"].items():
            (folder / f"right_{name}_{number}.py").write_text(entry["source"], encoding="utf-8")
        for name, entry in book["wrong"].items():
            source = book["right"][entry["base"]]["source"]
            for old, new in entry["edits"]:
                source = source.replace(old, new)
            (folder / f"wrong_{name}_{number}.py").write_text(source, encoding="utf-8")


def failing(folder: Path, exercise: str, cases: list) -> dict[str, bool]:
    audited = exactref.audit(folder, cases, exercise=exercise, verdicts_only=True)
    return {Path(each.path).stem: each.verdict != "pass" for each in audited.solutions}


def searched(exercise: str, number: int) -> list:
    """Collect what Hypothesis tries with the strategies that a tester would write."""
    shared = {"lr": st.floats(1e-4, 2), "beta": st.floats(0, 1, exclude_max=True)}
    entry, positive = st.floats(-10, 10), st.floats(0.01, 10)
    if exercise == "race_to_settle":
        bowl = st.builds(
            lambda p, r, tilt: [[p, (q := tilt * (p * r) ** 0.5)], [q, r]],
            positive,
            positive,
            st.floats(-0.99, 0.99),
        )
        start = st.lists(entry, min_size=2, max_size=2)
        inputs = st.fixed_dictionaries(
            {"M": bowl, "start": start, "tol": st.floats(1e-12, 1), **shared}
        )
    else:
        inputs = st.integers(0, 6).flatmap(
            lambda size: st.fixed_dictionaries(
                dict.fromkeys(["curvature", "w0"], st.lists(entry, min_size=size, max_size=size))
                | {"steps": st.integers(0, 200), **shared}
            )
        )
    found = []

    @seed(number)
    @settings(
        max_examples=SEARCH,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(inputs)
    def collect(args):
        found.append(args)

    collect()
    return fair_cases(exercise, found)


def fair_cases(exercise: str, inputs: list[dict]) -> list:
    fair = fair_results(BUILT_IN[exercise], inputs)
    return [result.case._replace(id=str(i)) for i, result in enumerate(fair)]


def drawn(exercise: str, count: int, number: int) -> list:
    return [result.case for result in fresh_cases(BUILT_IN[exercise], count, number)]


def generated(exercise: str, n: int | None, number: int, *with_tags: str) -> list:
    return list(exactref.generate(exercise, n, seed=number, with_tags=with_tags).cases)


def only_extreme(group: str, exercise: str, folder: Path) -> set[str]:
    """Name the wrong solutions that no plain case fails."""
    rng, wrong = Random(0), [e for book in books(group, exercise) for e in book["wrong"].values()]
    inputs = [json.loads(entry["shown_by"]) for entry in wrong]
    inputs += [case.args for case in searched(exercise, 0)]
    inputs += [widely_drawn(exercise, rng) for _ in range(WIDE_DRAWS)]
    inputs += [case.args for number in (100, 101) for case in generated(exercise, 60, number)]
    plain = [args for args in inputs if is_plain(args)]
    with tempfile.TemporaryDirectory() as left:
        for path in folder.glob("wrong_*.py"):
            shutil.copy(path, left)
        # A small suite goes first, so that few solutions have to run on all the cases.
        for cases in (generated(exercise, 11, 100), fair_cases(exercise, plain)):
            for name, fails in failing(Path(left), exercise, cases).items():
                if fails:
                    Path(left, f"{name}.py").unlink()
        return {path.stem for path in Path(left).glob("*.py")}


METHODS = {
    "generate -n 11": lambda name, number: generated(name, 11, number),
    "generate -n 11 --with all": lambda name, number: generated(name, 11, number, "all"),
    "generate": lambda name, number: generated(name, None, number),
    "11 random": lambda name, number: drawn(name, 11, number),
    "1,000 random": lambda name, number: drawn(name, 1000, number),
    f"Hypothesis, {SEARCH} examples": searched,
}


def score(fails: dict[str, bool], extreme: set[str], name_misses: bool) -> str:
    wrong = {name for name in fails if name.startswith("wrong_")}
    caught = {name for name in wrong if fails[name]}
    unfair = {name for name in fails if fails[name]} - wrong
    names = "".join(f" {name}" for name in sorted(wrong - caught - extreme | unfair))
    return (
        f"caught {len(caught)} of {len(wrong)},"
        f" and {len(caught - extreme)} of the {len(wrong - extreme)} that plain input shows;"
        f" failed {len(unfair)} of {len(fails) - len(wrong)} right ones{names * name_misses}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", default="held_out", choices=["held_out", "development"])
    parser.add_argument("--seeds", type=int, default=5, help="The large methods get one.")
    parser.add_argument("--methods", type=int, default=len(METHODS), help="Only the first few.")
    parser.add_argument("--name-misses", action="store_true")
    options = parser.parse_args()
    for exercise in BUILT_IN:
        with tempfile.TemporaryDirectory() as folder:
            write_solutions(options.group, exercise, Path(folder))
            extreme = only_extreme(options.group, exercise, Path(folder))
            for method, build in list(METHODS.items())[: options.methods]:
                for number in range(options.seeds):
                    started = time.process_time()
                    cases = build(exercise, number)
                    seconds = time.process_time() - started
                    fails = failing(Path(folder), exercise, cases)
                    print(
                        f"{exercise}, {method}, seed {number}: {len(cases)} cases in"
                        f" {seconds:.1f} s, {score(fails, extreme, options.name_misses)}",
                        flush=True,
                    )
                    if len(cases) > 100:
                        break


if __name__ == "__main__":
    main()
