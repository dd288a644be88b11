"""The JSON Lines protocol: a request for each call, and a reply to each, in order."""

import json
from typing import Any, Literal, NamedTuple

from exactref.limits import MAX_NESTING
from exactref.numbers.text import brief
from exactref.records import Answer, Args

LONGEST_TEXT = 300  # Of a message, or any other string from a solution.
_NON_FINITE = ("Infinity", "-Infinity", "NaN")


class Call(NamedTuple):
    function: str
    args: Args  # As a float program receives them.
    arrays: tuple[str, ...] = ()  # The arguments to pass as NumPy arrays.

    def request(self) -> bytes:
        return json.dumps(self._asdict()).encode() + b"\n"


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

    @property
    def is_from_function(self) -> bool:
        """Tell whether the function itself returned or raised."""
        return not (self.loading or self.lost or self.skipped)

    @property
    def exception_name(self) -> str:
        return self.message.partition(":")[0]


def read_reply(line: bytes) -> Reply | None:
    """Read one line of a program's stdout. None means that it is a stray print."""
    if not line.lstrip().startswith(b"{") or not (b'"result"' in line or b'"error"' in line):
        return None
    try:
        data = json.loads(line)
        if data.get("error") is not None:
            number = data.get("line")
            return Reply(
                failure="error",
                message=_text(data["error"]),
                line=number if type(number) is int and 0 < number < 2**31 else None,
                loading=data.get("loading") is True,
            )
        dtype, kind = (_text(data[key]) if key in data else None for key in ("dtype", "type"))
        return Reply(_answer(data["result"], MAX_NESTING), dtype, kind)
    except (ValueError, KeyError, RecursionError):
        shown = brief(line.decode(errors="replace"))
        return Reply(failure="error", message=f'replied {shown}, not JSON like {{"result": 1}}')


def _answer(value: Any, depth: int) -> Answer:
    if isinstance(value, list):
        return [_answer(item, depth - 1) for item in value] if depth else "<list>"
    if isinstance(value, str):
        return float(value) if value in _NON_FINITE else _text(value)
    return "<object>" if isinstance(value, dict) else value


def _text(value: Any) -> str:
    text = str(value).strip()
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "..."
