"""A user's function: what its signature says, how it is called, and what its result means."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from types import CodeType
from typing import Any

import numpy as np

from exactref.errors import InputError
from exactref.numbers.reading import as_received, as_written, entries
from exactref.numbers.rounding import nearest_float
from exactref.numbers.text import brief
from exactref.records import Answer, Args
from exactref.reference.guard import explained, silenced
from exactref.reference.number import Number, lift
from exactref.reference.run import FaultyReference, Run, Stop, current_run, is_short


def kind_of(annotation: Any) -> set[str]:
    """Reduce an annotation, evaluated or not, to the words that matter here.

    >>> sorted(kind_of("list[int] | None")), sorted(kind_of(tuple[int, float]))
    (['int', 'list'], ['float', 'list', 'mixed'])
    """
    # NDArray[float] prints with a shape type, tuple[int, ...] or the like, that is no list.
    text = re.sub(r"ndarray\[tuple\[.*?\]", "ndarray", str(annotation).lower())
    words = set(re.findall(r"[a-z]+", text))
    kind = words & {"int", "float", "bool", "str"}
    if "float" in kind and kind & {"int", "bool"}:
        kind = {"float", "mixed"}
    if "ndarray" in words:
        kind.add("array")
    if words & {"list", "tuple", "sequence"}:
        kind.add("list")
    return kind


class Reference:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not inspect.isroutine(function) and not hasattr(function, "__wrapped__"):
            raise InputError(f"a reference must be a Python function, not {brief(function)}.")
        self.function = function
        self.name: str = function.__name__
        self.signature = inspect.signature(function)
        parameters = self.signature.parameters.values()
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters):
            raise InputError(f"{self.name} takes *args or **kwargs. Name each of its parameters.")
        self.kinds = {p.name: kind_of(p.annotation) for p in parameters}
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self.returns = kind_of(self.signature.return_annotation)
        self.returns_array = "array" in self.returns and not self.returns & {"list", "int"}
        self.statement = inspect.getdoc(function) or f"Write {self.name}({', '.join(self.kinds)})."
        self._arrays: set[str] = set()
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._literals = {0.0, math.inf, *_float_literals(code.co_consts if code else ())}

    def array_parameters(self) -> tuple[str, ...]:
        """Name those annotated as arrays, and those that runs so far have needed as arrays."""
        return tuple(n for n, kind in self.kinds.items() if "array" in kind or n in self._arrays)

    def arguments(self, args: Args, run: Run | None, arrays: bool) -> dict[str, Any]:
        """Make fresh arguments: Numbers of `run`, or plain floats if there is none."""
        made: dict[str, Any] = {}
        for name, value in {**self.defaults, **args}.items():
            kind = self.kinds[name]
            if name not in args and isinstance(value, float) and not is_short(value):
                # The default was computed as the file loaded, so it is a float like any other.
                made[name] = value
                continue
            made[name] = _argument(value, name, kind, run, top=True)
            as_array = "array" in kind or (arrays and "list" not in kind)
            if as_array and isinstance(made[name], list):
                made[name] = np.array(made[name])
        return made

    def call(self, args: Args, run: Run | None, arrays: bool) -> Any:
        """Call the function once. What it raises passes through, for `explained`."""
        made = self.arguments(args, run, arrays)
        only = [p.name for p in self.signature.parameters.values() if p.kind is p.POSITIONAL_ONLY]
        token = current_run.set(run)
        try:
            with silenced():
                result = self.function(*map(made.pop, only), **made)
        except (Exception, SystemExit):
            if not (run and run.stopped):
                raise
        finally:
            current_run.reset(token)
        if run and run.stopped:
            raise run.stopped
        return result

    def answer(self, args: Args, run: Run, arrays: bool) -> Answer:
        """Call the function on Numbers. Any failure is an ExactrefError that names the line."""
        try:
            floats = "float" in self.returns and "mixed" not in self.returns
            answer = self._answer(self.call(args, run, arrays), run, floats)
        except (Exception, Stop, SystemExit) as error:
            raise explained(error) from error
        if arrays:
            made = self.arguments(args, None, arrays)
            self._arrays |= {name for name in args if isinstance(made[name], np.ndarray)}
        return answer

    def _answer(self, result: Any, run: Run, floats: bool) -> Answer:
        if isinstance(result, np.ndarray | np.generic):
            # An int among exact numbers, as from np.zeros_like, stands for a float.
            return self._answer(result.tolist(), run, floats or result.dtype == object)
        if isinstance(result, list | tuple):
            return [self._answer(item, run, floats) for item in result]
        if result is None or isinstance(result, bool):
            return result
        if isinstance(result, int) and not floats:
            return int(result)
        if isinstance(result, float) and abs(result) not in self._literals:
            raise FaultyReference(
                f"{self.name} returns the float {result!r}, which was not computed exactly. "
                "Start from an exact number, as in exactref.array(1) / 3 or exactref.sqrt(2)."
            )
        if isinstance(result, float) and math.isinf(result):
            return result
        if isinstance(result, Number | int | float | Fraction):
            return run.result(lift(run, result).value)
        raise FaultyReference(
            f"{self.name} returns {brief(result)}, but an answer holds only numbers, "
            "booleans and None, in lists, tuples or arrays."
        )


def _argument(value: Any, name: str, kind: set[str], run: Run | None, top: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _argument(item, f"{name}[{key!r}]", kind, run) for key, item in value.items()}
    if isinstance(value, list | tuple | range) or getattr(value, "shape", None):
        items = enumerate(entries(value, name))
        return [_argument(item, f"{name}[{i}]", kind, run) for i, item in items]
    if isinstance(value, bool | np.bool_) and not kind & {"int", "float"}:
        return bool(value)
    if value is None or callable(value) or (isinstance(value, str) and _is_text(value, kind)):
        return value
    if kind == {"bool"}:
        if value not in (0, 1):
            raise InputError(f"{name} is {brief(value)}, but must be true or false.")
        return bool(value)
    number = as_written(value, name)
    if "int" in kind:
        if number.denominator != 1:
            raise InputError(f"{name} is {brief(value)}, but must be a whole number.")
        return number.numerator
    if run:
        return run.read(number)
    # An unannotated int may be a number of steps, which a float could not be.
    return as_received(value) if top and "float" not in kind else nearest_float(number)


def _is_text(value: str, kind: set[str]) -> bool:
    numeric = kind & {"int", "float", "bool"}
    return "str" in kind or (not numeric and isinstance(as_received(value), str))


def _float_literals(constants: tuple[Any, ...]) -> Iterator[float]:
    for constant in constants:
        if isinstance(constant, CodeType):
            yield from _float_literals(constant.co_consts)
        elif isinstance(constant, tuple):
            yield from _float_literals(constant)
        elif isinstance(constant, float) and is_short(constant):
            yield abs(constant)
