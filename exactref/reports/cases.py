"""Reports on cases: what `run` and `check` show."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from exactref.answers import agrees, leaf_paths, leaves, leaves_of_each, same_shape
from exactref.checking import CheckedFile, claim_is_wrong
from exactref.files.cases import FORMAT
from exactref.files.json_text import json_text
from exactref.files.packing import Packed
from exactref.files.stray_claims import stray_claims
from exactref.numbers.text import brief, rounded_up
from exactref.records import FAIR, UNCLAIMED, Answer, Args, CaseResult, Settings, Tolerance
from exactref.reports.document import Item, Report, Status, Table, counted

LONGEST_ANSWER = 12  # Entries shown; JSON reports have them all.
_MODELS = {"momentum": "faithful floats", "formula": "float runs of this formula"}


def run_report(name: str, result: CaseResult, settings: Settings) -> Report:
    lines = [
        f"exact answer: {answer_text(result.expected)}",
        f"verdict: {result.verdict} in {settings.precision}",
    ]
    if result.verdict == "unchecked":
        del lines[0]
    data = {"exercise": name, **_settings_data(settings), **_case_data(result, _claim(result))}
    return Report(name, "\n".join([*lines, *case_details(result)]), [], [], data)


def check_report(checked: CheckedFile, form: str = "text") -> Report:
    is_page = form == "html"  # Read far from the file, so it names that and spells out each case.
    results, settings = checked.results, checked.settings
    has_floats = any(result.needed for result in islice(results, 1000))
    rows, statuses = Packed[Sequence[str]](), Packed[Sequence[Status | None]]()
    items, cases = Packed[Item](), Packed[dict[str, Any]]()
    verdicts, claims, near = Counter[str](), Counter[str | None](), 0
    for result in results:
        claim = _claim(result)
        verdicts[result.verdict] += 1
        claims[claim] += 1
        near += result.near
        item = _item(result, claim, checked.path or None)
        args = [arguments_text(result.case.args)] if is_page else []
        items.append(
            item._replace(details=[f"arguments: {args[0]}", *item.details]) if args else item
        )
        rows.append((*_row(result, claim, has_floats), *args))
        statuses.append((None, None, item.status, None))
        cases.append(_case_data(result, claim))
    strays = stray_claims(results, checked.file.header) if claims[None] else []
    if strays:
        items.append(_stray_item(strays, checked.path))
    counts = {
        **verdicts,
        "with a wrong claimed value": claims["wrong"],
        "with no claimed value": claims[None] - verdicts["unchecked"],
        "near": near,
    }
    tally = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    data = {
        "format": FORMAT,
        "exercise": checked.exercise.name,
        **_settings_data(settings),
        "cases": cases.finished(),
        **({"unchecked_keys": strays} if strays else {}),
    }
    columns: tuple[str, ...] = (
        "id",
        "exact answer",
        "verdict",
        "margin",
        *["tolerance needed"] * has_floats,
    )
    columns += ("arguments",) * is_page
    return Report(
        f"{checked.path}: " * is_page + f"{checked.exercise.name} in {settings.precision}",
        f"{counted(len(results), 'case')}: {tally}",
        items.finished(),
        [Table("", columns, rows.finished(), statuses.finished())],
        data,
    )


def _row(result: CaseResult, claim: str | None, has_floats: bool) -> tuple[str, ...]:
    return (
        result.id,
        "" if result.verdict == "unchecked" else answer_text(result.expected),
        result.verdict + ", wrong claim" * (claim == "wrong"),
        _margin_text(result) + " near" * result.near,
        *[_tolerance_text(result.needed) if result.needed else ""] * has_floats,
    )


def _stray_item(keys: Sequence[str], path: str) -> Item:
    fix = [
        "Put each case's whole answer under 'expected'; a list goes in one cell, as [365, 107].",
        f"If these are notes of your own, start their names with my_, as {brief('my_' + keys[0])}.",
    ]
    headline = f"nothing was checked under {', '.join(map(brief, keys))}, which may hold answers"
    return Item("unknown keys", "error", headline, fix, file=path or None)


def _settings_data(settings: Settings) -> dict[str, Any]:
    return {"precision": settings.precision, "reading": settings.reading}


def arguments_text(args: Args) -> str:
    return " ".join(f"{name}={answer_text(value)}" for name, value in args.items())


def answer_text(answer: Answer) -> str:
    if isinstance(answer, list | tuple):
        is_large = len([*islice(leaves(answer), LONGEST_ANSWER**2)]) > 4 * LONGEST_ANSWER
        most = 2 if is_large and isinstance(answer[0], list | tuple) else LONGEST_ANSWER
        more = [f"... ({len(answer):,} in all)"] * (len(answer) > most)
        return f"[{', '.join([*map(answer_text, answer[:most]), *more])}]"
    if isinstance(answer, dict):
        shown = [f"{answer_text(k)}: {answer_text(item)}" for k, item in answer.items()]
        more = [f"... ({len(answer):,} in all)"] * (len(answer) > LONGEST_ANSWER)
        return f"{{{', '.join([*shown[:LONGEST_ANSWER], *more])}}}"
    if callable(answer):
        return getattr(answer, "__name__", "a function")
    return (
        repr(answer)
        if answer is None or isinstance(answer, float)
        else json_text(answer, ascii_only=False)
    )


def case_details(result: CaseResult) -> Iterator[str]:
    """Describe a verdict, a line for each thing that is known."""
    is_infinite = (isinstance(leaf, float) and math.isinf(leaf) for leaf in leaves(result.expected))
    if result.verdict not in FAIR and any(is_infinite):
        yield "inf stands for an exact value beyond the float range"
    yield from result.remarks
    if result.reason:
        yield f"why: {result.reason}"
    if fragility := result.fragility:
        yield f"why: {fragility.why}"
        yield f"witness: {answer_text(fragility.answer)} from {fragility.witness}"
        yield from _first_miss(result, fragility.answer)
        if fragility.fix:
            changes = (f"{name}={json_text(value)}" for name, value in fragility.fix.items())
            yield f"safe with: {' '.join(changes)}"
    if result.margin is not None:
        yield f"margin: {_margin_text(result)}{' (near)' * result.near}, {_place(result)}"
    if result.tolerance:
        yield f"tolerance: {_tolerance_text(result.tolerance)}"
    if result.needed:
        yield f"a tolerance that is proved enough: {_tolerance_text(result.needed)}"
    if spans := [_proved_text(x) for x in (result.proved or ())[:LONGEST_ANSWER] if x is not None]:
        yield f"proved for {_MODELS[result.model]}: [{', '.join(spans)}]"
    givers = defaultdict(list)
    for name, answer in (result.floats or {}).items():
        givers[answer_text(answer)].append(name)
    is_long = len([*islice(leaves(result.expected), LONGEST_ANSWER + 1)]) > LONGEST_ANSWER
    for text, (first, *others) in islice(givers.items(), 1 if is_long else None):
        yield f"floats: {text} from {first}" + f" and {counted(len(others), 'other run')}" * bool(
            others
        )


def _first_miss(result: CaseResult, got: Answer) -> Iterator[str]:
    """In a long answer, point to an entry that the witness gets wrong."""
    expected = result.expected
    if same_shape(expected, got) and len([*islice(leaves(expected), 7)]) > 6:
        for path, (want, have) in zip(
            leaf_paths(expected), leaves_of_each(expected, got), strict=True
        ):
            if not agrees(want, have, result.tolerance):
                place = "".join(f"[{key!r}]" for key in path)
                yield f"its entry {place} is {answer_text(have)}, and not {answer_text(want)}"
                return


def _tolerance_text(tolerance: Tolerance) -> str:
    return f"rtol {tolerance.rtol:g}, atol {tolerance.atol:g}"


def _place(result: CaseResult) -> str:
    at = result.margin_at or {}
    if "source" in at:
        return "{file}:{line}: {source}".format_map(at)
    return "{run} run, step {step}".format_map(at)


def _proved_text(proved: Any) -> str:
    if isinstance(proved, float):
        return f"±{rounded_up(proved, 2):.2g}"
    first, last = proved
    return str(first) if first == last else f"{first} to {last}"


def _margin_text(result: CaseResult) -> str:
    return "" if result.margin is None else f"{result.margin:.3g}"


def _claim(result: CaseResult) -> str | None:
    if result.case.claimed is UNCLAIMED or result.verdict == "unchecked":
        return None
    return "wrong" if claim_is_wrong(result) else "right"


def _item(result: CaseResult, claim: str | None, path: str | None) -> Item:
    if result.verdict == "unchecked":
        return Item(result.id, "error", f"unchecked: {result.reason}", file=path)
    if result.verdict in FAIR and claim != "wrong":
        status: Status = "warning" if result.remarks else "passed"
        return Item(result.id, status, result.verdict, result.remarks, file=path)
    headline = f"{result.verdict}, exact answer {answer_text(result.expected)}"
    if claim == "wrong":
        headline = f"wrong claimed value {answer_text(result.claimed)}; {headline}"
    details = list(case_details(result)) if result.verdict not in FAIR else result.remarks
    return Item(result.id, "failed", headline, details, file=path)


def _case_data(result: CaseResult, claim: str | None) -> dict[str, Any]:
    return {
        "id": result.id,
        "expected": result.expected,
        "claimed": result.claimed,
        "claim": claim,
        "verdict": result.verdict,
        "margin": result.margin,
        "margin_at": result.margin_at,
        "near": result.near,
        "proved": result.proved,
        "rtol": result.tolerance and result.tolerance.rtol,
        "atol": result.tolerance and result.tolerance.atol,
        "fragility": result.fragility and result.fragility._asdict(),
        "floats": result.floats,
        "model": result.model,
        "reason": result.reason,
        "needed": result.needed and {"rtol": result.needed.rtol, "atol": result.needed.atol},
        "remarks": result.remarks,
    }
