"""Each format is read back by a parser that shares nothing with its renderer."""

import html
import json
import re
import subprocess
import sys
from fractions import Fraction
from random import Random
from urllib.parse import unquote

import click
import junitparser
import pytest
from markdown_it import MarkdownIt

from exactref.cli import main
from exactref.cli.options import show
from exactref.errors import InputError
from exactref.reports.document import Item, Report, Table
from exactref.reports.formats import FORMATS, render

# What goes in, and what a reader must see.
INVISIBLE = {
    "\x1b[2J": r"\x1b[2J",
    "\x00": r"\x00",
    "\r": r"\r",
    "\x85": r"\x85",
    "\x9b": r"\x9b",
    "\u2028": r"\u2028",
    "\u202e": r"\u202e",
    "\ud800": r"\ud800",
    "\uffff": r"\uffff",
}
VISIBLE = [
    *"\\`*_|~$#@&<>\"'%:,-+=![]()é漢🙂a1",
    *["::error::x", "##[error]", "%0A", "]]>", "&amp;", "&#58;", "```", "</pre>", "<!--", "1. x"],
    *["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "{{ 7 }}", "[a](b)", "- x"],
    *["![a](b)", "**b**", "_i_", "a_b", "~~s~~", "---", "\\|", "a b", "</title>", '" id="x'],
]


def hostile(seed):
    rng = Random(seed)
    parts = rng.choices([*INVISIBLE, *VISIBLE], k=rng.randint(1, 5))
    return "".join(parts), "".join(INVISIBLE.get(part, part) for part in parts)


def everywhere(text):
    item = Item(text + "!", "failed", text, [text, text], group=text, file=text, line=3)
    return Report(text, text, [item], [Table(text, [text], [[text]], [["failed"]])], {"x": text})


HOSTILE = [*INVISIBLE.items(), *zip(VISIBLE, VISIBLE, strict=True), *map(hostile, range(150))]
ITEMS = [
    Item("a", "passed", "pass", group="good.py"),
    Item("a", "warning", "rounding", ["a tie"], group="bad.py"),
    Item("b", "failed", "wrong", ["expected 3", "got 2"], group="bad.py", file="bad.py", line=4),
    Item("c", "error", "error: 977", ["M=[977]"], group="bad.py", hidden=True),
]
TABLE = Table(
    "Solutions",
    ["path", "verdict"],
    [["good.py", "pass"], ["bad.py", "wrong"]],
    [[None, "passed"], [None, "failed"]],
)
REPORT = Report("Audit", "1 of 2 pass.", ITEMS, [TABLE], {"third": Fraction(1, 3)})


def test_text_shows_tables_then_findings_then_the_summary():
    assert render(REPORT, "text") == (
        "Audit\n\nSolutions\npath     verdict\ngood.py  pass\nbad.py   wrong\n\n"
        "bad.py: a: rounding\n  a tie\n\nbad.py: b: wrong\n  expected 3\n  got 2\n\n"
        "bad.py: c: error: 977\n  M=[977]\n\n1 of 2 pass.\n"
    )


def test_one_long_cell_does_not_widen_every_row():
    table = Table("", ["id", "verdict"], [["x" * 10_000, "safe"], *[["y", "safe"]] * 100])
    assert len(render(Report("", "", [], [table], {}), "text")) < 20_000


def test_text_loads_no_other_renderer():
    code = (
        "import sys; from exactref.reports import document, formats;"
        "formats.render(document.Report('', '', [], [], {}), 'text');"
        "print(sorted({'jinja2', 'xml', 'sympy', 'numpy', 'html'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="must be one of text, json"):
        render(REPORT, "escaping")


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_passes_on_a_control_character_or_a_runner_command(form):
    texts = [text for text, _ in HOSTILE] + ["x\n::stop-commands::x", "x\n  ::error::x"]
    for text in texts[:: 12 if form == "html" else 1] + texts[-2:]:
        lines = render(everywhere(text), form).split("\n")
        if form == "github":
            assert lines[0].startswith("::error file=")
            assert "##[" not in lines.pop(0)
        for line in lines:
            assert line.isprintable()
            assert not line.lstrip().startswith("::")
            assert "##[" not in line


def test_json_holds_the_data_unchanged():
    assert json.loads(render(REPORT, "json")) == {"third": "1/3"}
    for text, _ in HOSTILE:
        assert json.loads(render(everywhere(text), "json")) == {"x": text}


def test_junit_counts_each_outcome():
    suites = junitparser.JUnitXml.fromstring(render(REPORT, "junit").encode())
    assert (suites.tests, suites.failures, suites.errors) == (4, 1, 1)
    good, bad = suites
    assert (good.name, good.tests, bad.name, bad.tests) == ("good.py", 1, "bad.py", 3)
    rounding, wrong, error = bad
    assert rounding.is_skipped and rounding.result[0].text == "rounding\na tie"
    assert wrong.is_failure and wrong.result[0].text == "wrong\nexpected 3\ngot 2"
    assert error.is_error


def test_junit_names_never_repeat():
    items = [Item(name, "passed", "") for name in ["a", "a", "a (2)", "a", "\0", r"\x00"]]
    (suite,) = junitparser.JUnitXml.fromstring(
        render(REPORT._replace(items=items), "junit").encode()
    )
    assert len({case.name for case in suite}) == 6


def test_junit_keeps_strings_as_text():
    for text, seen in HOSTILE:
        ((case,),) = junitparser.JUnitXml.fromstring(render(everywhere(text), "junit").encode())
        assert (case.classname, case.name, case.result[0].message) == (seen, seen + "!", seen)
        assert case.result[0].text == "\n".join([seen] * 3)


def test_markdown_keeps_strings_as_text():
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text, seen in HOSTILE:
        page = parser.render(render(everywhere(text), "markdown"))
        tags = ["h2", "p", "h4", "pre", "h3", "table", "thead", "tr", "th", "tbody", "tr", "td"]
        assert re.findall(r"<([^/][^>]*)>", page) == tags
        lines = [line for line in html.unescape(re.sub("<[^>]*>", "", page)).split("\n") if line]
        assert lines == [seen, seen, f"{seen}: {seen}!: {seen}", *[seen] * 5]


def test_markdown_leaves_ordinary_names_readable_and_addresses_unlinked():
    report = Report("race_to_settle", "1.5 at https://a.test or www.a.test", [], [], {})
    assert render(report, "markdown") == (
        "## race_to_settle\n\n1.5 at https\\://a.test or www\\.a.test\n"
    )


def test_an_annotation_decodes_to_its_item():
    for text, seen in HOSTILE:
        seen = seen.replace("##[", r"##\x5b")
        line = render(everywhere(text), "github").split("\n")[0]
        properties, message = line.removeprefix("::error ").split("::", 1)
        pairs = [pair.split("=", 1) for pair in properties.split(",")]
        assert {key: unquote(value) for key, value in pairs} == {
            "file": seen,
            "line": "3",
            "title": f"{seen}: {seen}!",
        }
        assert unquote(message) == "\n".join([seen] * 3)


def test_the_ten_annotations_of_a_kind_reach_every_solution():
    items = [Item(str(n), "failed", "wrong", group=path) for path in "abc" for n in range(30)]
    output = render(REPORT._replace(items=items + ITEMS[:2]), "github")
    assert re.findall(r"^::error title=(\w)", output, re.MULTILINE) == list("abcabcabca")
    assert output.count("::warning") == 1


def test_the_step_summary_is_appended_and_stays_within_its_limit(tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))

    def show_as_a_command(report, form):
        with click.Context(main) as context:
            context.params["form"] = form
            show(report, form)

    show_as_a_command(REPORT, "markdown")
    assert summary.read_text() == "earlier\n"
    show_as_a_command(REPORT, "github")
    assert summary.read_text() == "earlier\n\n" + render(REPORT, "markdown")
    large = REPORT._replace(items=[Item("a", "failed", "wrong", ["漢" * 400])] * 2000)
    for _ in range(2):
        show_as_a_command(large, "github")
        assert 2**20 - 2000 < summary.stat().st_size <= 2**20
    text = summary.read_text(encoding="utf-8")
    assert "Cut short" in text
    assert text.count("<pre>") == text.count("</pre>")


def test_gradescope_scores_each_item_and_tells_nothing_of_a_hidden_one():
    output = render(REPORT, "gradescope")
    results = json.loads(output)
    assert [(test["score"], test["status"], test["visibility"]) for test in results["tests"]] == [
        (1, "passed", "visible"),
        (1, "passed", "visible"),
        (0, "failed", "visible"),
        (0, "failed", "after_published"),
    ]
    assert {part["output_format"] for part in [results, *results["tests"]]} == {"text"}
    assert results["score"] == 2
    assert "expected 3" in output
    assert "977" not in output


@pytest.mark.slow
def test_html_keeps_strings_as_text(open_page):
    texts, seen = map(list, zip(*HOSTILE, strict=True))
    items = [Item(text, "failed", "wrong", [text]) for text in texts]
    table = Table("", ["name"], [[text] for text in texts])
    page = open_page(render(Report("".join(texts), "", items, [table], {}), "html"))
    assert page.title() == "".join(seen)
    for selector in ["td", ".finding code", ".finding pre"]:
        assert page.locator(selector).all_text_contents() == seen
    assert page.locator("script, img").count() == 0


@pytest.mark.slow
def test_html_can_show_only_the_rows_with_a_finding(open_page):
    page = open_page(render(REPORT, "html"))
    assert page.locator("tbody tr:visible").count() == 2
    page.get_by_label("only rows with a finding").check()
    assert page.locator("tbody tr:visible td").all_text_contents() == ["bad.py", "wrong"]
