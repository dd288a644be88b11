"""Count the ordinary cases that are proved safe, with default settings. The target is 90%."""

import inspect
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import click
import numpy as np

import exactref
from benchmarks.own_share import exercises

FUNCTIONS = dict(inspect.getmembers(exercises, inspect.isfunction))


def ordinary_case(function: Callable[..., Any], random: np.random.Generator) -> dict[str, Any]:
    def numbers(*shape: int, spread: float = 1) -> Any:
        return (spread * random.normal(size=shape)).round(2)

    def one_of(*choices: float) -> float:
        return float(random.choice(choices))

    rows, width = int(random.integers(6, 13)), int(random.integers(2, 4))
    root, X = numbers(width, width), numbers(rows, width)
    y = (X @ numbers(width) + numbers(rows)).round(2)
    is_adaptive = function in (exercises.adam, exercises.rmsprop)
    values = {
        "A": (root @ root.T / width + np.eye(width) / 2).round(2),
        "x": numbers(width, spread=3),
        "y": (y > 0) * 1.0 if function is exercises.logistic_regression else y,
        "lr": one_of(0.001, 0.01) if is_adaptive else one_of(0.01, 0.05, 0.1),
        "labels": random.integers(width, size=rows),
        **{"X": X, "xs": X[:, 0], "ys": y, "b": numbers(width), "logits": numbers(rows, width)},
        **{name: numbers(4, width) for name in "QKV"},
        **{"beta": one_of(0.5, 0.9, 0.95), "alpha": one_of(0.1, 1), "dt": one_of(0.001, 0.01)},
        **{"c": abs(numbers(spread=10)), "angle": numbers(spread=0.7), "k": width, "steps": 1000},
    }
    names = inspect.signature(function).parameters
    return {name: np.asarray(values[name]).tolist() for name in names}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(FUNCTIONS)))
@click.option("--cases", type=click.IntRange(1), default=10, show_default=True)
@click.option("--precision", default="float64", show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def main(names: tuple[str, ...], cases: int, precision: Any, seed: int) -> None:
    total: Counter[str] = Counter()
    for name in names or FUNCTIONS:
        random, start = np.random.default_rng([seed, *name.encode()]), time.process_time()
        inputs = [ordinary_case(FUNCTIONS[name], random) for _ in range(cases)]
        results = exactref.check(FUNCTIONS[name], inputs, precision=precision)
        total += (verdicts := Counter(result.verdict for result in results))
        seconds = (time.process_time() - start) / cases
        print(f"{name:20}{seconds:6.2f} s a case  {_listed(verdicts)}", flush=True)
    print(f"proved: {total['safe'] / total.total():.1%} (target 90%)  {_listed(total)}")


def _listed(verdicts: Counter[str]) -> str:
    return ", ".join(f"{n} {verdict}" for verdict, n in verdicts.most_common())


if __name__ == "__main__":
    main()
