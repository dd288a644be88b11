"""A test's verdict, from how it ends with other results in place of its own."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from statistics import median_low

from exactref.rechecking import findings
from exactref.rechecking.exact_calls import EXACT, ExactCall
from exactref.rechecking.failures import NO_CALL, failing
from exactref.rechecking.outcomes import RecheckedTest
from exactref.rechecking.printed import has_decimals
from exactref.rechecking.pytest_runs import Ending
from exactref.rechecking.randomness import RandomState, drew_unseeded, reseeded
from exactref.rechecking.recording import seen_calls
from exactref.rechecking.reruns import Choice, Rerun, Reruns, key_of
from exactref.rechecking.watched_calls import Outcome

Answering = Callable[[str, ExactCall], Outcome]  # What a call gives in the run of that name.
_UNSTEADY = "It gives another outcome when it is repeated as it stands."
_SPENT = "It passes on the exact answers, but its time for float runs is spent. Raise --budget."
_TOO_MANY = "It fails if some calls round otherwise, but has too many to try all. Raise --budget."
_FLOAT_RUNS_COST = 30  # For one call, with the reruns, in times its exact run.
_MOST_SUSPECTS = 12


def judge(test: RecheckedTest, first: Ending, reruns: Reruns, records: bool) -> RecheckedTest:
    """`test` is unchecked so far, and `first` is how it ended in its turn, with nothing watched."""
    plain, doubt = _repeated(first, reruns)
    if doubt:
        return test._replace(reason=doubt)
    if reruns.shares_fixtures:
        reruns.renews_fixtures = True
        renewed, doubt = _repeated(first, reruns)
        reruns.renews_fixtures = not doubt and len(renewed.made) > len(plain.made)
        plain = renewed if reruns.renews_fixtures else plain
    reruns.watch.narrow()
    reruns.start_stage()
    test = test._replace(seen=seen_calls(plain.made) if records else ())
    exact = reruns.run(partial(_answer, EXACT)) if plain.made else plain
    if exact.fails:  # It may have stopped short of its later calls.
        whole = reruns.run(lambda call: call.real)
        exact = exact._replace(calls=whole.calls, refusals=whole.refusals + exact.refusals)
    refusals = [*dict.fromkeys(exact.refusals)]
    test = test._replace(calls=len(set(exact.calls)), unchecked_calls=refusals)
    if first.kind == "failed":
        return failing(test, first, exact, reruns)
    if not exact.calls or (refusals and not any(map(_gives_a_result, exact.calls))):
        return test._replace(reason=[*refusals, NO_CALL][0])
    left_out = _too_costly(exact.calls, reruns.seconds)
    # In a long test, the new calls that other results lead to would take all the time.
    reruns.takes_new_calls = not (left_out or reruns.is_spent)
    reruns.start_stage()
    found = None
    if exact.fails or _fails_within_bounds(exact, reruns):
        for call in left_out:
            call.is_left_out = True
        if left_out:
            note = f"{len(left_out):,} of its calls get no float runs. Raise --budget."
            test = test._replace(unchecked_calls=[*refusals, note])
        found = _finding(test, exact, reruns)
    # The runs may have left their mark on a fixture or a cache that they share.
    if reruns.run().ending.kind != "passed":
        return test._replace(reason=_UNSTEADY)
    return found or _loose(test, exact, reruns) or test._replace(verdict="sound")


def _repeated(first: Ending, reruns: Reruns) -> tuple[Rerun, str | None]:
    """Run the test twice more, and say why it is unfit to be judged, if it is."""
    runs, states = [], []
    for seed in (1, 2):
        before = reseeded(2**31 + seed)  # No test would choose these seeds.
        runs.append(rerun := reruns.run())
        states.append((before, RandomState.now()))
        if rerun.ending.effect:
            return rerun, f"It has side effects: when it is repeated, it {rerun.ending.effect}."
    if drew_unseeded(*states):
        return rerun, "It is random: it draws numbers, and sets no seed of its own."
    if any(run.ending.kind != first.kind for run in runs):
        return rerun, _UNSTEADY
    if [*map(key_of, runs[0].made)] != [*map(key_of, runs[1].made)]:
        return rerun, "It is random, or keeps state: its calls differ from run to run."
    return rerun, None


def _too_costly(calls: list[ExactCall], seconds: float) -> list[ExactCall]:
    """All the float runs of a few calls show more than one or two of each. Doubtful ones lead."""
    ranked = sorted(dict.fromkeys(calls), key=lambda call: not call.may_stray)
    # A first call also pays for imports and rewriting.
    cost = _FLOAT_RUNS_COST * median_low(call.seconds for call in ranked)
    return ranked[max(1, int(seconds / cost)) :] if cost else []


def _gives_a_result(call: ExactCall) -> bool:
    return call.real.get("returns") is not None and call.has_floats


def _answer(name: str, call: ExactCall) -> Outcome:
    return call.answer(name)


def _far_answer(name: str, call: ExactCall) -> Outcome:
    return call.strays(call.answer(name)) if call.may_stray else call.real


def _finding(test: RecheckedTest, exact: Rerun, reruns: Reruns) -> RecheckedTest | None:
    """A difference beyond the last digits matters more, so it is looked for first."""
    tried: set[str] = set()
    for answer, name in _witnesses(exact, reruns):
        choose = partial(answer, name)
        if (results := repr([*map(choose, exact.calls)])) in tried:
            continue
        tried.add(results)
        if all(choose(call) == call.real for call in exact.calls):
            continue
        if not (rerun := reruns.run(choose)).fails:
            continue
        # Two calls that must agree would differ if the witness changed only one.
        if (whole := reruns.whole(name)) is None:
            return test._replace(reason=_TOO_MANY)
        # It must fail again, when no exact run is made inside the test.
        if whole.fails and reruns.run(partial(_answer, name)).fails:
            reruns.start_stage()
            call, rerun = _culprit(rerun, choose, reruns)
            is_whole = exact.fails and not exact.refusals
            return findings.found(test, call, name, choose(call), rerun, reruns, is_whole)
    return test._replace(reason=_SPENT) if reruns.is_spent else None


def _witnesses(exact: Rerun, reruns: Reruns) -> Iterator[tuple[Answering, str]]:
    straying = [call for call in exact.calls if call.may_stray]
    for answer, calls in ((_far_answer, straying), (_answer, exact.calls)):
        yield answer, EXACT
        names: set[str] = set()
        for name in (name for call in calls for name in call.witnesses()):
            if name not in names:
                names.add(name)
                for call in takewhile(lambda _: not reruns.is_spent, calls):
                    call.answer(name)
                if reruns.is_spent:
                    break
                yield answer, name


def _fails_within_bounds(exact: Rerun, reruns: Reruns) -> bool:
    """A test that takes the ends of the proved ranges is spared the search for a witness."""
    if not any(call.has_floats for call in exact.calls):
        return False
    if any(
        call.proof.obstacle or has_decimals(call.real.get("prints", "")) for call in exact.calls
    ):
        return True
    # With a single float, the third way is one of the first two.
    ways = {repr([call.at_bounds(side) for call in exact.calls]): side for side in (0, 1, -1)}
    return any(reruns.run(partial(ExactCall.at_bounds, side=side)).fails for side in ways.values())


def _culprit(rerun: Rerun, choose: Choice, reruns: Reruns) -> tuple[ExactCall, Rerun]:
    """Find a call whose other result fails the test alone. The last is the likeliest."""
    suspects = [*dict.fromkeys(reversed(rerun.changed))]
    for suspect in suspects[: _MOST_SUSPECTS * (len(suspects) > 1)]:
        if (alone := reruns.only(suspect, choose(suspect))).fails:
            return suspect, alone
    return suspects[0], rerun


def _loose(test: RecheckedTest, exact: Rerun, reruns: Reruns) -> RecheckedTest | None:
    reruns.takes_new_calls = not exact.refusals
    reruns.start_stage()
    places = {call: place for place, call in enumerate(dict.fromkeys(exact.calls))}

    def off(call: ExactCall, side: int) -> Outcome:
        """Each call is off by its own amount, or a test of one against another would pass."""
        place = places.setdefault(call, len(places))
        return call.scaled(1 + side * (0.01 + 0.001 * (place % 5)))

    for side in (1, -1) if any(call.has_floats for call in exact.calls) else ():
        rerun = reruns.run(partial(off, side=side))
        changed = [call for call in rerun.changed if call in exact.calls]
        # A call that is not run exactly may be the one that the test is about.
        if not (changed and rerun.ending.kind == "passed") or rerun.refusals:
            continue
        # Or the results were only the input of a last call, such as distance(p, p), which is right.
        if rerun.calls[-1] in (*rerun.changed, *exact.calls):
            return findings.loose(test, changed[-1], side)
    return None
