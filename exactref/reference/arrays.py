"""`RealArray`: what stands in for a float array. It keeps Reals in an object array."""

import math
from collections import UserList, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from exactref.arithmetic.kinds import kind_of
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.numbers.reading import as_stored, as_written

Items = NDArray[Any]
DType = np.dtype[Any]
_REARRANGING = frozenset(
    "copy diagonal flatten ravel repeat reshape squeeze swapaxes take transpose view".split()  # noqa: SIM905
)
_OF_THE_SHAPE = frozenset(["flags", "ndim", "shape", "size"])
_SEQUENCES = (list, tuple, deque, UserList, np.poly1d)
_IN_PLACE = frozenset(["partition", "sort"])


class RealArray(NDArrayOperatorsMixin):
    """Every item is a Real whose type is that of `dtype`."""

    __slots__ = ("dtype", "items")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, items: Items, dtype: DType) -> None:
        self.items, self.dtype = items, dtype

    def __getattr__(self, name: str) -> Any:
        if name in _OF_THE_SHAPE:
            return getattr(self.items, name)
        if name in ("T", "mT"):
            return RealArray(getattr(self.items, name), self.dtype)
        if name in _REARRANGING:
            return partial(self._rearranged, getattr(self.items, name))
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        run = current_run.get()
        if not callable(function := getattr(np, name, None)) or name == "resize":
            run.refuse(f"ndarray.{name} cannot be run exactly.")
        version = partial(run.exact_version(function), self)
        if name in _IN_PLACE:
            return lambda *args, **kwargs: self.fill(version(*args, **kwargs))
        return version() if name in ("real", "imag") else version

    def _rearranged(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if method.__name__ == "view" and (args or kwargs):
            current_run.get().refuse("ndarray.view shows the bits of floats, so it is not exact.")
        return self._holding(method(*args, **kwargs))

    def _holding(self, items: Any) -> Any:
        return items if type(items) is Real else RealArray(items, self.dtype)

    def __getitem__(self, key: Any) -> Any:
        return self._holding(self.items[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        new = as_array(value, self.dtype).items
        if new.ndim and type(self.items[key]) is Real:  # An object array would hold it whole.
            np.zeros(1)[0] = np.zeros(new.shape)  # This raises, unless NumPy allows it.
        self.items[key] = new.flat[0] if new.size == 1 else new

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return map(self._holding, self.items)

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    def __bool__(self) -> bool:
        return bool(self.items)

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> NoReturn:
        current_run.get().refuse_callee()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """NumPy asks for this to store floats in an array of ints, and in code that we lack."""
        if dtype is None or np.dtype(dtype).kind not in "iubO":
            current_run.get().refuse_callee()
        return self.astype(dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return current_run.get().exact_version(function)(*args, **kwargs)

    def __copy__(self, *_: object) -> "RealArray":
        return RealArray(self.items.copy(), self.dtype)

    __deepcopy__ = __copy__

    def __repr__(self) -> str:
        return self._shown(repr)

    def __str__(self) -> str:
        return self._shown(str)

    def __format__(self, spec: str) -> str:
        return format(self.items[()] if not self.items.ndim else str(self), spec)

    def _shown(self, show: Callable[[Any], str]) -> str:
        run = current_run.get(None)
        if run and not run.printing:
            run.outside_model("the digits of an array turned into text")
        return show(shadow(self))

    @property
    def flat(self) -> "RealArray":
        if not self.items.flags.c_contiguous:  # A copy would lose what is written to it.
            items = self.items.flatten()
            items.flags.writeable = False
            return RealArray(items, self.dtype)
        return RealArray(self.items.reshape(-1), self.dtype)

    @flat.setter
    def flat(self, value: Any) -> None:
        self.items.flat[:] = as_array(value, self.dtype).items

    def fill(self, value: Any) -> None:
        self[...] = value

    def astype(self, dtype: Any, *_: Any, copy: bool = True, **__: Any) -> Any:
        cast = as_array(self, dtype)
        return cast.copy() if copy and cast is self else cast

    def item(self, *where: Any) -> Real:
        return self.items.item(*where).as_python()  # type: ignore[no-any-return]

    def tolist(self) -> Any:
        return each(Real.as_python, self.items).tolist()


def each(function: Callable[..., Any], *arrays: Any) -> Items:
    """Apply a function item by item, with broadcasting, and always give an array."""
    return boxed(np.frompyfunc(function, len(arrays), 1)(*arrays))


def boxed(value: Any) -> Items:
    if isinstance(value, np.ndarray):
        return value
    box = np.empty((), object)
    box[()] = value
    return box


def parsed(text: str) -> Real:
    """Read text as `float` does, but exactly."""
    run, near = current_run.get(), float(text)
    if not math.isfinite(near):
        return run.non_finite(near, kind_of(float))
    text = text.replace("_", "")
    return run.constant(as_stored(text) if run.stored else as_written(text))


def as_real(value: Any, number_type: type) -> Real:
    """Convert a scalar as `number_type(value)` would."""
    if type(value) is not Real:
        value = parsed(value) if isinstance(value, str) else _lifted(value)
    return value.run.cast(value, kind_of(number_type, value.kind.is_data))  # type: ignore[no-any-return]


def _lifted(value: Any) -> Real:
    if isinstance(value, RealArray):
        return value.item()
    return current_run.get().lift(math.nan if value is None else value)


def as_reals(items: Items, dtype: DType) -> RealArray:
    """Wrap an object array. It is copied only if an item needs converting, so views stay views."""
    wanted = dtype.type
    if not all(type(item) is Real and item.kind.type is wanted for item in items.flat):
        items = each(lambda item: as_real(item, wanted), items)
    return RealArray(items, dtype)


def as_array(value: Any, dtype: Any = None) -> Any:
    """Do what `np.asarray` does. A float array comes out as a RealArray."""
    if isinstance(value, RealArray):
        if dtype is None or value.dtype == dtype:
            return value
        return like(np.empty(0, dtype), value.items)
    if type(value) is Real and (dtype is None or np.dtype(dtype).kind == "f"):
        return like(np.empty(0, dtype or value.kind.type), boxed(value))
    plain = np.asarray(shadow(value), dtype)
    if plain.dtype.kind not in "fc" and (plain is value or not holds_reals(value)):
        return plain
    return like(plain, np.array(unwrapped(value), object))


def like(plain: Any, exact: Any) -> Any:
    """Give an exact result the types and dtypes of the plain one."""
    if isinstance(plain, list | tuple):
        parts = [like(*pair) for pair in zip(plain, exact, strict=True)]
        return type(plain)(*parts) if hasattr(plain, "_fields") else type(plain)(parts)
    if isinstance(exact, RealArray):
        exact = exact.items
    if isinstance(plain, float | np.floating):
        return as_real(boxed(exact).item(), type(plain))
    if isinstance(plain, np.generic):
        return like(np.asarray(plain), boxed(exact))[()]
    if not isinstance(plain, np.ndarray):
        return exact
    items = boxed(exact)
    if plain.dtype.kind == "c":
        current_run.get().refuse("complex numbers cannot be run exactly.")
    if plain.dtype.kind == "f":
        return as_reals(items.astype(object, copy=False), plain.dtype)
    if items.dtype == object and plain.dtype.kind in "US":
        return each(str, items).astype(plain.dtype.kind)
    if items.dtype == object and plain.dtype == object:
        return each(lambda item: item.as_python() if type(item) is Real else item, items)
    return items.astype(plain.dtype, copy=False)


def shadow(value: Any) -> Any:
    """Put nearby floats in place of Reals, to learn a result's shape, dtype or error from NumPy."""
    if type(value) is Real:
        return value.kind.type(value.estimate())
    if isinstance(value, RealArray):
        near = np.fromiter(map(Real.estimate, value.items.flat), float, value.items.size)
        return near.astype(value.dtype, copy=False).reshape(value.items.shape)
    if isinstance(value, np.ndarray) and holds_reals(value):
        return each(shadow, value)
    return _inside(shadow, value)


def unwrapped(value: Any) -> Any:
    """Put object arrays in place of RealArrays."""
    return value.items if isinstance(value, RealArray) else _inside(unwrapped, value)


def _inside(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, _SEQUENCES):
        return (tuple if isinstance(value, tuple) else list)(map(change, value))
    return {key: change(item) for key, item in value.items()} if type(value) is dict else value


def holds_reals(value: Any) -> bool:
    if isinstance(value, _SEQUENCES):
        return any(map(holds_reals, value))
    if isinstance(value, np.ndarray):
        return value.dtype == object and any(map(holds_reals, value.flat))
    return holds_reals([*value.values()]) if type(value) is dict else isinstance(value, _EXACT)


def holds_floats(value: Any, depth: int = 2) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "fc"
    if isinstance(value, list | tuple):
        return depth > 0 and any(holds_floats(item, depth - 1) for item in value[:64])
    return isinstance(value, float | complex)


def as_floats(value: Any) -> RealArray:
    """Make a float array, of float64 unless it is one already."""
    array = as_array(value)
    return array if isinstance(array, RealArray) else as_array(array, float)


def scalar_or_array(array: Any) -> Any:
    return array if array.ndim else array[()]


_EXACT = (Real, RealArray)
