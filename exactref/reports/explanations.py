"""An explanation as text, JSON or one HTML page."""

from collections.abc import Iterator
from typing import Any

from exactref.checking import claim_is_wrong, is_finding
from exactref.explaining import Explanation
from exactref.records import UNCLAIMED
from exactref.reports.cases import answer_text, arguments_text, case_details, run_report
from exactref.reports.document import Report
from exactref.reports.explanation_tables import explanation_tables
from exactref.reports.formats import render
from exactref.reports.lossy_lines import source_listings
from exactref.reports.renderers.escaping import printable, printable_lines
from exactref.reports.renderers.text import paragraphs, table_lines


def render_explanation(explanation: Explanation, form: str = "text") -> str:
    """Write an explanation as "text", "json" or "html"."""
    result = explanation.result
    title = f"{explanation.exercise.name}: {result.id}"
    facts, tables = list(_facts(explanation)), list(explanation_tables(explanation))
    if form == "text":
        blocks = [[printable(title)], printable_lines(facts), *map(table_lines, tables)]
        return paragraphs(blocks)
    if form != "html":
        return render(Report(title, "\n".join(facts), [], tables, _data(explanation)), form)

    from exactref.reports.renderers.html import page

    pictures = explanation.insight.pictures() if explanation.insight else None
    return page(
        "explain.html",
        [pictures.folder] if pictures else [],
        title=title,
        status="failed" if is_finding(result) else "passed",
        facts=facts,
        tables=tables,
        listings=source_listings(explanation.lossy_lines),
        precision=explanation.settings.precision,
        figure=pictures and pictures.data,
    )


def _facts(explanation: Explanation) -> Iterator[str]:
    result, settings = explanation.result, explanation.settings
    stored = " (as stored)" * (settings.reading == "stored")
    yield f"arguments: {arguments_text(result.case.args)}{stored}"
    if purpose := result.case.notes.get("purpose"):
        yield f"purpose: {purpose}"
    yield f"exact answer: {answer_text(result.expected)}"
    if result.case.claimed is not UNCLAIMED:
        judgement = "wrong" if claim_is_wrong(result) else "right"
        yield f"claimed: {answer_text(result.claimed)}, which is {judgement}"
    yield f"verdict: {result.verdict} in {settings.precision}"
    # Float results have a table, which says more than a line for each run.
    yield from case_details(result._replace(floats=None) if result.tolerance else result)
    yield from explanation.evidence


def _data(explanation: Explanation) -> dict[str, Any]:
    name, result = explanation.exercise.name, explanation.result
    return {
        **run_report(name, result, explanation.settings).data,
        "args": result.case.args,
        "evidence": explanation.evidence,
        "lossy_lines": explanation.lossy_lines,
        "runs": explanation.losses,
        "analysis": explanation.analysis,
        **(explanation.insight.data if explanation.insight else {}),
    }
