"""The checksum by which exactref knows a file that it wrote, and that nobody has edited since.

It stands in the file, so it outlasts a copy or a checkout. It guards against slips, not forgery.
"""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator

JSON_KEY = "exactref_checksum"
_CHECKSUM = re.compile(rb"exactref:([0-9a-f]{16})")
_BLANK = "exactref:" + "0" * 16
_TAG = f"\n<!-- checksum {_BLANK} -->\n"
_LAST_LINES = {"python": f"\n# checksum {_BLANK}\n", "html": _TAG, "junit": _TAG, "markdown": _TAG}


def with_checksum(text: str, form: str) -> str:
    """Add the checksum where those who read the format `form` pass over it.

    >>> print(with_checksum('{"a": 1}', "json"), end="")
    {"a": 1, "exactref_checksum": "exactref:..."}
    """
    return "".join(pieces_with_checksum([text], form))


def pieces_with_checksum(pieces: Iterable[str], form: str) -> Iterator[str]:
    """Do so for a text too long to hold whole. The last piece takes the checksum."""
    digest, held = hashlib.sha256(), ""
    for piece in pieces:
        digest.update(_counted(encoded(held)))
        yield held
        held = piece
    last = _with_blank(held, form)
    digest.update(_counted(encoded(last)))
    before, _, after = last.rpartition(_BLANK)
    yield f"{before}exactref:{digest.hexdigest()[:16]}{after}"


def is_unedited(content: bytes) -> bool:
    digest = hashlib.sha256(_counted(content)).hexdigest()[:16]
    return digest.encode() in _CHECKSUM.findall(content)


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # JSON can hold half a surrogate pair.


def _counted(content: bytes) -> bytes:
    # Git may change the ends of lines, which is no edit.
    return _CHECKSUM.sub(b"", content).replace(b"\r\n", b"\n")


def _with_blank(text: str, form: str) -> str:
    if form in ("json", "gradescope"):
        field = f'"{JSON_KEY}": "{_BLANK}"'
        field = field if form == "json" else f'"extra_data": {{{field}}}'
        return f"{text.rstrip().removesuffix('}').rstrip()}, {field}}}\n"
    if form == "deep-ml":  # It allows no other key, so the last test gets a comment.
        before, key, after = text.rpartition('",\n    "expected_output"')
        return f"{before}  # {_BLANK}{key}{after}"
    if form == "csv":
        return _with_column(text)
    return text + _LAST_LINES.get(form, f"\nchecksum {_BLANK}\n")


def _with_column(text: str) -> str:
    mark = "\ufeff" * text.startswith("\ufeff")
    names, *rows = csv.reader(io.StringIO(text.removeprefix(mark), newline=""))
    cells = ["checksum", _BLANK, *[""] * len(rows)]
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\r\n" if text.endswith("\r\n") else "\n")
    filled = [names, *(rows or [[""] * len(names)])]
    writer.writerows([*row, cell] for row, cell in zip(filled, cells, strict=False))
    return mark + table.getvalue()
