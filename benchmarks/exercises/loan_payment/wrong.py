import math


def wrong_1(principal, annual_rate, years, per_year=12, in_advance=False):
    """Divides by zero on an interest-free loan."""
    n = years * per_year
    r = annual_rate / per_year

    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + r) if in_advance else payment


def wrong_2(principal, annual_rate, years, per_year=12, in_advance=False):
    """Uses the textbook power, which cancels at tiny rates."""
    n = years * per_year
    r = annual_rate / per_year
    if r == 0:
        return principal / n
    payment = principal * r / (1 - (1 + r) ** -n)
    return payment / (1 + r) if in_advance else payment


def wrong_3(principal, annual_rate, years, per_year=12, in_advance=False):
    """Discounts an advance payment by a whole year's rate."""
    n = years * per_year
    r = annual_rate / per_year
    if r == 0:
        return principal / n
    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + annual_rate) if in_advance else payment


def wrong_4(principal, annual_rate, years, per_year=12, in_advance=False):
    """Spreads an interest-free loan over months, whatever per_year is."""
    n = years * per_year
    r = annual_rate / per_year
    if r == 0:
        return principal / (12 * years)
    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + r) if in_advance else payment


def wrong_5(principal, annual_rate, years, per_year=12, in_advance=False):
    """Treats a small rate as zero."""
    n = years * per_year
    r = annual_rate / per_year
    if r < 1e-4:
        return principal / n
    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + r) if in_advance else payment


def wrong_6(principal, annual_rate, years, per_year=12, in_advance=False):
    """Reads the rate as an effective annual one."""
    n = years * per_year
    r = (1 + annual_rate) ** (1 / per_year) - 1
    if r == 0:
        return principal / n
    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + r) if in_advance else payment


def wrong_7(principal, annual_rate, years, per_year=12, in_advance=False):
    """Ignores in_advance."""
    growth = 1 + annual_rate / per_year
    factor = 1 / growth
    total = 0.0
    for _ in range(years * per_year):
        total += factor
        factor /= growth
    return principal / total
