"""The distributions of `scipy.stats` that tests of significance use."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactref.arithmetic import functions as fn
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import as_floats, scalar_or_array


def _special(name: str, *args: Any) -> Any:
    from scipy import special  # type: ignore[import-untyped,unused-ignore]

    return exactly(getattr(special, name), *args)


def _log_density(z: Any) -> Any:
    return -z * z / 2 - np.log(2 * fn.pi(as_floats(0)[()])) / 2


def _normal(method: str, x: Any, loc: Any = 0, scale: Any = 1) -> Any:
    if not (as_floats(scale) > 0).all():
        current_run.get().refuse_callee(" unless its scale is positive")
    if method in ("ppf", "isf"):
        return loc + _special("ndtri", x) * as_floats(scale) * (1 if method == "ppf" else -1)
    z = (x - as_floats(loc)) / scale
    if method in ("cdf", "sf"):
        return _special("ndtr", z if method == "cdf" else -z)
    logarithm = _log_density(z) - np.log(as_floats(scale))
    return logarithm if method == "logpdf" else np.exp(logarithm)


def _student(method: str, x: Any, df: Any) -> Any:
    tail = _special("betainc", as_floats(df) / 2, as_floats(1) / 2, df / (df + x * x)) / 2
    is_tail = x < 0 if method == "cdf" else x > 0
    return scalar_or_array(exactly(np.where, is_tail, tail, 1 - tail))


def _chi_square(method: str, x: Any, df: Any) -> Any:
    return _special("gammainc" if method == "cdf" else "gammaincc", as_floats(df) / 2, x / 2)


_FORMULAS: dict[tuple[str, str], Callable[..., Any]] = {
    **{("norm", method): _normal for method in ("pdf", "logpdf", "cdf", "sf", "ppf", "isf")},
    **{("t", method): _student for method in ("cdf", "sf")},
    **{("chi2", method): _chi_square for method in ("cdf", "sf")},
}


def distribution_method(method: Any, x: Any = None, /, *args: Any, **kwargs: Any) -> Any:
    name = getattr(method.__self__, "name", ""), method.__name__
    if not name[0]:
        current_run.get().refuse_callee()
    if name not in _FORMULAS or x is None:
        current_run.get().refuse(f"scipy.stats.{'.'.join(name)} cannot be run exactly.")
    return _FORMULAS[name](method.__name__, as_floats(x), *args, **kwargs)
