"""All that the page's script draws and previews."""

from collections.abc import Sequence
from typing import Any

from flint import arb

from exactref.files.json_text import json_text
from exactref.momentum.explaining.curves import curve, log10_size
from exactref.momentum.explaining.plane import plane
from exactref.momentum.explaining.runs import Runs
from exactref.numbers.reading import as_written, entries
from exactref.numbers.rounding import nearest_float
from exactref.records import Args, CaseResult, Settings

LONGEST_INLINE = 100  # Weights in a command. A longer vector goes in a file.


def figure_data(runs: Runs, result: CaseResult, settings: Settings) -> dict[str, Any]:
    args, picked = result.case.args, list(runs.drawn)
    return {
        "steps": runs.steps,
        "tol": log10_size(arb(runs.tol)) if runs.tol else None,
        "signed": any(block.hessian[0][0] < 0 for block in runs.blocks),
        "curves": [
            {"name": run.name, **curve(runs, run), **_marks(runs, index, result)}
            for index, run in enumerate(runs.both)
        ],
        "floatRun": f"{runs.float_run.label}: {runs.float_run.variant}",
        "plane": plane(runs),
        "axes": ["x", "y"] if runs.is_race else [f"w[{index}]" for index in picked],
        "partial": len(picked) < len(runs.blocks),
        "doubles": _race_doubles(args) if runs.is_race else _descent_doubles(args, picked),
        "command": _command(runs, args, settings),
    }


def _marks(runs: Runs, index: int, result: CaseResult) -> dict[str, Any]:
    """Give the step at which a run settles, and where the witness's run parts from it."""
    count = result.expected[index] if runs.is_race else None
    seen = result.fragility.answer[index] if runs.is_race and result.fragility else count
    if seen == count:
        return {"count": count, "crossing": None}
    if seen is not None:
        return {"count": count, "crossing": seen, "crossingText": "settles at"}
    # It never settles, so mark the start of its last stretch that is not below tol.
    below = runs.floats_below(index)[:-1]
    crossing = max((step + 1 for step, is_below in enumerate(below) if is_below), default=0)
    return {"count": count, "crossing": crossing, "crossingText": "stays at or above tol from"}


def _doubles(values: Sequence[Any]) -> list[float]:
    return [x if type(x) is float else nearest_float(as_written(x)) for x in values]


def _race_doubles(args: Args) -> dict[str, Any]:
    (p, q), (_, r) = (_doubles(entries(row, "M")) for row in entries(args["M"], "M"))
    lr, beta, tol = _doubles([args["lr"], args["beta"], args["tol"]])
    start = _doubles(entries(args["start"], "start"))
    return {"bowl": [p, q, r], "start": start, "lr": lr, "beta": beta, "tol": tol}


def _descent_doubles(args: Args, picked: list[int]) -> dict[str, Any]:
    curvature, start = (_doubles(entries(args[name], name)) for name in ("curvature", "w0"))
    lr, beta = _doubles([args["lr"], args["beta"]])
    bowl = [curvature[picked[0]] / 2, 0, curvature[picked[-1]] / 2]
    return {"bowl": bowl, "curvature": curvature, "start": start, "lr": lr, "beta": beta}


def _command(runs: Runs, args: Args, settings: Settings) -> dict[str, Any]:
    """Give the parts of the command that prints the previewed values exactly."""
    return {
        # The answer of a descent has no loss and no plain run, but its explanation has.
        "head": "exactref run" if runs.is_race else "exactref explain",
        "exercise": "race_to_settle" if runs.is_race else "momentum_descent",
        "args": [[name, json_text(value).replace(" ", "")] for name, value in args.items()],
        "startName": "start" if runs.is_race else "w0",
        "options": [
            f"--{name}={value}"
            for name, value in settings._asdict().items()
            if value != Settings._field_defaults[name]
        ],
        "file": "preview.json" if len(runs.blocks) > LONGEST_INLINE else None,
    }
