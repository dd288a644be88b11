"""The frozen records that every layer shares: a case, and what is known about it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, NamedTuple

from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief

Args = Mapping[str, Any]
Answer = Any  # A whole number, None, a bool, a float or text, or lists and dicts of these.
Verdict = Literal["safe", "likely-safe", "fragile", "unproven", "unchecked"]
Cause = Literal[
    "tie", "near tie", "cancellation", "overflow", "underflow", "tolerance", "arbitrary choice",
    "unstable mode", "reading", "rounding",
]  # fmt: skip
Model = Literal["momentum", "formula"]
FAIR: tuple[Verdict, ...] = ("safe", "likely-safe")  # What a golden file may hold.


class Absent(Enum):
    """None is an answer, so a case with no claimed answer needs another mark."""

    UNCLAIMED = "unclaimed"


UNCLAIMED = Absent.UNCLAIMED


class Tolerance(NamedTuple):
    """A float passes when |got - expected| <= atol + rtol*|expected|."""

    rtol: float
    atol: float
    decimals: int | None = None  # If set, expected floats are rounded to so many decimals.

    @classmethod
    def of_rounding(cls, decimals: int) -> "Tolerance":
        """Allow half a unit, so that a result passes when it rounds to the expected one."""
        return cls(0.0, float(f"5e-{decimals + 1}"), decimals)

    def allowed(self, expected: float) -> float:
        return self.atol + self.rtol * abs(expected)


class Case(NamedTuple):
    id: str
    args: Args  # As spelled: floats, ints, Decimals for longer numbers, strings such as "1/3".
    claimed: Answer = UNCLAIMED
    tolerance: Tolerance | None = None
    notes: Mapping[str, Any] = {}  # Every other field, the author's included.

    @property
    def tags(self) -> frozenset[str]:
        tags = self.notes.get("tags", [])
        return frozenset(map(str, tags if isinstance(tags, list) else [tags]))

    @property
    def is_visible(self) -> bool:
        """Tell whether the author lets learners see the case. Unless it says so, it is hidden."""
        visibility = self.notes.get("visibility", "visible" if "sample" in self.tags else "hidden")
        return str(visibility).strip().lower() == "visible"


class Settings(NamedTuple):
    precision: Precision = "float64"
    reading: Reading = "written"
    near: float = 1e-6
    witnesses: bool = True  # Without the search for one, a fragile case may be called unproven.
    budget: int = 1  # Times the usual limits on one exact run. An exercise brings its own.


class Fragility(NamedTuple):
    witness: str  # A faithful implementation, or the other reading.
    answer: Answer  # What the witness gives.
    cause: Cause
    why: str  # The cause as a sentence.
    fix: Args | None = None  # Changed values that make the case safe.


class CaseResult(NamedTuple):
    case: Case
    expected: Answer
    verdict: Verdict
    # Three digits of the closest comparison's relative gap; a Decimal outside the float range.
    margin: float | Decimal | None = None
    margin_at: Mapping[str, Any] | None = None  # Such as {"run": "plain", "step": 3}.
    near: bool = False
    # For each leaf of `expected`, where all faithful answers lie: (from, to) for a count, in
    # which None is "never"; a bound on |got - expected| for a float. None if nothing is proved.
    proved: Sequence[Any] | None = None
    tolerance: Tolerance | None = None  # The one in force, if `expected` holds floats.
    fragility: Fragility | None = None
    # The answers of named faithful variants, and of the other reading, where they were run.
    floats: Mapping[str, Answer] | None = None
    reason: str | None = None  # Why the case is not proved, or why it could not be run.
    model: Model = "momentum"  # The float implementations that the verdict speaks of.
    needed: Tolerance | None = None  # The tolerance that the proved errors need.
    remarks: Sequence[str] = ()  # On the answer, the claim or the tolerance.
    is_rejected: bool = False  # It is unchecked because the reference turns its input down.

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def claimed(self) -> Answer:
        return None if self.case.claimed is UNCLAIMED else self.case.claimed


class LossyLine(NamedTuple):
    """A line of a user's function at which accuracy is lost."""

    file: str
    line: int
    source: str
    digits: float  # Lost by cancellation on this line.
    share: float  # Of the proved error of the worst result, made by this line's rounding.


class ProvedChange(dict[str, Any]):
    """Changed arguments with which a case is already proved safe, so the judge need not try."""


class Doubt(NamedTuple):
    """A case that a proof left open, and the means to judge it. Each is called only if needed."""

    result: CaseResult
    runs: Callable[[], Iterable[Mapping[str, Answer]]]  # Named float runs, the cheapest first.
    cause: Callable[[str, Answer], tuple[Cause, str]]  # Of a witness, and as a sentence.
    changes: Callable[[], Iterable[Args | Tolerance]]  # That may make it safe, the nearest first.
    without_witness: Callable[[], CaseResult]  # The result, perhaps from a slower proof.


class Mistake(NamedTuple):
    name: str
    sentence: str  # For the learner who made it.
    # What a solution with this mistake returns for each of many cases, given float arguments.
    # Where it would raise, the entry is the exception; a range stands for any count in it.
    answers: Callable[[Sequence[Args]], list[Answer]]
    weight: int = 6  # What catching it is worth when a suite cannot catch all. A behaviour is 1.
    variant_of: str | None = None  # The name of the mistake that this is a special case of.
    mutation: str | None = None  # A mutant's edited line of the reference. Never for learners.

    @property
    def kind(self) -> str:
        return self.variant_of or self.name


class Draft(NamedTuple):
    """A candidate for a golden file, before it is judged."""

    args: Args
    purpose: str  # A sentence on what the case is for.
    tags: frozenset[str] = frozenset()  # Kinds that an author may want to leave out.
    behaviours: frozenset[str] = frozenset()  # What its runs do; a suite tries to show them all.
    name: str = "case"  # The stem of its id.
    ordinary: bool = False  # Fit to open a suite: an input that a textbook might show.
    tolerance: Tolerance | None = None  # The tightest that is fair to other formulas, if known.
    claimed: Answer = UNCLAIMED  # A float run's answer, which shows the ints that stand for floats.


def case_place(case: Case) -> str:
    """Name a case at the head of an error message."""
    return f"case {brief(case.id)}"
