"""A test that fails as it stands: whom the exact answer sides with."""

import math
from decimal import Decimal

from exactref.rechecking.exact_calls import ExactCall
from exactref.rechecking.findings import ALLOW_ROUNDING, about, explained
from exactref.rechecking.outcomes import RecheckedTest, Side
from exactref.rechecking.printed import tokens
from exactref.rechecking.pytest_runs import Ending
from exactref.rechecking.reruns import Rerun, Reruns
from exactref.rechecking.values import pairs

_MOST_QUOTED = 50
NO_CALL = "It makes no call of the target."
_STEADY_THE_CODE = "make the code less sensitive to rounding."


def failing(test: RecheckedTest, ending: Ending, exact: Rerun, reruns: Reruns) -> RecheckedTest:
    test = test._replace(verdict="failing", line=ending.line or test.line, failure=ending.message)

    def mends(rerun: Rerun) -> bool:
        """A test that gets further, to fail on something else, has passed this check."""
        is_further = (rerun.ending.line or 0) > (ending.line or math.inf)
        return bool(rerun.changed) and (rerun.ending.kind == "passed" or is_further)

    if ending.is_only_layout:
        reason = "It gets the numbers that it expects, and only prints them in another way."
        return test._replace(reason=reason, fix="Expect what it prints now.")
    if not exact.calls or (exact.refusals and not mends(exact)):
        why = [*exact.refusals, NO_CALL][0]
        return test._replace(reason=f"There is no exact answer to go by. {why}")
    call = _suspect(ending, exact.changed if mends(exact) else exact.calls)
    if ending.is_an_error and not mends(exact):
        return test._replace(reason="It fails on the exact answers too, with an error.")
    test = about(test, call)._replace(line=test.line)
    is_near = call.is_near(call.real, call.exact)
    why = "The floats miss it in their last digits." if is_near else explained(call, call.real)[1]
    if mends(exact) or mends(reruns.only(call, call.exact)):
        fix = ALLOW_ROUNDING if is_near else _STEADY_THE_CODE.capitalize()
        reason = f"The exact answer sides with the test. {why}"
        return test._replace(sides_with="test", reason=reason, fix=fix)
    if not is_near:
        fix = f"Expect the exact answer, and {_STEADY_THE_CODE}"
        reason = f"The exact answer sides with neither. {why}"
        return test._replace(sides_with="neither", reason=reason, fix=fix)
    if _expects_other_digits(ending, call):
        side: Side = "code" if call.real == call.exact else "neither"
        reason = (
            "The test and the code differ only in their last digits, and the test's are not exact."
        )
        return test._replace(sides_with=side, reason=reason, fix=ALLOW_ROUNDING)
    return test._replace(
        sides_with="code",
        reason="The exact answer sides with the code.",
        fix="Expect the exact answer, or mend the code's formula if that is at fault.",
    )


def _suspect(ending: Ending, calls: list[ExactCall]) -> ExactCall:
    """Pick the last call on the failing line, or else the last whose result the failure quotes."""

    def evidence(call: ExactCall) -> tuple[bool, bool]:
        is_quoted = set(tokens(str(call.made.shown(call.real)))) <= set(tokens(ending.message))
        return call.made.line == ending.line, is_quoted

    return max(reversed(calls), key=evidence)


def _expects_other_digits(ending: Ending, call: ExactCall) -> bool:
    """Tell whether the failure quotes a number that is nearly, but not quite, a result."""
    quoted = [float(x) for x in tokens(ending.message) if isinstance(x, Decimal)]
    results = [*pairs(call.made.shown(call.real), call.made.shown(call.exact))][:_MOST_QUOTED]
    return any(
        call.is_near(number, exact)
        for _, exact in results
        for number in quoted
        if number not in [got for got, _ in results]
    )
