"""The one judge: from what a proof leaves open to a witness, its cause and a nearby fix."""

from collections.abc import Callable, Iterable, Sequence

from exactref.answers import agrees
from exactref.records import (
    FAIR,
    Answer,
    Args,
    Case,
    CaseResult,
    Doubt,
    Fragility,
    ProvedChange,
    Settings,
    Tolerance,
)

Prove = Callable[[Sequence[Case], Settings], Iterable[CaseResult | Doubt]]


def judge(prove: Prove, cases: Sequence[Case], settings: Settings) -> list[CaseResult]:
    return [
        _resolve(prove, found, settings) if isinstance(found, Doubt) else found
        for found in prove(cases, settings)
    ]


def _resolve(prove: Prove, doubt: Doubt, settings: Settings) -> CaseResult:
    if not settings.witnesses:
        return doubt.without_witness()
    result = doubt.result
    floats: dict[str, Answer] = {}
    for runs in doubt.runs():
        floats |= runs
        for witness, answer in runs.items():
            if not agrees(result.expected, answer, result.tolerance):
                fix = _nearest_fix(prove, doubt, settings)
                fragility = Fragility(witness, answer, *doubt.cause(witness, answer), fix)
                return result._replace(
                    verdict="fragile", reason=None, fragility=fragility, floats=floats
                )
    return doubt.without_witness()._replace(floats=floats)


def _nearest_fix(prove: Prove, doubt: Doubt, settings: Settings) -> Args | None:
    case = doubt.result.case
    for change in doubt.changes():
        if isinstance(change, ProvedChange):
            return dict(change)
        if isinstance(change, Tolerance):
            changed, fix = case._replace(tolerance=change), {"atol": change.atol}
        else:
            changed, fix = case._replace(args={**case.args, **change}), dict(change)
        [result] = judge(prove, [changed], settings._replace(witnesses=False))
        if result.verdict in FAIR:
            return fix
    return None
