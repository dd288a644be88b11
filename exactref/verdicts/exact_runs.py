"""The exact run: fractions while they are short, then balls, at rising precision.

A ball always contains the true value, and no comparison or result is taken from one unless all
its points agree. So precision changes the cost, never the answer.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from exactref.answers import mapped
from exactref.arithmetic import many, steps
from exactref.arithmetic.blocks import BlockRun
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.arithmetic.stops import NotExact, Stop, Undecided
from exactref.arithmetic.ties import Ties
from exactref.collector import collector_paused
from exactref.errors import ExactrefError
from exactref.limits import MAX_BALL_BITS, MAX_OWN_BITS, MAX_OWN_OPERATIONS, MAX_OWN_SECONDS
from exactref.numbers.rounding import FORMATS, working_precision
from exactref.records import Answer, Settings
from exactref.reference.arguments import Call
from exactref.reference.guard import clock, explained
from exactref.reference.program import Program
from exactref.reference.results import exact_result

Reader = Callable[[Any, Run], Answer]  # Turns what was returned into lists and dicts of Reals.


class Bits(NamedTuple):
    ball: int
    fraction: int  # At most.


_GUESSING = Bits(6144, 2**14)  # In this attempt an unproved tie is followed every way.
# A long loop needs fine balls, and a late tie long fractions, which cost far more.
_ATTEMPTS = [Bits(384, 256), Bits(1536, 1024), _GUESSING, Bits(2**15, 1024), Bits(2**15, 2**18)]
_ATTEMPTS += [Bits(MAX_BALL_BITS, MAX_OWN_BITS)]
_MOST_WAYS = 40


class ExactRun(NamedTuple):
    run: Run
    result: Answer  # With Reals for floats.
    answer: Answer  # With each of those rounded to a double.
    bits: int  # Of its balls.


def run_on(program: Program, call: Call, run: Run, read: Reader = exact_result) -> ExactRun:
    """Call the function once. Any failure is an ExactrefError that names the line."""
    try:
        with program.running(run, call) as returned:
            result = read(returned, run)
            _compare_keys(run)
            answer = mapped(lambda x: run.nearest(x) if type(x) is Real else x, result)
    except (Exception, Stop, SystemExit) as error:
        run.release()
        raise explained(error, run.site) from error
    return ExactRun(run, result, answer, run.ball_bits)


def _compare_keys(run: Run) -> None:
    """Rounding may merge two keys of a set or a dict, or part them. One may be an int."""
    keys = list(run.keys.values())
    many.ranks(keys)
    for key in keys:
        run.compare(key, run.constant(steps.whole_estimate(key), key.kind))


@collector_paused()
def run_exactly(
    program: Program,
    call: Call,
    settings: Settings,
    read: Reader = exact_result,
    on_blocks: type[BlockRun] | None = None,
) -> ExactRun:
    """Try `on_blocks` first, if given. A tape with blocks serves no blame and no float runs."""
    form, stored = FORMATS[settings.precision], settings.reading == "stored"
    budget, runs = MAX_OWN_OPERATIONS * settings.budget, list[Run]()

    def attempt(bits: Bits, ties: Ties | None = None, kind: type[Run] = Run) -> ExactRun:
        with working_precision(bits.ball):
            runs[:] = [kind(form, stored, bits.fraction, budget, ties)]
            return run_on(program, call, runs[0], read)

    attempts, seconds = list(_ATTEMPTS), MAX_OWN_SECONDS * settings.budget
    try:
        if on_blocks and not form.is_16_bit:
            with clock(seconds):
                for bits in _ATTEMPTS[:2]:
                    try:
                        return attempt(bits, kind=on_blocks)
                    except Undecided:
                        if not runs[0].has_blocks:  # Then it was the very run that comes next.
                            attempts.remove(bits)
                    except NotExact:
                        if not runs[0].has_blocks:
                            raise
                        break
        with clock(seconds):
            return _first_decided(attempt, attempts)
    except Stop as stop:  # The clock ran out between two attempts.
        raise explained(stop) from None


def _first_decided(attempt: Callable[..., ExactRun], attempts: list[Bits]) -> ExactRun:
    for bits in attempts:
        try:
            if bits != _GUESSING:
                return attempt(bits)
            if found := _every_way(partial(attempt, bits)):
                return found
        except Undecided as error:
            undecided = error
    raise Undecided(
        f"{undecided} within the budget of {MAX_OWN_BITS:,} bits for a fraction and "
        f"{MAX_BALL_BITS:,} for an irrational number. It may be a tie of irrational numbers, or "
        "digits that grow without end; change the input."
    )


def _every_way(attempt: Callable[[Ties], ExactRun]) -> ExactRun | None:
    """Take each side of each unproved tie. One way is the true one, so what all give is true."""
    first, waiting = None, [list[int]()]
    for _ in range(_MOST_WAYS):
        ties = Ties(given := waiting.pop())
        try:
            found = attempt(ties)
        except ExactrefError:
            if ties.guesses:
                return None
            raise
        first = first or found
        if repr(found.answer) != repr(first.answer):
            return None
        taken = ties.guesses or []
        waiting += [[*taken[:n], side] for n in range(len(given), len(taken)) for side in (-1, 1)]
        if not waiting:
            return first
    return None
