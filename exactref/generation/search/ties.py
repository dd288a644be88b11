"""Ties on which the reference's answer is steady, but a right solution may still differ."""

from collections import Counter

from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, is_binary, numbers_at


def is_risky_tie(args: Values, domain: Domain) -> bool:
    """Tell whether another formula may round on its way to a tie, as (a + b) - b does."""
    numbers = [(field, n) for field in domain.all_fields for n in numbers_at(args, field.pattern)]
    sizes = Counter(abs(number) for _, number in numbers)
    for field, number in numbers:
        if field.is_scalar and not field.real:
            if int(number).bit_count() > 1:  # It may be a divisor, as for the width of a bin.
                return True
            continue
        takes_part = not field.is_scalar or sizes[abs(number)] > 1
        if takes_part and not is_binary(number) and number not in domain.hints.limits:
            return True
    return False


def hangs_on_new_repeats(args: Values, domain: Domain) -> bool:
    """Tell whether a tie comes of repeats in a list, when nothing says that the task has them."""
    if domain.valid or domain.is_from_ranges or domain.hints.speaks_of_ties:
        return False
    return any(
        _has_repeats(numbers_at(args, field.pattern))
        and not any(_has_repeats(numbers_at(each, field.pattern)) for each in domain.examples)
        for field in domain.fields
        if field.real
    )


def _has_repeats(numbers: list[float]) -> bool:
    return len(set(numbers)) < len(numbers)
