"""The JSON Lines protocol: a request for each call, and a reply to each, in order."""

import base64
import json
import math
from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Number
from typing import Any, Literal, NamedTuple

import cloudpickle

from exactref.answers import key_text, leaves
from exactref.limits import MAX_NESTING
from exactref.numbers.reading import NON_FINITE
from exactref.numbers.text import brief
from exactref.records import Answer, Args

LONGEST_TEXT = 300  # Of a message from a solution.
LEAST_ROOM, ROOM_FOR_A_LEAF = 2**16, 64  # Bytes of a reply that are read.


class Call(NamedTuple):
    function: str
    args: Args  # As a float program receives them.
    arrays: tuple[str, ...] = ()  # The arguments to pass as NumPy arrays.
    room: int = 2**26  # A longer reply cannot be right, and is not read. It is never sent.

    def request(self) -> bytes:
        args = as_json(self.args)
        request = {"function": self.function, "args": args, "arrays": self.arrays}
        if not _is_json(dict(self.args)):
            pickled = cloudpickle.dumps(dict(self.args), protocol=4)
            request["pickled"] = base64.b64encode(pickled).decode()
        return json.dumps(request).encode() + b"\n"


def room_for(expected: Answer) -> int:
    """Allow for any spelling of an answer of this size."""
    words = len(json.dumps(as_json(expected), default=str))
    return LEAST_ROOM + 2 * words + ROOM_FOR_A_LEAF * sum(1 for _ in leaves(expected))


def as_json(value: Any) -> Any:
    """Spell arguments or an answer in what strict JSON has.

    >>> as_json({(1, 2): {3}, "x": (math.inf, "1")})
    {'[1, 2]': [3], 'x': ['Infinity', '1']}
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key_text(key): as_json(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(as_json, value), key=key_text)
    if isinstance(value, list | tuple | range):
        return list(map(as_json, value))
    if isinstance(value, float) and not math.isfinite(value):
        return str(Decimal(value))
    is_plain = isinstance(value, str | Number | None) and not isinstance(value, complex)
    return value if is_plain else f"<{getattr(value, '__name__', type(value).__name__)}>"


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_json, value))
    return math.isfinite(value) if type(value) is float else isinstance(value, str | int | None)


class Reply(NamedTuple):
    """What came of one call. Its strings are the solution's own, so they are untrusted."""

    value: Answer = None
    dtype: str | None = None  # If it was an array or a tensor.
    type: str | None = None  # If it was any other Python object.
    failure: Literal["error", "timeout"] | None = None
    message: str = ""
    line: int | None = None
    loading: bool = False  # It failed before the function was called.
    lost: bool = False  # The process did not live to reply.
    output: str = ""  # The last that a lost process printed.
    skipped: bool = False  # The call was not made, since too many processes were lost.
    from_python: bool = False  # So the text "NaN" is no float.
    passed_over: tuple[tuple[str, int | None], ...] = ()  # Top-level errors, with their lines.

    @property
    def is_from_function(self) -> bool:
        """Tell whether the function itself returned or raised."""
        return not (self.loading or self.lost or self.skipped)

    @property
    def exception_name(self) -> str:
        return self.message.partition(":")[0]


def read_loaded(line: bytes) -> tuple[tuple[str, int | None], ...] | None:
    """Read the line with which the worker says that the solution has loaded."""
    if not line.startswith(b'{"loaded": '):
        return None
    try:
        return tuple(
            (short_text(text), line_number(number)) for text, number in json.loads(line)["loaded"]
        )[:9]
    except (ValueError, TypeError, RecursionError):
        return ()


def read_reply(line: bytes, room: int = LEAST_ROOM) -> Reply | None:
    """Read one line of a program's stdout. None means that it is a stray print."""
    if not line.lstrip().startswith(b"{") or not (b'"result"' in line or b'"error"' in line):
        return None
    if len(line) > room:
        if line.startswith(b'{"error": "'):
            return Reply(
                failure="error", message=short_text(line[11:room].decode(errors="replace"))
            )
        return Reply(f"<{len(line):,} bytes, far more than the answer takes>")
    try:
        data = json.loads(line)
        if data.get("error") is not None:
            return Reply(
                failure="error",
                message=short_text(data["error"]),
                line=line_number(data.get("line")),
                loading=data.get("loading") is True,
            )
        dtype, kind = (short_text(data[key]) if key in data else None for key in ("dtype", "type"))
        value = _answer(data["result"], MAX_NESTING)
        return Reply(value, dtype, kind, from_python=data.get("python") is True)
    except (ValueError, KeyError, RecursionError):
        shown = brief(line.decode(errors="replace"))
        return Reply(failure="error", message=f'replied {shown}, not JSON like {{"result": 1}}')


def with_floats(got: Answer, expected: Answer) -> Answer:
    """Read "NaN" and "Infinity" from another language as floats, unless text is expected."""
    if isinstance(got, list):
        fits = isinstance(expected, list | tuple) and len(expected) == len(got)
        return list(map(with_floats, got, expected if fits else [None] * len(got)))
    if isinstance(got, dict):
        wanted = {key_text(k): v for k, v in expected.items()} if isinstance(expected, dict) else {}
        return {key: with_floats(item, wanted.get(key)) for key, item in got.items()}
    return float(got) if got in NON_FINITE and not isinstance(expected, str) else got


def _answer(value: Any, depth: int) -> Answer:
    if isinstance(value, list):
        return [_answer(item, depth - 1) for item in value] if depth else "<list>"
    if isinstance(value, dict):
        return {key: _answer(item, depth - 1) for key, item in value.items()} if depth else "<dict>"
    return value


def line_number(number: Any) -> int | None:
    return number if type(number) is int and 0 < number < 2**31 else None


def short_text(value: Any) -> str:
    text = str(value).strip()
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "..."
