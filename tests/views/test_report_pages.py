"""The pages of audit, check and diff, in a real browser."""

import json
from random import Random

import pytest
from click.testing import CliRunner

from exactref.auditing.outcomes import Audit, CaseOutcome, SolutionOutcome
from exactref.cli import main
from exactref.reports.audits import audit_report
from exactref.reports.formats import render

pytestmark = pytest.mark.slow
on_each_screen = pytest.mark.parametrize("open_page", ["desktop", "phone"], indirect=True)
SHAPES = [(40, 11), (30, 230)]  # Solutions and cases.
TIE = {"M": [[1, 0], [0, 1]], "start": [3, -1], "lr": 0.45, "beta": 0.8, "tol": 0.001}


def class_audit(solutions, cases):
    rng = Random(0)

    def solution(number):
        verdicts = ["wrong", *rng.choices(["pass", "rounding", "error"], [9, 1, 1], k=cases - 1)]
        outcomes = [CaseOutcome(f"quiet-then-climb-{n}", v) for n, v in enumerate(verdicts)]
        path = f"class/learner_{number}/{'submissions/second_semester/' * 3}solution.py"
        return SolutionOutcome(path, "race_to_settle", "wrong", outcomes)

    return Audit([solution(number) for number in range(solutions)])


def audit_page(audit):
    return render(audit_report(audit, "html"), "html")


def command_page(*words):
    return CliRunner().invoke(main, [*map(str, words), "--format", "html"]).stdout


def case_file(path, **cases):
    cases = [{"id": name, **case} for name, case in cases.items()]
    path.write_text(json.dumps({"exercise": "race_to_settle", "cases": cases}))
    return path


def texts(table):
    return table.evaluate("(t) => [...t.rows].map((r) => [...r.cells].map((c) => c.textContent))")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_grid_its_legend_and_its_key_give_every_verdict(open_page, shape):
    audit = class_audit(*shape)
    page = open_page(audit_page(audit))
    seen = {}
    for section in page.locator("section:has(.grid)").all():
        legend = dict(
            t.split() for t in section.locator(".legend span:has(code)").all_inner_texts()
        )
        names = dict(texts(section.locator("+ section table")))
        (_, *columns), *rows = texts(section.locator("table"))
        for name, *marks in rows:
            for column, mark in zip(columns, marks, strict=True):
                seen[frozenset([name, names[column]])] = legend[mark]
    wanted = {
        frozenset([s.path.removeprefix("class/"), c.id]): c.verdict
        for s in audit.solutions
        for c in s.cases
    }
    assert seen == wanted


@on_each_screen
@pytest.mark.parametrize("shape", SHAPES)
def test_long_paths_leave_room_for_the_marks_and_lead_to_their_findings(open_page, shape):
    audit = class_audit(*shape)
    page = open_page(audit_page(audit))
    width = page.viewport_size["width"]
    grid = page.locator(".grid").first
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert grid.locator("thead").bounding_box()["height"] < 40
    assert grid.locator("td").first.bounding_box()["width"] < width / 2
    for link in (page.locator("td a").nth(2), grid.locator("td.failed a").nth(2)):
        link.click()
        finding = page.locator(".finding:target")
        assert finding.locator("code").text_content() == audit.solutions[2].path
        page.goto(page.url.partition("#")[0] + "#top")


@pytest.mark.parametrize("command", ["audit", "check", "explain"])
def test_on_paper_no_table_is_cut_off(open_page, tmp_path, command):
    file = case_file(tmp_path / "many.json", **{f"tie{n}": {"args": TIE} for n in range(40)})
    pages = {
        "audit": lambda: audit_page(class_audit(*SHAPES[1])),
        "check": lambda: command_page("check", file),
        "explain": lambda: command_page("explain", file, "tie0"),
    }
    page = open_page(pages[command]())
    page.set_viewport_size({"width": 700, "height": 200})  # A4 is this wide inside its margins.
    page.emulate_media(media="print")
    hidden = (
        "(all) => all.map((e) => e.scrollWidth - e.clientWidth + e.scrollHeight - e.clientHeight)"
    )
    assert set(page.locator(".scroll").evaluate_all(hidden)) == {0}


@on_each_screen
def test_the_check_page_names_the_file_and_spells_out_each_case(open_page, tmp_path):
    calm = {"args": {**TIE, "tol": 0.002}}
    file = case_file(tmp_path / "week3.json", calm=calm, tie={"args": TIE})
    page = open_page(command_page("check", file))
    assert "week3.json" in page.title()
    _, first, second = texts(page.locator("table").first)
    assert "M=[[1, 0], [0, 1]] start=[3, -1] lr=0.45 beta=0.8 tol=0.002" in first
    assert "[3, 40]" in second
    page.get_by_role("link", name="tie").click()
    assert "tol=0.001" in page.text_content(".finding:target")


def test_the_diff_page_spells_out_each_case(open_page, tmp_path):
    old = case_file(
        tmp_path / "old.json",
        gone={"args": {**TIE, "lr": 0.1}, "expected": [21, 40]},
        kept={"args": TIE, "expected": [3, 40]},
    )
    new = case_file(tmp_path / "new.json", kept={"args": TIE, "expected": [2, 40]})
    page = open_page(command_page("diff", old, new))
    gone, kept = page.locator(".finding pre").all_text_contents()
    assert "lr=0.1 " in gone and "expected: [21, 40]" in gone
    assert "lr=0.45 " in kept and "[3, 40] -> [2, 40]" in kept
    assert "old.json" in page.title() and "new.json" in page.title()


def test_the_diff_page_of_audits_spells_out_a_case_unless_it_is_hidden(open_page, tmp_path):
    for name, verdict, got in [("old", "pass", 3), ("new", "wrong", 2)]:
        facts = {"args": {"x": 7}, "expected": 3, "got": got}
        cases = [{"id": "shown", "verdict": verdict, **facts}, {"id": "hid", "verdict": verdict}]
        solution = {"path": "a.py", "verdict": verdict, "cases": cases}
        (tmp_path / name).write_text(json.dumps({"solutions": [solution]}))
    page = open_page(command_page("diff", tmp_path / "old", tmp_path / "new"))
    _, shown, hidden = page.locator(".finding pre").all_text_contents()
    assert "arguments: x=7\nexpected: 3" in shown and "arguments" not in hidden
