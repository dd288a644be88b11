"""Deep-ML's tests.json: for each case, one `print` of a call, and the text that it must print."""

import inspect
from collections.abc import Mapping

import numpy as np

from exactref.exercise import Exercise
from exactref.exports.bundles import Bundle, FairTest, fill, literal
from exactref.exports.portable import _as_plain
from exactref.exports.printing import printed_expression
from exactref.files.json_text import json_text
from exactref.reference.arguments import call_of
from exactref.reference.program import Program


def deep_ml_text(bundle: Bundle) -> str:
    # Where an exercise takes both lists and arrays, the cases take turns.
    forms = bundle.exercise.array_forms()
    entries = [
        _entry(bundle.exercise, test, forms[number % len(forms)])
        for number, test in enumerate(bundle.tests)
    ]
    return json_text(entries, indent=2) + "\n"


def _entry(exercise: Exercise, test: FairTest, arrays: tuple[str, ...]) -> dict[str, str]:
    call = _call_text(exercise, test, arrays) + ".tolist()" * (test.array_bits is not None)
    unordered = not exercise.hooks and _holds_a_set(_plain_result(exercise, test, arrays))
    if not unordered and (expression := printed_expression(test, call)):
        source = f"print({expression})"
        # The same expression on the exact answer gives the text to expect.
        output = str(
            eval(str(printed_expression(test, "answer")), {"np": np, "answer": test.expected})
        )
    else:
        expected = _as_plain(test.expected)
        source = fill("deep_ml.py", call=call, expected=expected, tolerance=test.tolerance).strip()
        output = literal(expected)
    return {"test": "import numpy as np\n" * ("np." in source) + source, "expected_output": output}


def _call_text(exercise: Exercise, test: FairTest, arrays: tuple[str, ...]) -> str:
    signature = inspect.signature(exercise.reference).parameters
    positional = [name for name, p in signature.items() if p.kind is not p.KEYWORD_ONLY]
    parts = []
    for index, (name, value) in enumerate(test.args.items()):
        is_array = name in arrays and isinstance(value, list)
        text = f"np.array({literal(value)})" if is_array else literal(value)
        parts.append(text if positional[index : index + 1] == [name] else f"{name}={text}")
    return f"{exercise.name}({', '.join(parts)})"


def _plain_result(exercise: Exercise, test: FairTest, arrays: tuple[str, ...]) -> object:
    """Run the reference on floats. An exact answer holds lists where the function gave sets."""
    with np.errstate(all="ignore"):
        call = call_of(exercise.signature, test.args, arrays)
        return Program(exercise.reference, exercise.home).plain(call)


def _holds_a_set(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_holds_a_set, value))
    return isinstance(value, set | frozenset)
