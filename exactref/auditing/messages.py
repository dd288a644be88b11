"""A judged call in words: in full for a maintainer, or with nothing to give away for a learner."""

import math
import re
from collections.abc import Iterator
from itertools import islice

from exactref import verdicts
from exactref.accuracy import leaf_errors
from exactref.answers import agrees, error_of, leaf_paths, leaves, leaves_of_each
from exactref.auditing.judging import Attempt
from exactref.auditing.outcomes import CaseOutcome
from exactref.auditing.protocol import as_json
from exactref.exercise import Exercise
from exactref.files.json_text import json_text
from exactref.numbers.rounding import Format
from exactref.numbers.text import brief, rounded_up
from exactref.records import Answer, Args

LONGEST_INPUT = 600
# These never quote a solution, whose messages and type names could carry a hidden input.
_FAULTS = {
    "value": "the answer differs",
    "shape": "the result has the wrong shape",
    "type": "the result holds a value of the wrong type",
    "container": "the result must be an array",
    "dtype": "the array has the wrong dtype",
    "error": "it raised an exception or its process ended",
    "timeout": "it took too long",
}
_SKIPPED = "not run, since the solution had already hung or died twice"


def open_outcome(attempt: Attempt, form: Format) -> CaseOutcome:
    result, reply = attempt.result, attempt.reply
    message = "" if attempt.verdict == "pass" else _message(attempt, form)
    details = [f"input: {_input_text(attempt.call.args)}"] if message and not reply.loading else []
    if message and attempt.call.arrays and not (reply.loading or reply.skipped):
        details.append(f"passed as NumPy arrays: {', '.join(attempt.call.arrays)}")
    if attempt.fault in ("value", "type"):
        details += _differences(attempt)
    if reply.output:
        details.append(f"its last output: {reply.output}")
    outcome = CaseOutcome(result.id, attempt.verdict, message, details, reply.line)
    outcome = outcome._replace(args=result.case.args, expected=result.expected, got=reply.value)
    errors = [] if reply.failure else list(leaf_errors(result.expected, attempt.got, form))
    if not (errors and (tolerance := result.tolerance)):
        return outcome
    bounds = [
        rounded_up(x, 2) if isinstance(x, float) and x < 1e308 else x for x in result.proved or ()
    ]
    return outcome._replace(
        ulps=float(f"{max(each.ulps for each in errors):.3g}"),
        share=float(f"{max(each.share(tolerance) for each in errors):.3g}"),
        proved=bounds or None,
    )


def hidden_outcome(attempt: Attempt, number: int) -> CaseOutcome:
    message = _FAULTS.get(attempt.fault or attempt.verdict, "")
    message = _SKIPPED if attempt.reply.skipped else message
    return CaseOutcome(hidden_id(number), attempt.verdict, message, hidden=True)


def hidden_id(number: int) -> str:
    return f"hidden-{number}"


def with_evidence(outcome: CaseOutcome, attempt: Attempt, exercise: Exercise) -> CaseOutcome:
    if attempt.fault != "value":
        return outcome
    evidence = verdicts.evidence(exercise, attempt.result, attempt.reply.value)
    return outcome._replace(details=[*outcome.details, *evidence])


def _input_text(args: Args) -> str:
    """Spell arguments as `exactref run` takes them."""
    values = {name: _compact(json_text(as_json(value))) for name, value in args.items()}
    text = " ".join(f"{name}={value}" for name, value in values.items())
    return text if len(text) <= LONGEST_INPUT else text[:LONGEST_INPUT] + "..."


def _compact(text: str) -> str:
    """Drop the spaces between the items of JSON, but not those inside its strings."""
    return re.sub(r'("(?:[^"\\]|\\.)*")| ', r"\1", text)


def _message(attempt: Attempt, form: Format) -> str:
    result, reply = attempt.result, attempt.reply
    if reply.failure:
        place = f" (line {reply.line})" if reply.line and "line" not in reply.message else ""
        stage = "while loading, " if reply.loading else ""
        return _SKIPPED if reply.skipped else stage + " ".join(reply.message.split()) + place
    if attempt.fault == "container":
        has_floats = all(isinstance(leaf, float) for leaf in leaves(result.expected))
        wanted = "a float array" if has_floats else "an array"
        return f"returned a {reply.type}, but must return {wanted}. Wrap it in np.array()"
    if attempt.fault == "dtype":
        return f"returned an array of {reply.dtype}, but must return {form.name}"
    both = f"expected {brief(result.expected)}, got {brief(reply.value)}"
    if attempt.verdict == "rounding":
        return f"{both}, as does {attempt.witness}: this case hangs on rounding"
    if attempt.verdict == "undecided":
        return f"{both}, which rounding may explain, since this case is {result.verdict}"
    is_misshapen = attempt.fault in ("shape", "type") and reply.value is not None
    return f"{both}: {_FAULTS[str(attempt.fault)]}" if is_misshapen else both


def _differences(attempt: Attempt) -> Iterator[str]:
    """Point at the worst float, and at the first count or text that the message leaves unclear."""
    expected, tolerance = attempt.result.expected, attempt.result.tolerance
    pairs = enumerate(leaves_of_each(expected, attempt.got))
    misses = [
        (index, want, have) for index, (want, have) in pairs if not agrees(want, have, tolerance)
    ]
    floats = [miss for miss in misses if isinstance(miss[1], float) and math.isfinite(miss[1])]
    if floats and tolerance and attempt.fault == "value":
        index, want, have = max(reversed(floats), key=lambda miss: error_of(*miss[1:]))
        yield (
            f"entry {_place(expected, index)} is {brief(have)} for {want!r}: "
            f"error {error_of(want, have):.2g}, allowed {tolerance.allowed(want):.2g}"
        )
    others = [miss for miss in misses if not isinstance(miss[1], float)]
    is_unclear = attempt.fault == "type" or "..." in brief(expected)
    if others and isinstance(expected, list | dict) and is_unclear:
        index, want, have = others[0]
        yield f"entry {_place(expected, index)} is {brief(have)} for {brief(want)}"


def _place(answer: Answer, index: int) -> str:
    """Name a leaf: by its number in a flat list, and else by the way to it."""
    path = next(islice(leaf_paths(answer), index, None))
    is_nested = len(path) > 1 or isinstance(answer, dict)
    return "".join(f"[{brief(key)}]" for key in path) if is_nested else str(index)
