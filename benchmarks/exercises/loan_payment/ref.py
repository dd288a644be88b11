import math


def loan_payment(principal, annual_rate, years, per_year=12, in_advance=False):
    """Level payment that repays principal > 0 in years * per_year periods (both whole).

    Interest per period is annual_rate / per_year, with 0 <= annual_rate <= 1. Payments fall
    at the end of each period, or at its start if in_advance. The answer is not rounded.
    """
    n = years * per_year
    r = annual_rate / per_year
    if r == 0:
        return principal / n
    payment = principal * r / -math.expm1(-n * math.log1p(r))
    return payment / (1 + r) if in_advance else payment


def valid(principal, annual_rate, years, per_year=12, in_advance=False) -> bool:
    return (
        principal > 0
        and 0 <= annual_rate <= 1
        and isinstance(years, int)
        and isinstance(per_year, int)
        and 1 <= years <= 50
        and 1 <= per_year <= 365
    )
