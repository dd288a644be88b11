"""Code for the tests in ../checks to call."""

import functools
import math
import random
import warnings
from dataclasses import dataclass

import numpy as np

from mylib.decorators import of_magnitude

SCALE = 2.0
SHIFT = [0.0]


def mean(xs):
    return sum(xs) / len(xs)


def variance(xs):
    return mean([x * x for x in xs]) - mean(xs) ** 2


def one_minus_cos(x):
    return 1 - math.cos(x)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def logit(p):
    return math.log(p / (1 - p))


def steps_to_reach(goal, step):
    total, count = 0.0, 0
    while total < goal:
        total, count = total + step, count + 1
    return count


def price(net, rate):
    return round(net * (1 + rate), 2)


def add(a, b):
    return a + b


def whole_part(a, b):
    return int(a * b)


def third(x):
    return x / 3


def scaled(x):
    return SCALE * x


def capped(x):
    return SCALE * x if 3 * x <= 0.3 else SCALE * 0.1


def old_third(x):
    warnings.warn("use third", stacklevel=2)
    return x / 3


def mean_and_root(xs):
    return mean(xs), math.sqrt(xs[-1])


def shifted(x):
    return x + max(SHIFT), abs(3 * x - 0.3) if 3 * x <= 0.3 else 3 * x - 0.3


def softmax(xs):
    return np.exp(xs) / np.exp(xs).sum()


@of_magnitude
def tripled(x):
    return 3 * x


def levels(goal, step):
    found = [0.0]
    while found[-1] < goal:
        found.append(found[-1] + step)
    return found


def normalize(xs):
    xs /= xs.sum()


def show_root(x):
    print("root:", math.sqrt(x))


def describe(x):
    return f"a tenth more is {x + 0.1}"


def probability(p):
    if not 0 <= p <= 1:
        raise ValueError("no probability")
    return p


def noisy(x):
    return x + np.random.normal()


def jitter(x):
    return x + 1e-9 * random.random()


def integrate(f, a, b, n=4):
    width = (b - a) / n
    return width * sum(f(a + (i + 0.5) * width) for i in range(n))


def bits(x):
    return float.fromhex((x / 3).hex())


def factorial(n):
    return n * factorial(n - 1) if n else 1


def in_single(xs):
    return np.asarray(xs, np.float32).mean()


@functools.cache
def cached_root(x):
    return math.sqrt(x)


def make_scaler(factor):
    def scale(x):
        return factor * x

    return scale


halve = make_scaler(0.5)


class Running:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def push(self, x):
        self.total += x
        self.count += 1
        return self

    @property
    def mean(self):
        return self.total / self.count

    @staticmethod
    def tenth(x):
        return x / 10


@dataclass(frozen=True)
class Point:
    x: float
    y: float

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)
