"""What to say of a test that passes, but is not sound: the call, the cause, and what to do."""

import bisect
from typing import Any

from exactref.answers import is_finite, leaves
from exactref.arithmetic.stops import Line
from exactref.numbers.text import brief
from exactref.rechecking.exact_calls import EXACT, ExactCall
from exactref.rechecking.outcomes import LAST_DIGITS, RecheckedTest
from exactref.rechecking.reruns import Rerun, Reruns
from exactref.rechecking.ties import rounding_tie
from exactref.rechecking.values import merged, pairs
from exactref.rechecking.watched_calls import Outcome
from exactref.records import Tolerance
from exactref.verdicts.causes import cause_of
from exactref.verdicts.proofs import Gap
from exactref.verdicts.tolerances import FAR_TOO_LOOSE, covering
from exactref.verdicts.witnesses import STORED_READING

# Relative errors to try a test with. The first is a few floats' spacing.
_ERRORS = [float(f"{digit}e{power}") for power in range(-16, -1) for digit in (1, 2, 5)][2:]
ALLOW_ROUNDING = "Compare with the exact answer, within a little more than rounding needs."
_ALLOW_THE_CHOICE = "Fix the sign or the order in the code, or let the test accept either."
_MOVE_THE_INPUT = "Change an input a little, so that the answer does not hang on rounding."


def found(
    test: RecheckedTest,
    call: ExactCall,
    name: str,
    witness: Outcome,
    rerun: Rerun,
    reruns: Reruns,
    fails_exactly: bool,
) -> RecheckedTest:
    """Describe a test that fails when `call` gives `witness`, as in the run of that name."""
    test = about(test, call)._replace(failure=rerun.ending.message)
    is_far = call.strays(witness) != call.real
    if is_far and name == EXACT and fails_exactly and _is_beyond_doubt(call):
        cause, why = explained(call, call.real)
        fix = "Expect the exact answer. If the test is right, mend the code: it passes by rounding."
        return test._replace(verdict="wrong", cause=cause, reason=why, fix=fix)
    test = test._replace(verdict="fragile", witness=call.made.shown(witness))
    if is_far:
        cause, why = explained(call, call.real if name == EXACT else witness, name)
        fix = _ALLOW_THE_CHOICE if cause == "arbitrary choice" else _MOVE_THE_INPUT
        test = test._replace(cause=cause, reason=why, fix=fix)
        if call.proof.obstacle:
            return test
    up, down = (_accepted(call, witness, side, reruns) for side in (1, -1))
    test = test._replace(accepted=_tolerance(call, witness, float(f"{(up + down) / 2:.0e}")))
    if is_far and (up or down or not call.is_near(call.real, call.exact)):
        is_useful = test.needed and test.needed.rtol < FAR_TOO_LOOSE
        return test._replace(fix=ALLOW_ROUNDING) if is_useful else test
    if max(up, down) > max(1e-9, 1000 * min(up, down)):
        reason = "The exact answer is on the very edge of what the test accepts, as at a tie."
        return test._replace(cause="tie", reason=reason, fix=_MOVE_THE_INPUT, accepted=None)
    if up or down:
        reason = "The tolerance is tighter than ordinary rounding."
        return test._replace(cause="tolerance", reason=reason, fix=ALLOW_ROUNDING)
    reason = "It compares every digit of a float."
    return test._replace(cause=LAST_DIGITS, reason=reason, fix=ALLOW_ROUNDING)


def loose(test: RecheckedTest, call: ExactCall, side: int) -> RecheckedTest:
    return about(test, call)._replace(
        verdict="loose",
        reason=f"It passes with results that are 1% too {'large' if side > 0 else 'small'}.",
        fix=ALLOW_ROUNDING,
    )


def about(test: RecheckedTest, call: ExactCall) -> RecheckedTest:
    made, sized = call.made, [*pairs(call.exact, call.errors)]
    sized = [(abs(exact), error) for exact, error in sized if error]
    is_bounded = sized and all(is_finite(error) for _, error in sized)
    arguments = [*map(_text, made.args), *(f"{k}={_text(v)}" for k, v in made.kwargs.items())]
    return test._replace(
        line=made.line or test.line,
        call=f"{made.watched.function.__qualname__}({', '.join(arguments)})",
        exact=call.made.shown(call.exact),
        got=call.made.shown(call.real),
        needed=covering(sized) if is_bounded else None,
    )


def _text(value: Any) -> str:
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    if " at 0x" in repr(value):  # An address would change from run to run.
        return f"<{type(value).__name__}>"
    return brief(value.tolist() if hasattr(value, "tolist") else value)


def _is_beyond_doubt(call: ExactCall) -> bool:
    """Tell that no convention, and no rounding before the call, has a say in its exact answer."""
    if call.proof.unmodelled or rounding_tie(call.proof):
        return False
    if not call.has_rounded_data:
        return True
    is_a_branch = call.proof.obstacle and call.proof.obstacle.gap is Gap.COMPARISON
    return not is_a_branch and call.is_near(call.answer(STORED_READING), call.exact)


def explained(call: ExactCall, got: Outcome, name: str = "") -> tuple[str, str]:
    if tie := rounding_tie(call.proof):
        place = Line(*tie.site)
        return "tie", f"A value is exactly halfway where it is rounded, at {place}: {place.source}"
    cause, why = cause_of(call.result, call.proof, call.form, name, got)
    if "tie" in cause and call.proof.obstacle and (comparison := call.proof.obstacle.comparison):
        why = f"{why} The line is: {Line(*comparison.site).source}"
    return cause, why


def _accepted(call: ExactCall, witness: Outcome, side: int, reruns: Reruns) -> float:
    """Find the largest error of one sign that the test takes, where `witness` differs."""

    def fails(error: float) -> bool:
        def moved(real: Any, other: Any, exact: Any) -> Any:
            if type(real) is not float or real == other:
                return real
            return real + side * 0.99 * error * (abs(real) if exact else 1)

        rerun = reruns.only(call, merged(moved, call.real, witness, call.exact))
        return rerun.fails or not rerun.changed

    least = bisect.bisect(_ERRORS, 4 * call.form.unit)
    if fails(_ERRORS[least]):
        return 0.0
    return _ERRORS[bisect.bisect_left(_ERRORS, True, least + 1, key=fails) - 1]


def _tolerance(call: ExactCall, witness: Outcome, error: float) -> Tolerance:
    moved = [exact for real, other, exact in pairs(call.real, witness, call.exact) if real != other]
    return Tolerance(error, 0.0) if any(leaves(moved)) else Tolerance(0.0, error)
