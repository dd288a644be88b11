"""Functions passed from Python, and what they reach: every answer here differs on floats."""

import contextlib
import enum
import functools
import math
from abc import ABC, abstractmethod
from collections import OrderedDict, defaultdict, namedtuple
from dataclasses import dataclass, field, replace
from types import MappingProxyType, SimpleNamespace
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pytest
from running import judged

import exactref
from exactref import records, verdicts
from exactref.errors import InputError
from exactref.records import Case

# Each function gives int(90 * 0.7): 63 exactly, and 62 in floats.
SHARE = 0.7
RATIO = 7 / 10
ROOT = math.sqrt(0.49)
SHARES = [7 / 10, 1 / 3]
THIRDS = np.ones(3) / 3
TABLE = {"train": 0.7, "nested": {"thirds": (1 / 3,)}}
FROZEN = MappingProxyType({"train": 0.7})
ORDERED = OrderedDict(train=0.7)
MISSING = defaultdict(lambda: 7 / 10)
OPTIONS = SimpleNamespace(share=0.7)
LOOKUP = {"train": 0.7}.get
Pair = namedtuple("Pair", "n share", defaults=[0.7])
T = TypeVar("T")


class Split(enum.Enum):
    TRAIN = 0.7
    THIRD = 1 / 3

    def size(self, n):
        return int(n * self.value)


class Mode(enum.IntEnum):
    TRAIN = 7

    @property
    def size(self):
        return int(90 * (self.value / 10)) if self is Mode.TRAIN else 0


class Count(NamedTuple):
    n: int
    tenths: int = 7

    @property
    def size(self):
        return int(self.n * (self.tenths / 10))


@dataclass(frozen=True, slots=True)
class Settings:
    n: int
    share: float = 0.7
    shares: list = field(default_factory=lambda: [7 / 10])


@dataclass
class Sized:
    n: int

    def __post_init__(self):
        self.size = int(self.n * 0.7)


class Base(ABC, Generic[T]):
    THIRD = 1 / 3

    def __init__(self):
        self.__share = 0.7

    @abstractmethod
    def count(self): ...

    @functools.cached_property
    def size(self):
        return int(self.count() * self.__share)


class Derived(Base[int]):
    def __init__(self, n):
        super().__init__()
        self.n = n

    def count(self):
        return self.n

    def __call__(self, n):
        return int(n * 0.7)

    def __rmul__(self, n):
        return int(n * 0.7)

    @classmethod
    def of(cls, n):
        return cls(n).size

    @staticmethod
    def sized(n):
        return int(n * 0.7)


class Shares(dict):
    def __missing__(self, key):
        return 7 / 10


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@logged
@functools.cache
@np.errstate(all="ignore")
def decorated(n, *, third=1 / 3):
    return int(n * 0.7) * int(3 * third)


@np.vectorize
def vectorized(n):
    return int(n * 0.7)


@functools.singledispatch
def dispatched(x):
    return 0


@dispatched.register
def _(x: float):
    return int(x * 90)


@contextlib.contextmanager
def share():
    yield 7 / 10


def sizes(n):
    yield from (int(n * share) for share in [0.7])


def closed(share):
    return lambda n: int(n * share)


def matched(n):
    match n * 0.7:
        case int() | str():
            return 1
        case float(size) if size >= 63:
            return int(size)
    return 0


INSTANCE, SETTINGS, COUNT, FILLED, CLOSED = (
    Derived(90),
    Settings(90),
    Count(90),
    Shares(),
    closed(0.7),
)
FUNCTIONS = {
    "global": lambda n: int(n * SHARE),
    "computed_globals": lambda n: min(int(n * RATIO), int(n * ROOT)),
    "computed_list": lambda n: int(n * SHARES[0]) * int(3 * SHARES[1]),
    "computed_array": lambda n: int(n * 0.7) * int(THIRDS.sum()),
    "nested_dict": lambda n: int(n * TABLE["train"]) * int(3 * TABLE["nested"]["thirds"][0]),
    "mappings": lambda n: min(
        int(n * each["train"]) for each in (FROZEN, ORDERED, MISSING, FILLED)
    ),
    "namespace": lambda n: int(n * OPTIONS.share),
    "bound_builtin": lambda n: int(n * LOOKUP("train")),
    "namedtuple": lambda n: int(math.prod(Pair(n))),
    "enum": lambda n: Split.TRAIN.size(n) * Split["THIRD"].size(3),
    "int_enum": lambda n: Mode(7).size,
    "named_tuple_class": lambda n: min(Count(n).size, COUNT._replace(n=n).size),
    "dataclass": lambda n: min(int(n * Settings(n).share), int(n * Settings(n).shares[0])),
    "dataclass_instance": lambda n: int(n * replace(SETTINGS, n=1).share),
    "post_init": lambda n: Sized(n).size,
    "class": lambda n: min(Derived.of(n), Derived.sized(n)) * int(3 * Derived.THIRD),
    "instance": lambda n: min(INSTANCE.size, INSTANCE(n), n * INSTANCE),
    "decorators": lambda n: decorated(n),
    "vectorize": lambda n: int(vectorized([n])[0]),
    "singledispatch": lambda n: dispatched(0.7),
    "context_manager": lambda n: int(n * contextlib.ExitStack().enter_context(share())),
    "generator": lambda n: next(sizes(n)),
    "closure": lambda n: CLOSED(n),
    "match": lambda n: matched(n),
    "partial": functools.partial(lambda n, share: int(n * share), share=0.7),
    "method": INSTANCE.__call__,
    "callable_object": INSTANCE,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_a_live_function_reaches_is_exact(name):
    assert verdicts.exact_answer(exactref.Exercise(FUNCTIONS[name]), {"n": 90}) == 63
    assert FUNCTIONS[name](n=90) != 63


@pytest.mark.parametrize("name", FUNCTIONS)
def test_so_is_the_same_code_in_a_file(name, tmp_path):
    with open(__file__) as file:
        source = file.read().partition("\n@pytest")[0]
    result = judged(tmp_path, f"{source}\ndef f(n):\n return FUNCTIONS[{name!r}](n=n)", "f", n=90)
    assert (result.expected, result.verdict) == (63, "fragile"), result.reason


CHANGED = [1 / 3]
CHANGED[0] = 0.5


def test_a_constant_that_was_changed_is_read_as_it_is():
    assert verdicts.exact_answer(exactref.Exercise(lambda n: n * CHANGED[0]), {"n": 3}) == 1.5


def test_a_matrix_is_refused_by_name():
    matrix = np.eye(2).view(np.matrix)
    with pytest.raises(InputError, match="NumPy matrix"):
        verdicts.exact_answer(exactref.Exercise(lambda n: n * matrix), {"n": 3})


class Optimizer:
    calls = 0

    def __init__(self):
        self.steps = []

    def step(self, g):
        Optimizer.calls += 1
        self.steps.append(g / 3)
        return sum(self.steps) * Optimizer.calls


WEIGHTS, MEMO, OPTIMIZER, RNG, total = (
    np.zeros(1),
    {"g": 0},
    Optimizer(),
    np.random.default_rng(0),
    0,
)


def remembers(g):
    global total
    total += g / 3
    WEIGHTS[0] += g
    MEMO["g"] += g
    return total, WEIGHTS[0], MEMO["g"], OPTIMIZER.step(g), RNG.random()


def counter(count=0):
    def counts(g):
        nonlocal count
        count += g / 3
        return count

    return counts


@pytest.mark.parametrize("function", [Optimizer().step, remembers, counter()])
def test_one_case_leaves_no_state_for_the_next(function):
    cases = [Case(name, {"g": 1.0}) for name in "ab"]
    first, second = verdicts.assess(exactref.Exercise(function), cases, records.Settings())
    assert first.expected == second.expected and first.verdict == second.verdict == "safe"
