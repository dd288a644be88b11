"""`Program`: a user's function, to be called on floats as it stands, or rewritten on a `Run`."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from exactref.answers import leaves
from exactref.arithmetic.run import Run, current_run
from exactref.exercise import Home
from exactref.reference import sources
from exactref.reference.arguments import Call, Spelled
from exactref.reference.arrays import as_array
from exactref.reference.guard import silenced
from exactref.reference.modules import importing_from
from exactref.reference.runtime import Runtime
from exactref.reference.state import restored
from exactref.reference.table.random_draws import generators


class Program(NamedTuple):
    function: Callable[..., Any]
    home: Home | None = None
    is_live: bool = False  # With no home: copy every module as it is, and execute none afresh.

    def plain(self, call: Call) -> Any:
        """Call the untouched function. Like an exact run, it starts from a fresh module."""
        function, home = self.function, self.home
        with importing_from(self.home), silenced():
            if home and home.name:
                module = ModuleType(home.module.__name__)
                vars(module).update({k: v for k, v in vars(home.module).items() if k[:2] == "__"})
                code = sources.module_code(sources.module_source(home.module), home.name, False)
                exec(code, vars(module))
                function = getattr(module, home.name)
            positional, named = _arguments(call, _plain_copy, np.array)
            with restored(function, home and home.module):
                return function(*positional, **named)

    @contextmanager
    def running(self, run: Run, call: Call) -> Iterator[Any]:
        """Call the rewritten function, and give its result. The run is live inside the block."""
        runtime, token = Runtime(run, self.home), current_run.set(run)
        runtime.twins.is_live = self.is_live
        try:
            with importing_from(self.home), silenced(), generators(call.seeded):
                function = runtime.exact_version(runtime.twins.of(self.function))
                positional, named = _arguments(call, _twin_maker(runtime, call), as_array)
                yield function(*positional, **named)
        except (Exception, SystemExit) as error:
            missing = getattr(error, "name", None) if isinstance(error, NameError) else None
            if stop := run.stopped or runtime.excused.get(missing or ""):
                raise stop from None
            raise
        finally:
            current_run.reset(token)
        if run.stopped:
            raise run.stopped


def _arguments(
    call: Call, fresh: Callable[[Any], Any], array: Callable[[Any], Any]
) -> tuple[list[Any], dict[str, Any]]:
    def made(place: str | int, value: Any) -> Any:
        is_array = place in call.arrays and isinstance(value, list | tuple | range)
        if is_array and {*map(type, leaves(value))} == {float}:
            return fresh(np.array(value))  # The same, with no walk of the lists.
        return array(fresh(value)) if is_array else fresh(value)

    positional = [made(*pair) for pair in enumerate(call.positional)]
    return positional, {name: made(name, value) for name, value in call.named.items()}


def _twin_maker(runtime: Runtime, call: Call) -> Callable[[Any], Any]:
    """With 16 bits, lists and arrays are the data. If there are none, every argument is."""
    values = [*call.positional, *call.named.values()]
    has_lists = any(not np.isscalar(value) and hasattr(value, "__len__") for value in values)

    def twin(value: Any) -> Any:
        is_data = not (has_lists and np.isscalar(value)) and not callable(value)
        runtime.twins.is_data = is_data and runtime.run.precision.is_16_bit
        try:
            return runtime.twins.of(value)
        finally:
            runtime.twins.is_data = False

    return twin


def _plain_copy(value: Any) -> Any:
    if type(value) is float or type(value) is int:
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_plain_copy, value))
    if type(value) is dict:
        return {key: _plain_copy(item) for key, item in value.items()}
    return float(value) if isinstance(value, Spelled) else copy.deepcopy(value)
