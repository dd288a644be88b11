"""Judging without exactref: functions whose source is copied into exports.

Each uses no other name of this module, so an export takes only those that it needs. They run on
Python 3.8, and carry no annotations that would need an import.
"""


def _as_plain(answer: object) -> object:
    """Turn arrays, tensors, tuples, sets and NumPy scalars into what JSON holds."""
    import decimal
    import json
    import numbers

    def key_text(key: object) -> str:
        return key if isinstance(key, str) else json.dumps(key, default=str)

    def plain(value: object) -> object:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, (list, tuple)):
            return [plain(item) for item in value]
        if isinstance(value, (set, frozenset)):
            return sorted(map(plain, value), key=key_text)
        if hasattr(value, "items"):
            return {key_text(plain(key)): plain(item) for key, item in value.items()}
        if isinstance(value, numbers.Integral):
            return value if isinstance(value, bool) else int(value)
        return float(value) if isinstance(value, (numbers.Real, decimal.Decimal)) else value

    return plain(answer)


def _passes(
    got: object, expected: object, rtol: float = 0, atol: float = 0, decimals: object = None
) -> bool:
    """All but floats must be equal. A float needs |got - expected| <= atol + rtol*|expected|."""

    def close(have: object, want: object) -> bool:
        if isinstance(want, list):
            return isinstance(have, list) and len(have) == len(want) and all(map(close, have, want))
        if isinstance(want, dict):
            if not (isinstance(have, dict) and have.keys() == want.keys()):
                return False
            return all(close(have[key], want[key]) for key in want)
        if not isinstance(want, float):
            return type(have) is type(want) and have == want
        if isinstance(have, bool) or not isinstance(have, (int, float)):
            return False
        if want != want:
            return have != have
        number = round(have, decimals) if isinstance(decimals, int) else have
        finite = max(abs(number), abs(want)) <= 1.7976931348623157e308
        return number == want or (finite and abs(number - want) <= atol + rtol * abs(want))

    return close(got, expected)


def _call(function: object, args: "dict[str, object]", arrays: "list[str]") -> object:
    """Pass arguments by name, or in order if the function has other names for them."""
    import inspect

    assert callable(function)
    for name in arrays:
        if isinstance(args.get(name), (list, tuple)):
            import numpy

            args = {**args, name: numpy.array(args[name])}
    try:
        inspect.signature(function).bind(**args)
    except (TypeError, ValueError):
        return function(*args.values())
    return function(**args)


def _float_bits(dtype: str) -> int:
    """Give 64 for "float64" or "torch.float64", and 0 for a type that is no float."""
    return int(dtype.partition("float")[2] or 0)
