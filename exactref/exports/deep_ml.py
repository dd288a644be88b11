"""Deep-ML's tests.json: for each case, Python that prints and the text that it must print."""

import inspect

from exactref.exports.source import Bundle, FairTest, fill, literal
from exactref.files.json_text import json_text


def deep_ml_text(bundle: Bundle) -> str:
    signature = inspect.signature(bundle.exercise.reference).parameters
    positional = [name for name, p in signature.items() if p.kind is not p.KEYWORD_ONLY]
    entries = [
        {"test": _snippet(bundle, test, positional), "expected_output": repr(test.expected)}
        for test in bundle.tests
    ]
    return json_text(entries, indent=2) + "\n"


def _snippet(bundle: Bundle, test: FairTest, positional: list[str]) -> str:
    def call(arrays: tuple[str, ...]) -> str:
        parts = []
        for index, (name, value) in enumerate(test.args.items()):
            text = f"np.array({literal(value)})" if name in arrays else literal(value)
            parts.append(text if positional[index : index + 1] == [name] else f"{name}={text}")
        return f"{bundle.exercise.name}({', '.join(parts)})"

    calls = list(map(call, bundle.exercise.array_forms()))
    return fill("deep_ml.py", bundle=bundle, test=test, calls=calls).strip()
