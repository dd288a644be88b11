"""Rendering a report, as a ratio to `json.dumps`; explaining a case, as a ratio to checking it."""

import argparse
import json
from functools import partial

from benchmarks.timing import best_seconds
from benchmarks.workloads import ORDINARY, long_descent
from exactref.checking import check
from exactref.explaining import explain
from exactref.reports.document import Item, Report, Table
from exactref.reports.explanations import render_explanation
from exactref.reports.formats import FORMATS, render


def descent(length: int, steps: int) -> dict[str, object]:
    curvature = [1 + index % 1900 / 100 for index in range(length)]
    return {"curvature": curvature, "w0": [1.5] * length, "lr": 0.05, "beta": 0.9, "steps": steps}


def explained(exercise: str, args: dict[str, object], form: str) -> str:
    return render_explanation(explain(exercise, args), form)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=20_000, help="rows")
    n = parser.parse_args().n
    columns = ["id", "exact answer", "verdict", "margin"]
    rows = [[f"case-{i}", f"[{i % 1000}, None]", "safe", "0.0033"] for i in range(n)]
    items = [
        Item(row[0], "passed" if i % 100 else "failed", row[2], row) for i, row in enumerate(rows)
    ]
    data = {"cases": [dict(zip(columns, row, strict=True)) for row in rows]}
    report = Report("Cases", "", items, [Table("", columns, rows)], data)
    peer = best_seconds(partial(json.dumps, data))
    for form in FORMATS:
        took = best_seconds(partial(render, report, form))
        print(f"{form:12}{took * 1e3:7.0f} ms for {n:,} rows, {took / peer:5.1f} x json.dumps")

    for label, exercise, args in [
        ("a race", "race_to_settle", ORDINARY),
        ("2 weights, 30 steps", "momentum_descent", descent(2, 30)),
        ("100,000 weights, 1,000 steps", "momentum_descent", long_descent(100_000)),
        ("1,000 weights, 10^6 steps", "momentum_descent", descent(1000, 10**6)),
    ]:
        peer = best_seconds(partial(check, exercise, [args]))
        for form in ("text", "html"):
            took = best_seconds(partial(explained, exercise, args, form))
            print(f"explain {label:30}{form:5}{took * 1e3:6.0f} ms, {took / peer:5.0f} x check")


if __name__ == "__main__":
    main()
