"""Judge a random program's cases, aim more at the edge of the proof, and hold floats to it."""

import importlib.util
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

import exactref
from benchmarks.own_stress.lanes import LANES, Lanes
from benchmarks.own_stress.oracle import Step, Trace
from benchmarks.own_stress.programs import Program, random_inputs, random_program
from benchmarks.own_stress.rounding import FORMATS
from exactref.records import Case, CaseResult, Tolerance

ORACLE_BITS = (400, 12_000)  # A disagreement is tried again with more.
FAR_LIMIT = -12345.0


@dataclass
class Tally:
    programs: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    safe_runs: Counter[str] = field(default_factory=Counter)  # By precision.
    closest: dict[str, float] = field(default_factory=dict)  # The largest error over its bound.
    violations: list[str] = field(default_factory=list)

    def text(self) -> str:
        verdicts = ", ".join(f"{n:,} {verdict}" for verdict, n in self.verdicts.most_common())
        lines = [*self.violations[:5]]
        lines += [f"{self.programs:,} programs, {self.verdicts.total():,} cases: {verdicts}"]
        lines += [
            f"{precision:9}{self.safe_runs[precision]:9,} float runs of safe cases; "
            f"the worst error is {share:.4%} of its bound"
            for precision, share in sorted(self.closest.items())
        ]
        runs = self.safe_runs.total()
        return "\n".join([*lines, f"{len(self.violations)} violations in {runs:,} runs"])


@np.errstate(all="ignore")
def try_program(seed: str, folder: Path, tally: Tally) -> None:
    random = Random(seed)
    program = random_program(random)
    function = _loaded(program, folder / f"program_{tally.programs}.py")
    tally.programs += 1
    for precision, form in FORMATS.items():
        reading = random.choice(["written", "written", "stored"])
        trial = _Trial(seed, program, function, precision, reading, tally)
        args = random_inputs(random, program, form) | {"limit": FAR_LIMIT}
        # With no tolerance at all, the bound is made as tight as it gets.
        first = trial.run(args, Tolerance(0, 0))
        if not (first and first.proved):
            continue
        error = max(each or 0 for each in first.proved)
        tolerance = Tolerance(0, error * random.choice([1.00001, 1.00001, 1.00001, 0.9]))
        if error and first.verdict != "safe":
            trial.run(args, tolerance)
        if len(args.get("xs", ())) >= 16:  # Only with room is it the blocks' bound that stands.
            trial.run(args, Tolerance(0, 1000 * error))
        gap = Decimal(first.proved[0] or 0) * Decimal(random.uniform(0.5, 3))
        limit = Decimal(first.expected[0]) + random.choice([-1, 1]) * gap
        trial.run(args | {"limit": limit}, Tolerance(0, 2 * error))


def _loaded(program: Program, path: Path) -> Callable[..., Any]:
    path.write_text(f"import math\nimport numpy as np\n{program.source}")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.f


@dataclass
class _Trial:
    seed: str
    program: Program
    function: Callable[..., Any]
    precision: str
    reading: str
    tally: Tally

    def run(self, args: dict[str, Any], tolerance: Tolerance) -> CaseResult | None:
        """Give None if the case divides by zero, or leaves a domain or the oracle's range."""
        result, faults = None, []
        for bits in ORACLE_BITS:
            try:
                trace = Trace(self.program.source, args, self.reading, self.precision, bits)
            except ArithmeticError:
                return None
            result = result or self._judged(args, tolerance)
            if not (faults := list(self._faults(result, trace))):
                break
        self.tally.verdicts[result.verdict] += 1
        self.tally.safe_runs[self.precision] += LANES * (result.verdict == "safe")
        if faults:
            where = f"seed {self.seed}, {self.precision}, {self.reading}, {args}"
            self.tally.violations.append(f"{faults[0]}: {where}\n{self.program.source}")
        return result

    def _judged(self, args: dict[str, Any], tolerance: Tolerance) -> CaseResult:
        options = {"precision": self.precision, "reading": self.reading, "witnesses": False}
        case = Case(self.seed, args, tolerance=tolerance)
        return exactref.check(self.function, [case], arrays=self.program.arrays, **options)[0]

    def _faults(self, result: CaseResult, trace: Trace) -> Iterator[str]:
        if result.verdict == "unchecked":
            # The plain run falls outside a bound that is wrong, so that is no excuse.
            yield from [result.reason] * ("rounding does not explain" in result.reason)
            return
        exact, expected = _flat(trace.result), _flat(result.expected)
        if (nearest := [_nearest(x.value) if type(x) is Step else x for x in exact]) != expected:
            yield f"the exact answer is {nearest}, not {expected}"
        elif result.verdict == "safe":
            yield from self._float_faults(result, trace)

    def _float_faults(self, result: CaseResult, trace: Trace) -> Iterator[str]:
        results = _flat(trace.result)[:-1]
        random = np.random.default_rng(Random(repr(result.case)).getrandbits(64))
        values = Lanes(trace, results, self.precision, random).values
        for on_floats, operands, outcome in trace.branches:
            if not np.all(on_floats(*(values[x.place] for x in operands)) == outcome):
                yield f"a run takes another branch at {on_floats.__name__}"
                return
        for x, expected, bound in zip(results, _flat(result.expected), result.proved, strict=False):
            error = abs(values[x.place] - expected).max()
            if not error <= min(bound, result.tolerance.allowed(expected)):
                yield f"a run errs by {error:.3g}, and {bound:.3g} is proved"
            elif bound:
                closest = self.tally.closest
                closest[self.precision] = max(closest.get(self.precision, 0), float(error / bound))


def _flat(answer: list[Any]) -> list[Any]:
    return [leaf for item in answer for leaf in (item if type(item) is list else [item])]


def _nearest(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
