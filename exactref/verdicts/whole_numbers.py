"""Which ints of an answer stand for floats. The rest are counts, which no float matches."""

from collections.abc import Sequence

from exactref.answers import key_text, leaves, mapped, same_shape
from exactref.numbers.rounding import Format
from exactref.records import Answer, CaseResult
from exactref.reference.arguments import Call
from exactref.reference.program import Program
from exactref.signatures import Kind, Signature
from exactref.verdicts.tolerances import default_tolerance
from exactref.verdicts.witnesses import plain_answer

_OF_A_GUARD = (-1, 0, 1)  # As in `if not total: return 0`.
Place = tuple[object, ...]


def by_annotations(answer: Answer, signature: Signature, program: Program, call: Call) -> Answer:
    if int not in map(type, leaves(answer)):
        return answer
    if signature.returns & (Kind.FLOAT | Kind.INT | Kind.BOOL) == Kind.FLOAT:
        return mapped(_float_if_it_holds, answer)
    floats = {
        name: mapped(_float_if_it_holds, value)
        for name, value in call.named.items()
        if Kind.FLOAT in signature.kinds[name] and int in map(type, leaves(value))
    }
    if not floats:
        return answer
    on_floats = plain_answer(program, call._replace(named={**call.named, **floats}), 10)
    return typed_like(on_floats, answer)


def typed_like(other: Answer, answer: Answer) -> Answer:
    """Make a float of each int for which `other` has the equal float."""
    if not same_shape(answer, other):
        return answer
    if isinstance(answer, dict):
        by_text = {key_text(key): item for key, item in other.items()}
        return {key: typed_like(by_text[key_text(key)], item) for key, item in answer.items()}
    if isinstance(answer, list):
        return list(map(typed_like, other, answer))
    return _float_if_it_holds(answer) if type(other) is float and other == answer else answer


class FloatPlaces:
    """The places at which some answers have floats. There the 0 of max(0, x) stands for one too.

    With `guards_only`, that holds just for -1, 0 and 1, and between lists of one length.
    """

    def __init__(self, *, guards_only: bool) -> None:
        self._guards_only = guards_only
        self._places: set[Place] = set()

    def typed(self, answer: Answer, place: Place = ()) -> Answer:
        """Note the floats of an answer, and make floats of its ints where an earlier had one."""
        if isinstance(answer, dict):
            return {key: self.typed(item, (*place, key)) for key, item in answer.items()}
        if isinstance(answer, list):
            length = len(answer) if self._guards_only else None
            return [self.typed(item, (*place, i, length)) for i, item in enumerate(answer)]
        if type(answer) is float and not (self._guards_only and answer in _OF_A_GUARD):
            self._places.add(place)
        is_stray = place in self._places and (answer in _OF_A_GUARD or not self._guards_only)
        return _float_if_it_holds(answer) if is_stray else answer


def by_other_cases(results: Sequence[CaseResult], form: Format) -> list[CaseResult]:
    """Make a float of a guard's 0 or 1, if other cases have a float in its place."""
    if not any(int in map(type, leaves(result.expected)) for result in results):
        return list(results)
    floats = FloatPlaces(guards_only=True)
    for result in results:
        floats.typed(result.expected)

    def finished(result: CaseResult) -> CaseResult:
        expected = floats.typed(result.expected)
        types = [*map(type, leaves(expected))]
        if types == [*map(type, leaves(result.expected))]:
            return result
        pairs = zip(types, result.proved or (), strict=False)
        proved = result.proved and [error or (0.0 if t is float else None) for t, error in pairs]
        usual = result.case.tolerance or default_tolerance([], form, None, None)
        return result._replace(
            expected=expected, proved=proved, tolerance=result.tolerance or usual
        )

    return list(map(finished, results))


def _float_if_it_holds(leaf: Answer) -> Answer:
    return float(leaf) if type(leaf) is int and abs(leaf) <= 2**53 else leaf
