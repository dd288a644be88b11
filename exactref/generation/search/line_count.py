"""Measuring a run in lines, not seconds, so that a seed gives the same cases on any machine."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from types import FrameType
from typing import Any

import numpy as np

from exactref.arithmetic.stops import Stop
from exactref.collector import collector_paused

_NUMPY_LINE = 30  # Plain lines that one line of NumPy code counts for.
_LIBRARY_CALL = 60  # Lines that a call of a library's Python code counts for.


@dataclass
class LineCounter:
    file: str | None
    most: float
    weight: int  # Of one line.
    lines: int = 0
    jumps: list[tuple[int, int]] = field(default_factory=list)  # From one line to another.
    _last: int = 0

    @property
    def paths(self) -> frozenset[str]:
        """Name each run of two and of three jumps, such as one branch taken after another."""
        triples = zip(self.jumps, self.jumps[1:], self.jumps[2:], strict=False)
        runs = {*pairwise(self.jumps), *triples}
        return frozenset(f"the jumps {', '.join(f'{a}-{b}' for a, b in run)}" for run in runs)

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename == self.file:
            return self.on_line
        if frame.f_back and frame.f_back.f_code.co_filename == self.file:
            self.lines += _LIBRARY_CALL
        return None

    def on_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.lines += self.weight
        if event == "line" and frame.f_code.co_name[0] != "<":
            if frame.f_lineno != self._last + 1:
                self.jumps.append((self._last, frame.f_lineno))
            self._last = frame.f_lineno
        if self.lines > self.most:
            raise Stop(TimeoutError("it runs far longer than on any example"))
        return self.on_line


@contextmanager
def counting_lines(function: Callable[..., Any], most: float) -> Iterator[LineCounter]:
    """Count the lines run in the function's file, and stop the run after `most`."""
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None)
    uses_numpy = any(value is np for value in getattr(function, "__globals__", {}).values())
    counter = LineCounter(code and code.co_filename, most, _NUMPY_LINE if uses_numpy else 1)
    earlier = sys.gettrace()
    with collector_paused():  # Its callbacks would count as calls, and come at any time.
        sys.settrace(counter.on_call)
        try:
            yield counter
        finally:
            sys.settrace(earlier)
