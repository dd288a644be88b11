"""Try to break the proof. Exits 1 on a float run outside its proved range, or a wrong answer."""

import sys

import click
from tqdm import tqdm

from benchmarks.stress.descent import stress_descents
from benchmarks.stress.race import stress_races
from benchmarks.stress.tally import Tally

BATCH = 2000  # Cases that share their groupings of the monomials.
ROTA = [
    (stress, precision)
    for stress in (stress_races, stress_descents, stress_races)
    for precision in ("float64", "float32")
] + [
    (stress, each) for stress in (stress_races, stress_descents) for each in ("float16", "bfloat16")
]


@click.command(help=__doc__)
@click.option("--cases", type=click.IntRange(1), default=1_000_000, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--sample-more",
    type=click.FloatRange(0),
    default=1.0,
    help="Multiply the share of cases that get the slow checks.",
)
def main(cases: int, seed: int, sample_more: float) -> None:
    tally, size = Tally(), min(BATCH, -(-cases // len(ROTA)))
    for index, first in enumerate(tqdm(range(0, cases, size), unit="batch", disable=None)):
        stress, precision = ROTA[index % len(ROTA)]
        stress(f"{seed}/{index}", min(size, cases - first), precision, tally, sample_more)
    print(tally.text())
    sys.exit(bool(tally.violations))


if __name__ == "__main__":
    main()
