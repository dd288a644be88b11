"""`RealArray`: what stands in for an array of floats. It keeps Reals in an object array."""

import weakref
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from exactref.arithmetic.blocks import Block
from exactref.arithmetic.run import current_run, exactly

Items = NDArray[Any]
DType = np.dtype[Any]
_REARRANGING = {"compress", "copy", "diagonal", "flatten", "ravel", "repeat", "reshape", "squeeze"}
_REARRANGING |= {"swapaxes", "take", "transpose", "view"}
_IN_PLACE = {"partition", "sort"}


class RealArray(NDArrayOperatorsMixin):
    """Every item is a Real whose type is that of `dtype`, or else such a Complex."""

    __slots__ = ("_array", "block", "dtype")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, held: Items | Block, dtype: DType) -> None:
        self.dtype = dtype
        self._hold(held)

    def _hold(self, held: Items | Block) -> None:
        """A block stands for the items until something asks for them."""
        self.block = held if isinstance(held, Block) else None
        self._array = held.values if isinstance(held, Block) else held

    @property
    def items(self) -> Items:
        if self.block:
            self._hold(self.block.unpacked())
        return self._array

    def assign(self, other: "RealArray") -> None:
        """Do `self[...] = other`, but keep its block if no view could show the difference."""
        array, is_alike = weakref.ref(self._array), self._array.strides == other._array.strides
        if other.block and is_alike and self.shape == other.shape and self.dtype == other.dtype:
            if self.block:
                return self._hold(other.block)
            if self._array.base is None and self._array.flags.writeable:
                self._hold(other.block)
                if (viewed := array()) is None:  # A view would have kept it alive.
                    return None
                self._hold(viewed)
        self[...] = other
        return None

    def __getattr__(self, name: str) -> Any:
        if name in ("flags", "setflags"):
            return getattr(self.items, name)
        if name in ("T", "mT"):
            return RealArray(getattr(self.items, name), self.dtype)
        if name in _REARRANGING:
            return partial(self._rearranged, getattr(self.items, name))
        if name in ("conj", "conjugate") and self.dtype.kind == "f":
            return lambda: self
        if name in ("itemsize", "nbytes"):
            return self.dtype.itemsize * (self.size if name == "nbytes" else 1)
        if name == "strides":
            return tuple(n // self.items.itemsize * self.itemsize for n in self.items.strides)
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        run = current_run.get()
        if not callable(function := getattr(np, name, None)) or name == "resize":
            run.refuse(f"ndarray.{name} cannot be run exactly.")
        version = partial(exactly, function, self)
        if name in _IN_PLACE:
            return lambda *args, **kwargs: self.fill(version(*args, **kwargs))
        return version

    def _rearranged(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if method.__name__ == "view" and (args or kwargs):
            current_run.get().refuse("ndarray.view shows the bits of floats, so it is not exact.")
        return self._holding(method(*args, **kwargs))

    def _holding(self, items: Any) -> Any:
        return RealArray(items, self.dtype) if type(items) is np.ndarray else items

    def __getitem__(self, key: Any) -> Any:
        return self._holding(self.items[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        new = _converted(value, self.dtype).items
        if new.ndim and type(self.items[key]) is not np.ndarray:  # It would be held whole.
            np.zeros(1)[0] = np.zeros(new.shape)  # This raises, unless NumPy allows it.
        if not new.ndim and current_run.get().precision.is_16_bit:  # As an item, it is data.
            new = _converted([value], self.dtype).items
        self.items[key] = new.flat[0] if new.size == 1 else new

    def __len__(self) -> int:
        return len(self._array)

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
        return RealArray(self.items.copy("K"), self.dtype)

    __deepcopy__ = __copy__

    def __repr__(self) -> str:
        return self.shown(repr)

    def __str__(self) -> str:
        return self.shown(str)

    def __format__(self, spec: str) -> str:
        return format(self.items[()] if not self.items.ndim else str(self), spec)

    def shown(self, show: Callable[[Any], str]) -> str:
        run = current_run.get(None)
        if run and not run.printing:
            run.outside_model("the digits of an array turned into text")
        return show(self.estimate())

    def estimate(self) -> NDArray[Any]:
        """Give nearby floats. Nothing that the function does may rest on them unchecked."""
        near = np.empty_like(self.items, self.dtype)
        near[...] = np.array([item.estimate() for item in self.items.flat]).reshape(self.shape)
        return near

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        self._hold(self.items.reshape(shape))

    @property
    def ndim(self) -> int:
        return self._array.ndim

    @property
    def size(self) -> int:
        return self._array.size

    @property
    def real(self) -> Any:
        return self if self.dtype.kind == "f" else self._part("real")

    @property
    def imag(self) -> Any:
        return self._part("imag")

    def _part(self, name: str) -> "RealArray":
        parts = [getattr(item, name) for item in self.items.flat]
        items = np.fromiter(parts, object, self.size).reshape(self.shape)
        items.flags.writeable = False  # It is a copy, where NumPy gives a view.
        return RealArray(items, np.finfo(self.dtype).dtype)

    @property
    def flat(self) -> "RealArray":
        items = self.items.ravel()
        if not self.items.flags.c_contiguous:  # A copy would lose what is written to it.
            items.flags.writeable = False
        return _Flat(items, self.dtype)

    @flat.setter
    def flat(self, value: Any) -> None:
        self.items.flat[:] = _converted(value, self.dtype).items

    def fill(self, value: Any) -> None:
        self[...] = value

    def astype(self, dtype: Any, order: Any = "K", *_: Any, copy: bool = True, **__: Any) -> Any:
        return exactly(np.array, self, dtype, order=order, copy=copy or None)

    def item(self, *where: Any) -> Any:
        return self.items.item(*where).as_python()

    def tolist(self) -> Any:
        plain = [item.as_python() for item in self.items.flat]
        return np.fromiter(plain, object, self.size).reshape(self.shape).tolist()


class _Flat(RealArray):
    def __getitem__(self, key: Any) -> Any:
        """A slice of `flat` is a copy."""
        found = self.items[key]
        return self._holding(found.copy()) if type(found) is np.ndarray else found


def _converted(value: Any, dtype: Any) -> Any:
    return exactly(np.asarray, value, dtype)
