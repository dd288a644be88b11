"""JUnit XML: a suite for each group, a test case for each item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from exactref.reports.document import Item, Report
from exactref.reports.renderers.escaping import REFERENCE, item_text, log_safe, printable

# GitLab shows no text for a test that passed. A skipped one has its text, and fails no job.
_TAGS = {"failed": "failure", "error": "error", "warning": "skipped"}


def render(report: Report) -> str:
    groups = defaultdict(list)
    for item in report.items:
        groups[printable(item.group or report.title)].append(item)
    root = Element("testsuites", _counts(report.items), name=printable(report.title))
    for group, items in groups.items():
        suite = SubElement(root, "testsuite", _counts(items), name=group)
        if facts := report.facts.get(items[0].group):
            properties = SubElement(suite, "properties")
            for key, value in facts.items():
                SubElement(properties, "property", name=key, value=printable(value))
        for item, name in zip(items, _distinct(printable(i.name) for i in items), strict=True):
            _describe(SubElement(suite, "testcase", classname=group, name=name), item)
    indent(root)
    # ASCII, so that the declaration holds whatever encoding stdout has.
    body = tostring(root, encoding="us-ascii").decode()
    return log_safe(f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n', REFERENCE)


def _counts(items: Sequence[Item]) -> dict[str, str]:
    count = Counter(item.status for item in items)
    return {
        "tests": str(len(items)),
        "failures": str(count["failed"]),
        "errors": str(count["error"]),
        "skipped": str(count["warning"]),
    }


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """Number repeated names, since GitLab keeps only the first test of a name."""
    uses: Counter[str] = Counter()
    for name in names:
        while uses[name]:
            uses[name] += 1
            name = f"{name} ({uses[name]})"
        uses[name] = 1
        yield name


def _describe(case: Element, item: Item) -> None:
    if item.file:
        case.set("file", printable(item.file))
    if item.line:
        case.set("line", str(item.line))
    if item.status != "passed":
        outcome = SubElement(case, _TAGS[item.status])
        outcome.text = item_text(item)
        outcome.set("message", printable(item.headline))
