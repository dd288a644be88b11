# ruff: noqa: C408, E501
"""The table on seeded inputs: values against mpmath, and everything else against NumPy itself."""

import math
from random import Random

import mpmath as mp
import numpy as np
import pytest
from running import judged, source_of

from exactref.answers import leaves
from exactref.reference.table.ufuncs import ON_SCALARS

ANY, POSITIVE, UNIT, SHARE = (-30, 30), (0, 40), (-1, 1), (0, 1)
# A call, the range of each argument, and mpmath's function.
VALUES = [
    *((f"{home}.{name}", [ANY], getattr(mp, name)) for home in ("np", "math") for name in [
        "exp", "expm1", "sin", "cos", "tan", "sinh", "cosh", "tanh", "degrees", "radians"]),
    *((f"{home}.{name}", [POSITIVE], getattr(mp, name)) for home in ("np", "math") for name in [
        "sqrt", "cbrt", "log", "log10", "log1p"]),
    *((f"{home}{name}", [span], getattr(mp, f"a{name}")) for home in ("np.arc", "math.a")
      for name, span in dict(sin=UNIT, cos=UNIT, tan=ANY, sinh=ANY, cosh=(1, 40), tanh=UNIT).items()),
    *((f"{home}.{name}", [span], getattr(mp, name)) for home in ("math", "special")
      for name, span in dict(erf=(-6, 6), erfc=(-6, 25), gamma=(0, 150)).items()),
    ("np.exp2", [ANY], lambda x: 2**x),
    ("np.log2", [POSITIVE], lambda x: mp.log(x, 2)),
    ("np.sinc", [ANY], mp.sincpi),
    ("np.hypot", [ANY, ANY], mp.hypot),
    ("np.arctan2", [ANY, ANY], mp.atan2),
    ("np.power", [POSITIVE, ANY], mp.power),
    ("np.remainder", [ANY, ANY], lambda x, y: x - y * mp.floor(x / y)),
    ("np.fmod", [ANY, ANY], lambda x, y: x - y * int(x / y)),
    ("np.logaddexp", [ANY, ANY], lambda x, y: mp.log(mp.exp(x) + mp.exp(y))),
    ("np.logaddexp2", [ANY, ANY], lambda x, y: mp.log(2**x + 2**y, 2)),
    ("math.log", [POSITIVE, POSITIVE], mp.log),
    ("math.gamma", [(-20, 0)], mp.gamma),
    ("math.lgamma", [ANY], lambda x: mp.log(abs(mp.gamma(x)))),
    ("statistics.NormalDist().inv_cdf", [SHARE], lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1)),
    ("(lambda *x: statistics.stdev(x))", [ANY, ANY], lambda x, y: abs(x - y) / mp.sqrt(2)),
    ("(lambda q, *x: np.quantile(x, q))", [SHARE, ANY, ANY], lambda q, x, y: min(x, y) + q * abs(x - y)),
    ("(lambda x, *y: np.interp(x, [-1, 1], y))", [UNIT, ANY, ANY], lambda x, a, b: a + (b - a) * (x + 1) / 2),
    *((f"(lambda x, y: np.{name}(x + 1j * y).{part})", [ANY, ANY],
       lambda x, y, name=name, part=part: getattr(getattr(mp, name)(mp.mpc(x, y)), part))
      for name in ("exp", "log", "sqrt") for part in ("real", "imag")),
    ("(lambda a, b, c: (a / complex(b, c)).imag)", [ANY] * 3, lambda a, b, c: (a / mp.mpc(b, c)).imag),
    ("(lambda *x: np.fft.fft(x)[2].imag)", [ANY] * 7,
     lambda *x: -sum(a * mp.sinpi(mp.mpf(4 * k) / 7) for k, a in enumerate(x))),
    ("special.expit", [ANY], mp.sigmoid),
    ("special.log_expit", [ANY], lambda x: mp.log(mp.sigmoid(x))),
    ("special.logit", [SHARE], lambda p: mp.log(p / (1 - p))),
    ("special.erfinv", [UNIT], mp.erfinv),
    ("special.erfcinv", [(0, 2)], lambda x: mp.erfinv(1 - x)),
    ("special.gammaln", [(0, 200)], mp.loggamma),
    ("special.digamma", [POSITIVE], mp.digamma),
    ("special.beta", [POSITIVE, POSITIVE], mp.beta),
    ("special.betaln", [POSITIVE, POSITIVE], lambda a, b: mp.log(mp.beta(a, b))),
    ("special.binom", [(20, 60), (0, 20)], mp.binomial),
    ("special.factorial", [POSITIVE], mp.factorial),
    ("special.ndtr", [ANY], mp.ncdf),
    ("special.log_ndtr", [(-30, 8)], lambda x: mp.log(mp.ncdf(x))),
    ("special.ndtri", [SHARE], lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1)),
    ("special.xlogy", [ANY, POSITIVE], lambda x, y: x * mp.log(y)),
    ("special.entr", [POSITIVE], lambda x: -x * mp.log(x)),
    ("special.rel_entr", [SHARE, SHARE], lambda x, y: x * mp.log(x / y)),
    ("special.kl_div", [SHARE, SHARE], lambda x, y: x * mp.log(x / y) - x + y),
    ("(lambda *x: special.logsumexp(x))", [ANY] * 3, lambda *x: mp.log(sum(map(mp.exp, x)))),
    ("(lambda *x: special.softmax(x)[0])", [ANY] * 2, lambda x, y: mp.sigmoid(x - y)),
    ("special.gammainc", [POSITIVE, POSITIVE], lambda a, x: mp.gammainc(a, 0, x, True)),
    ("special.betainc", [POSITIVE, POSITIVE, SHARE], lambda a, b, x: mp.betainc(a, b, 0, x, True)),
]  # fmt: skip
POINTS = 12


def drawn(rng, low, high):
    """Half are decimals, and half are doubles, where the library's own error is the only one."""
    share = rng.random() ** rng.choice([1, 1, 4])
    x = low + (high - low) * (0.001 + 0.998 * share)
    return round(x, 5) if rng.random() < 0.5 else (2 * math.floor(x * 2**11) + 1) / 2**12


@pytest.mark.parametrize(("call", "spans", "oracle"), VALUES, ids=[row[0] for row in VALUES])
def test_values_are_mpmaths_and_the_library_stays_within_the_bound(call, spans, oracle, tmp_path):
    if "special" in call:
        pytest.importorskip("scipy")
    rng = Random(call)
    points = [[drawn(rng, *span) for span in spans] for _ in range(POINTS)]
    result = judged(tmp_path, source_of(f"[{call}(*x) for x in {points}]"), "snippet")
    with mp.workdps(60):
        assert result.expected == [float(oracle(*map(mp.mpf, map(repr, x)))) for x in points]
    assert result.proved or "inc" in call, result.reason


OPERANDS = ["v", "n", "b", "f", "s", "2", "odd", "empty", "zero_d", "xs", "v[2]", "n[0]", "True"]


def agrees_with_numpy(snippet, folder):
    result = judged(folder, source_of(snippet))
    if result.verdict == "unchecked":
        return "overflows" in result.reason
    # Only a safe case has had its types, shapes and errors compared with the plain run's.
    plain = {}
    exec(source_of(snippet), plain)
    with np.errstate(all="ignore"):
        return words(result.expected) == words(plain["outcome"]())


def words(answer):
    """Keep all but the finite numbers."""
    return [str(x) if isinstance(x, str) or not math.isfinite(x) else 0 for x in leaves(answer)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted({ufunc.__name__ for ufunc in ON_SCALARS}))
def test_a_ufunc_has_numpys_types_shapes_and_errors(name, tmp_path):
    rng, count = Random(name), getattr(np, name).nin
    calls = [f"np.{name}({', '.join(rng.choices(OPERANDS, k=count))})" for _ in range(3)]
    calls.append(f"np.{name}({', '.join(['odd[:, None]', 'odd'][:count])})")
    assert [call for call in calls if not agrees_with_numpy(call, tmp_path)] == []
