"""The report of `recheck`."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from exactref.files.cases import FORMAT
from exactref.rechecking.outcomes import FINDINGS, LAST_DIGITS, Recheck, RecheckedTest, Verdict
from exactref.records import Tolerance
from exactref.reports.cases import answer_text
from exactref.reports.document import Item, Report, Status, Table, counted

_ORDER: tuple[Verdict, ...] = get_args(Verdict)
_FOR_PEOPLE = ("text", "markdown", "html", "github")
_FAILS_ON = {"failing": "failure", "wrong": "with the exact answer", "fragile": "with that result"}
_MOST_REASONS = 10


def recheck_report(
    found: Recheck, paths: Sequence[str], form: str = "text", record: str | None = None
) -> Report:
    tests = sorted(found.tests, key=lambda t: (_ORDER.index(t.verdict), t.cause == LAST_DIGITS))
    counts = Counter(test.verdict for test in tests)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    in_part = sum(test.verdict == "sound" and bool(test.unchecked_calls) for test in tests)
    if in_part:
        tally += f" ({in_part:,} of the sound ones on only some calls; --format json says why)"
    summary = [*_recorded(found, record), f"{counted(len(tests), 'test')}: {tally}"]
    items = [*map(_item, tests)]
    if form in _FOR_PEOPLE:
        pairs = zip(tests, items, strict=True)
        items = [item for test, item in pairs if test.verdict in FINDINGS and not _is_minor(test)]
        items += _last_digits_item([*filter(_is_minor, tests)])
        items += [_item(test) for test in tests if test.verdict == "loose"]
        items += _unchecked_item([test for test in tests if test.verdict == "unchecked"])
    tables = [_table(tests)] if form in ("html", "csv") else []
    data = {"format": FORMAT, "ok": found.ok, "tests": [*map(_test_data, found.tests)]}
    data |= {"recorded": found.recorded} if record else {}
    return Report(f"Recheck of {', '.join(paths)}", "\n".join(summary), items, tables, data)


def _is_minor(test: RecheckedTest) -> bool:
    return test.cause == LAST_DIGITS


def _status(test: RecheckedTest) -> Status:
    return (
        "failed" if test.verdict in FINDINGS else "passed" if test.verdict == "sound" else "warning"
    )


def _place(test: RecheckedTest) -> str:
    return f"{test.file}:{test.line}" if test.line else test.file or ""


def _item(test: RecheckedTest) -> Item:
    headline = f"{test.verdict}, at {_place(test)}"
    return Item(test.id, _status(test), headline, [*_details(test)], file=test.file, line=test.line)


def _details(test: RecheckedTest) -> Iterator[str]:
    if test.call:
        yield f"call: {test.call}"
        yield f"exact answer: {answer_text(test.exact)}"
        if test.got != test.exact:
            yield f"the code gives: {answer_text(test.got)}"
    if test.verdict == "fragile":
        yield f"right code may give: {answer_text(test.witness)}"
    if test.failure:
        yield f"{_FAILS_ON[test.verdict]}: {test.failure}"
    if test.reason:
        yield f"why: {test.reason.replace(os.getcwd() + os.sep, '')}"
    if test.needed and (test.accepted or test.verdict == "loose" or test.sides_with == "test"):
        accepts = f"; the test accepts {_accepted_text(test.accepted)}" if test.accepted else ""
        yield f"rounding needs: {_tolerance_text(test.needed)}{accepts}"
    if test.fix:
        yield f"fix: {test.fix}"


def _tolerance_text(tolerance: Tolerance) -> str:
    parts = (("rtol", tolerance.rtol), ("atol", tolerance.atol))
    return ", ".join(f"{name} {value:g}" for name, value in parts if value)


def _accepted_text(tolerance: Tolerance) -> str:
    text = _tolerance_text(tolerance)
    return f"about {text}" if text else "no error"


def _last_digits_item(tests: Sequence[RecheckedTest]) -> Iterator[Item]:
    if tests:
        first, such_as = tests[0], "" if len(tests) == 1 else "such as "
        headline = (
            f"fragile only for comparing all 17 digits of a float, {such_as}{first.id} at "
            f"{_place(first)}. Allow a tolerance. --format json has each."
        )
        yield Item(
            counted(len(tests), "test"), "failed", headline, file=first.file, line=first.line
        )


def _unchecked_item(tests: Sequence[RecheckedTest]) -> Iterator[Item]:
    groups: dict[str, list[str]] = {}
    for test in tests:
        groups.setdefault((test.reason or "").replace(os.getcwd() + os.sep, ""), []).append(test.id)
    lines = [
        f"{ids[0]}{f' and {len(ids) - 1:,} more' * (len(ids) > 1)}: {reason}"
        for reason, ids in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]
    if rest := lines[_MOST_REASONS:]:
        lines[_MOST_REASONS:] = [f"--format json has {counted(len(rest), 'more reason')}."]
    if tests:
        yield Item(counted(len(tests), "test"), "warning", "unchecked", lines)


def _recorded(found: Recheck, record: str | None) -> Iterator[str]:
    if len(found.recorded) == 1:
        [(path, count)] = found.recorded.items()
        yield f"Recorded {counted(count, 'case')} in {path}."
    elif found.recorded:
        yield f"Recorded the calls of {len(found.recorded):,} functions in {record}."
    elif record:
        yield "Recorded nothing: no test calls a plain function with numbers, text and lists."
    if found.unrecorded:
        yield (
            f"A case file is about one function, so it leaves out "
            f"{counted(len(found.unrecorded), 'other')}, such as {found.unrecorded[0]}. Choose "
            "with --target FILE:name, or give --record a folder."
        )


def _table(tests: Sequence[RecheckedTest]) -> Table:
    columns = ("test", "verdict", "place", "call", "exact answer", "why")
    rows = [
        (
            t.id,
            t.verdict,
            _place(t),
            t.call or "",
            answer_text(t.exact) * bool(t.call),
            t.reason or "",
        )
        for t in tests
    ]
    return Table("", columns, rows, [(None, _status(test)) for test in tests])


def _test_data(test: RecheckedTest) -> dict[str, Any]:
    data = {name: value for name, value in test._asdict().items() if name != "seen"}
    for name, tolerance in (("needed", test.needed), ("accepted", test.accepted)):
        data[name] = tolerance and {"rtol": tolerance.rtol, "atol": tolerance.atol}
    return data
