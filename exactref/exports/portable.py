"""Judging without exactref: functions whose source is copied into exports.

Each uses no other name of this module, so an export takes only those that it needs. They run on
Python 3.8, and carry no annotations that would need an import.
"""


def _as_plain(answer: object) -> object:
    """Turn arrays, tensors, tuples and NumPy scalars into lists and built-in numbers."""

    def plain(value: object) -> object:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, (list, tuple)):
            return [plain(item) for item in value]
        return float(value) if isinstance(value, float) else value

    return plain(answer)


def _passes(
    got: object, expected: object, rtol: float = 0, atol: float = 0, decimals: object = None
) -> bool:
    """Counts must be equal. A float needs |got - expected| <= atol + rtol*|expected|."""

    def close(have: object, want: object) -> bool:
        if isinstance(want, list):
            return isinstance(have, list) and len(have) == len(want) and all(map(close, have, want))
        if not isinstance(want, float):
            return type(have) is type(want) and have == want
        if isinstance(have, bool) or not isinstance(have, (int, float)):
            return False
        number = round(have, decimals) if isinstance(decimals, int) else have
        finite = max(abs(number), abs(want)) <= 1.7976931348623157e308
        return number == want or (finite and abs(number - want) <= atol + rtol * abs(want))

    return close(got, expected)


def _call(function: object, args: "dict[str, object]") -> object:
    """Pass arguments by name, or in order if the function has other names for them."""
    import inspect

    assert callable(function)
    try:
        inspect.signature(function).bind(**args)
    except (TypeError, ValueError):
        return function(*args.values())
    return function(**args)


def _is_float_array(answer: object, bits: int) -> bool:
    """Tell whether `answer` is an array or tensor of floats with at least so many bits."""
    dtype = str(getattr(answer, "dtype", "")).split(".")[-1]
    return dtype.startswith("float") and dtype[5:].isdigit() and int(dtype[5:]) >= bits
