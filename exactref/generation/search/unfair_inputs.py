"""Inputs on which the reference's answer is steady, but a right solution may still differ."""

from collections import Counter

from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, is_binary, numbers_at
from exactref.records import Answer

Place = tuple[object, ...]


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


class FloatPlaces:
    """Where answers have floats. The 0 of max(0, x) is one too, or it would fail a right 0.0."""

    def __init__(self) -> None:
        self._places: set[Place] = set()

    def typed(self, answer: Answer, place: Place = ()) -> Answer:
        """Note the floats of an answer, and make floats of its ints where others have one."""
        if isinstance(answer, dict):
            return {key: self.typed(item, (*place, key)) for key, item in answer.items()}
        if isinstance(answer, list):
            return [self.typed(item, (*place, i)) for i, item in enumerate(answer)]
        if type(answer) is float:
            self._places.add(place)
        is_stray = type(answer) is int and place in self._places and abs(answer) < 2**53
        return float(answer) if is_stray else answer
