"""The report on a generated suite: which case catches which mistake, and what survives."""

from collections import defaultdict
from textwrap import shorten

from exactref.generation.candidates import kind_of
from exactref.generation.suites import MOST_BY_DEFAULT, Suite
from exactref.reports.cases import answer_text
from exactref.reports.document import Item, Report, Table, counted

LEGEND = "x: caught; /: caught in one run or variant only"


def suite_report(suite: Suite) -> Report:
    shown = suite.results[:MOST_BY_DEFAULT]
    cases = [
        (
            str(number),
            r.id,
            shorten(answer_text(r.expected), 40, placeholder=" ..."),
            str(r.case.notes.get("purpose", "")),
        )
        for number, r in enumerate(shown, 1)
    ]
    columns_of = defaultdict(list)
    for column, mistake in enumerate(suite.mistakes):
        columns_of[kind_of(mistake)].append(column)
    rows = []
    for kind, columns in columns_of.items():
        hits = suite.caught[: len(shown), columns]
        rows.append((kind, *("x" if hit[0] else "/" if hit.any() else "." for hit in hits)))

    survivors = suite.survivors
    items = [
        Item(m.name, "warning", "survives", [m.sentence] * bool(m.sentence)) for m in survivors
    ]
    if suite.unshown:
        items.append(Item("behaviours", "warning", "no case shows these", suite.unshown))
    items += [
        Item(
            name, "warning", f"is given as right, but fails {times} fair cases, which were left out"
        )
        for name, times in suite.spared.items()
    ]
    total, known = len(suite.results), len(suite.mistakes)
    part = f"The first {len(shown)} cases" if total > len(shown) else "Cases"
    data = {
        "exercise": suite.file.exercise,
        "cases": [result.id for result in suite.results],
        "caught": dict(
            zip((m.name for m in suite.mistakes), suite.caught.sum(0).tolist(), strict=True)
        ),
        "survivors": [mistake.name for mistake in survivors],
        "unshown": suite.unshown,
    }
    return Report(
        str(suite.file.exercise),
        f"{counted(total, 'case')}, {known - len(survivors)} of {known} known mistakes caught",
        items,
        [
            Table(part, ("#", "id", "expected", "purpose"), cases),
            Table(LEGEND, ("mistake", *(case[0] for case in cases)), rows),
        ],
        data,
    )
