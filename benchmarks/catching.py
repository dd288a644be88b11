"""How many wrong solutions a generated suite catches, beside random cases and Hypothesis.

The solutions are model-written, by models that saw only the exercises' definitions. Each wrong
one is a right one with a small edit. `development` was read while the catalogue was written;
`held_out` was not. Every method gives a list of fair cases, and `audit` judges them all alike.
"""

import argparse
import tempfile
import time
import tomllib
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import exactref
from exactref.generation import fair_results, fresh_cases
from exactref.lookup import BUILT_IN

SOLUTIONS = Path(__file__).with_name("solutions")
SEARCH = 300  # Examples that Hypothesis tries; its own default is 100.


def write_solutions(group: str, exercise: str, folder: Path) -> None:
    """Write right_NAME.py and wrong_NAME.py for each solution of the group."""
    for number, path in enumerate(sorted((SOLUTIONS / group).glob(f"{exercise}*.toml"))):
        book = tomllib.loads(path.read_text(encoding="utf-8"))
        for name, entry in book["right"].items():
            (folder / f"right_{name}_{number}.py").write_text(entry["source"], encoding="utf-8")
        for name, entry in book["wrong"].items():
            source = book["right"][entry["base"]]["source"]
            for old, new in entry["edits"]:
                source = source.replace(old, new)
            (folder / f"wrong_{name}_{number}.py").write_text(source, encoding="utf-8")


def failing(folder: Path, exercise: str, cases: list) -> dict[str, bool]:
    audited = exactref.audit(folder, cases, exercise=exercise, shrink=0)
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
    fair = fair_results(BUILT_IN[exercise], found)
    return [result.case._replace(id=str(i)) for i, result in enumerate(fair)]


def drawn(exercise: str, count: int, number: int) -> list:
    return [result.case for result in fresh_cases(BUILT_IN[exercise], count, number)]


METHODS = {
    "generate -n 11": lambda name, number: list(exactref.generate(name, 11, seed=number).cases),
    "generate": lambda name, number: list(exactref.generate(name, seed=number).cases),
    "11 random": lambda name, number: drawn(name, 11, number),
    "1,000 random": lambda name, number: drawn(name, 1000, number),
    f"Hypothesis, {SEARCH} examples": searched,
}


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
            for method, build in list(METHODS.items())[: options.methods]:
                for number in range(options.seeds):
                    started = time.perf_counter()
                    cases = build(exercise, number)
                    seconds = time.perf_counter() - started
                    fails = failing(Path(folder), exercise, cases)
                    wrong = [name for name in fails if name.startswith("wrong_")]
                    missed = [name for name in wrong if not fails[name]]
                    unfair = [name for name in fails if name not in wrong and fails[name]]
                    print(
                        f"{exercise}, {method}, seed {number}:"
                        f" {len(cases)} cases in {seconds:.1f} s,"
                        f" caught {len(wrong) - len(missed)} of {len(wrong)},"
                        f" failed {len(unfair)} of {len(fails) - len(wrong)} right ones",
                        *(missed + unfair if options.name_misses else ()),
                        flush=True,
                    )
                    if len(cases) > 100:
                        break


if __name__ == "__main__":
    main()
