"""A Jupyter notebook as the script that its code cells make."""

import json
import re
from bisect import bisect_right
from typing import NamedTuple

from exactref.auditing.outlines import parsed
from exactref.errors import InputError

# Cell magics whose body is Python. Under any other, such as %%bash, the cell is left out.
_PYTHON_MAGICS = ("time", "timeit", "capture", "prun", "writefile", "file")
_MAGIC_LINE = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!]|\?|[\w.]+\?+$|pip install ).*", re.M)


class Notebook(NamedTuple):
    script: bytes
    starts: tuple[int, ...]  # The script's line at which each cell begins.


def read_notebook(content: bytes) -> Notebook:
    try:
        cells = [
            _python("".join(cell["source"]), number) if cell["cell_type"] == "code" else ""
            for number, cell in enumerate(json.loads(content)["cells"], 1)
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("it is no notebook of format 4. Save it again from Jupyter") from None
    starts = [1]
    for cell in cells:
        starts.append(starts[-1] + cell.count("\n") + 1)
    return Notebook("\n".join(cells).encode(errors="replace"), tuple(starts[:-1]))


def place_in(starts: tuple[int, ...], line: int) -> str:
    """Name a line of the script as the notebook shows it.

    >>> place_in((1, 2, 7), 3)
    'cell 2, line 2'
    """
    number = bisect_right(starts, line)
    return f"cell {number}, line {line - starts[number - 1] + 1}"


def _python(cell: str, number: int) -> str:
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    if (magic := re.match(r"\s*%%(\w+)", cell)) and magic[1] not in _PYTHON_MAGICS:
        return ""
    for text in (cell, _MAGIC_LINE.sub(r"\1pass", cell)):
        if parsed(text):
            return text
    # As in Jupyter, a broken cell fails alone. The assignment never runs: it shows which
    # functions the cell was meant to define.
    names = " = ".join([*re.findall(r"\bdef ([A-Za-z_]\w*)", cell, re.ASCII), "_"])
    return f"if exec(compile({text!r}, 'cell {number}', 'exec')): {names} = None"
