"""The records of a recheck: what was asked, and what was found of each test."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from exactref.records import Answer, Tolerance

Verdict = Literal["failing", "wrong", "fragile", "loose", "sound", "unchecked"]
Side = Literal["test", "code", "neither"]
FINDINGS: tuple[Verdict, ...] = ("failing", "wrong", "fragile")
LAST_DIGITS = "last digits"  # The cause of a fragile test that merely compares all 17 digits.
STOPPED = "stopped"  # That of an unchecked test which hangs, or ends its process.


class Request(NamedTuple):
    paths: Sequence[str]
    targets: Sequence[str]
    jobs: int
    timeout: float
    budget: int
    records: bool


class SeenCall(NamedTuple):
    """A call of a plain function, with arguments that a case file can hold."""

    function: str  # As file.py:name.
    args: Mapping[str, Any]
    arrays: Sequence[str]


class RecheckedTest(NamedTuple):
    id: str
    verdict: Verdict
    file: str | None = None
    line: int | None = None  # Of the call that the finding is about, or else of the test.
    reason: str | None = None
    fix: str | None = None
    cause: str | None = None  # In a word or two, such as "tie" or "cancellation".
    call: str | None = None
    exact: Answer = None
    got: Answer = None  # From the code as it stands.
    witness: Answer = None  # What right float code may give, on which the test fails.
    failure: str | None = None  # What the test says as it fails.
    sides_with: Side | None = None  # For a failing test: whom the exact answer bears out.
    needed: Tolerance | None = None  # What rounding needs.
    accepted: Tolerance | None = None  # About what the test allows.
    calls: int = 0  # The distinct calls that were run exactly.
    unchecked_calls: Sequence[str] = ()  # Why each of the others was not.
    seen: Sequence[SeenCall] = ()


class Began(NamedTuple):
    """The worker is in a user's code, and may take so long. With no test, it has come out."""

    test: RecheckedTest | None
    seconds: float | None


class Collected(NamedTuple):
    ids: Sequence[str]


class Recheck(NamedTuple):
    tests: Sequence[RecheckedTest]
    recorded: Mapping[str, int] = {}  # The number of cases in each file that was written.
    unrecorded: Sequence[str] = ()  # Functions that were called, but did not fit in one file.

    @property
    def ok(self) -> bool:
        return not any(test.verdict in FINDINGS for test in self.tests)
