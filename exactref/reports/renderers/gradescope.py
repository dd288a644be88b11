"""Gradescope's results.json: a point an item."""

import json
from typing import Any

from exactref.reports.document import Item, Report, Reveal
from exactref.reports.renderers.escaping import (
    JSON_ESCAPE,
    item_text,
    log_safe,
    printable,
    printable_lines,
)


def render(report: Report) -> str:
    several = len({item.group for item in report.items}) > 1
    tests = [
        _test(item, item.label if several else item.name, report.reveal) for item in report.items
    ]
    score = sum(test["score"] for test in tests)
    # Gradescope withholds its own total for as long as it withholds any test.
    total = f"Score: {score} of {len(tests)}." if tests else "Score: 0."
    results = {
        "score": score,
        "output": "\n".join(printable_lines([total, report.summary])),
        "output_format": "text",  # The default is HTML.
        "stdout_visibility": "hidden",
        "tests": tests,
    }
    return log_safe(json.dumps(results, indent=2), JSON_ESCAPE) + "\n"


def _test(item: Item, name: str, reveal: Reveal) -> dict[str, Any]:
    passed = item.status in ("passed", "warning")
    return {
        "name": printable(name),
        "name_format": "text",
        "score": int(passed),
        "max_score": 1,
        "status": "passed" if passed else "failed",
        # A hidden item's inputs and answers stay out of the file, whoever is later shown it.
        "output": "" if item.hidden else item_text(item),
        "output_format": "text",
        "visibility": reveal if item.hidden else "visible",
    }
