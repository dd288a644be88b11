import math

import numpy as np


def right_1(principal, annual_rate, years, per_year=12, in_advance=False):
    growth = 1 + annual_rate / per_year
    factor = 1.0 if in_advance else 1 / growth
    total = 0.0
    for _ in range(years * per_year):
        total += factor
        factor /= growth
    return principal / total


def right_2(principal, annual_rate, years, per_year=12, in_advance=False):
    times = np.arange(years * per_year) + (0 if in_advance else 1)
    return float(principal / np.sum((1 + annual_rate / per_year) ** -times.astype(float)))


def right_3(principal, annual_rate, years, per_year=12, in_advance=False):
    force = math.log1p(annual_rate / per_year)
    n = years * per_year
    if force == 0:
        return principal / n
    return (
        principal
        * math.expm1(-force)
        / math.expm1(-n * force)
        * math.exp(0 if in_advance else force)
    )
