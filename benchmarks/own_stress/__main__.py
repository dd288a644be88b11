"""Try to break the proof for own functions. Exits 1 on a false `safe` or a wrong exact answer."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import click
from tqdm import tqdm

from benchmarks.own_stress.trials import Tally, try_program


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=1_000_000, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def main(runs: int, seed: int) -> None:
    tally = Tally()
    with (
        suppress(KeyboardInterrupt),  # What has run so far is still reported.
        tempfile.TemporaryDirectory() as folder,
        tqdm(total=runs, disable=None) as bar,
    ):
        while tally.safe_runs.total() < runs:
            try_program(f"{seed}/{tally.programs}", Path(folder), tally)
            bar.update(tally.safe_runs.total() - bar.n)
    print(tally.text())
    sys.exit(bool(tally.violations))


if __name__ == "__main__":
    main()
