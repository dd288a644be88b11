"""Whether two results differ only in their last digits."""

from typing import Any

from exactref.answers import is_finite, leaves
from exactref.numbers.rounding import Format
from exactref.rechecking.printed import alike
from exactref.rechecking.values import pairs
from exactref.records import Answer, Tolerance

# How far apart, relatively, two results may be that differ only in their last digits.
_LAST_DIGITS = {"float64": 1e-12, "float32": 1e-4, "float16": 0.02, "bfloat16": 0.1}


class Digits:
    def __init__(self, given: Answer, exact: Answer, form: Format) -> None:
        self.tolerance = Tolerance(_LAST_DIGITS[form.name], 0.0)
        self._largest = max(map(abs, filter(is_finite, leaves([given, exact]))), default=0) or 1
        # The largest argument that was itself rounded, such as 1 / 3.
        floats = (x for x in leaves(given) if isinstance(x, float) and is_finite(x))
        self.rounded_argument = max((abs(x) for x in floats if float(f"{x:.14e}") != x), default=0)

    def are_near(self, answer: Answer, exact: Answer) -> bool:
        return all(self._is_near(*pair) for pair in pairs(answer, exact))

    def _is_near(self, a: Any, b: Any) -> bool:
        if isinstance(a, str) and isinstance(b, str):
            return a == b or alike(a, b, lambda x, y: self._is_near(float(x), float(y)))
        if not (float in (type(a), type(b)) and is_finite(a) and is_finite(b)):
            return bool(a == b) or (a != a and b != b)
        # What cancels to zero has no digits of its own, and nor has the noise of an argument.
        scale = max(abs(b), self.rounded_argument if b else self._largest)
        return bool(abs(a - b) <= self.tolerance.allowed(scale))
