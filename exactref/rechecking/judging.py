"""A test's verdict, from how it ends with other results in place of its own."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from exactref.rechecking import findings
from exactref.rechecking.calls import EXACT, ExactCall
from exactref.rechecking.failures import NO_CALL, failing
from exactref.rechecking.made import Outcome
from exactref.rechecking.outcomes import RecheckedTest
from exactref.rechecking.printed import has_decimals
from exactref.rechecking.randomness import RandomState, drew_unseeded, reseeded
from exactref.rechecking.recording import seen_calls
from exactref.rechecking.runs import Ending
from exactref.rechecking.trials import Choice, Trial, Trials, key_of

Answering = Callable[[str, ExactCall], Outcome]  # What a call gives in the run of that name.
_UNSTEADY = "It gives another outcome when it is repeated as it stands."
_SPENT = "It passes on the exact answers, but its time for float runs is spent. Raise --budget."
_MOST_SUSPECTS = 12


def judge(test: RecheckedTest, first: Ending, trials: Trials, records: bool) -> RecheckedTest:
    """`test` is unchecked so far, and `first` is how it ended in its turn, with nothing watched."""
    plain, doubt = _repeated(first, trials)
    if doubt:
        return test._replace(reason=doubt)
    if trials.shares_fixtures:
        trials.renews_fixtures = True
        renewed, doubt = _repeated(first, trials)
        trials.renews_fixtures = not doubt and len(renewed.made) > len(plain.made)
        plain = renewed if trials.renews_fixtures else plain
    trials.watch.narrow()
    trials.start_stage()
    test = test._replace(seen=seen_calls(plain.made) if records else ())
    exact = trials.run(partial(_answer, EXACT)) if plain.made else plain
    if exact.fails:  # It may have stopped short of its later calls.
        whole = trials.run(lambda call: call.real)
        exact = exact._replace(calls=whole.calls, refusals=whole.refusals + exact.refusals)
    refusals = [*dict.fromkeys(exact.refusals)]
    test = test._replace(calls=len(set(exact.calls)), unchecked_calls=refusals)
    if first.kind == "failed":
        return failing(test, first, exact, trials)
    if not exact.calls or (refusals and not any(map(_gives_a_result, exact.calls))):
        return test._replace(reason=[*refusals, NO_CALL][0])
    trials.start_stage()
    is_in_doubt = exact.fails or _fails_within_bounds(exact, trials)
    found = _finding(test, exact, trials) if is_in_doubt else None
    # The runs may have left their mark on a fixture or a cache that they share.
    if trials.run().ending.kind != "passed":
        return test._replace(reason=_UNSTEADY)
    return found or _loose(test, exact, trials) or test._replace(verdict="sound")


def _repeated(first: Ending, trials: Trials) -> tuple[Trial, str | None]:
    """Run the test twice more, and say why it is unfit to be judged, if it is."""
    runs, states = [], []
    for seed in (1, 2):
        before = reseeded(2**31 + seed)  # No test would choose these seeds.
        runs.append(trial := trials.run())
        states.append((before, RandomState.now()))
        if trial.ending.effect:
            return trial, f"It has side effects: when it is repeated, it {trial.ending.effect}."
    if drew_unseeded(*states):
        return trial, "It is random: it draws numbers, and sets no seed of its own."
    if any(run.ending.kind != first.kind for run in runs):
        return trial, _UNSTEADY
    if [*map(key_of, runs[0].made)] != [*map(key_of, runs[1].made)]:
        return trial, "It is random, or keeps state: its calls differ from run to run."
    return trial, None


def _gives_a_result(call: ExactCall) -> bool:
    return call.real.get("returns") is not None and call.has_floats


def _answer(name: str, call: ExactCall) -> Outcome:
    return call.answer(name)


def _far_answer(name: str, call: ExactCall) -> Outcome:
    return call.strays(call.answer(name)) if call.may_stray else call.real


def _finding(test: RecheckedTest, exact: Trial, trials: Trials) -> RecheckedTest | None:
    """A difference beyond the last digits matters more, so it is looked for first."""
    tried: set[str] = set()
    for answer, name in _witnesses(exact, trials):
        choose = partial(answer, name)
        if (results := repr([*map(choose, exact.calls)])) in tried:
            continue
        tried.add(results)
        if all(choose(call) == call.real for call in exact.calls):
            continue
        # The witness must fail it whole, and again, when no exact run is made inside the test.
        if (trial := trials.run(choose)).fails and trials.run(partial(_answer, name)).fails:
            trials.start_stage()
            call, trial = _culprit(trial, choose, trials)
            is_whole = exact.fails and not exact.refusals
            return findings.found(test, call, name, choose(call), trial, trials, is_whole)
    return test._replace(reason=_SPENT) if trials.is_spent else None


def _witnesses(exact: Trial, trials: Trials) -> Iterator[tuple[Answering, str]]:
    straying = [call for call in exact.calls if call.may_stray]
    for answer, calls in ((_far_answer, straying), (_answer, exact.calls)):
        yield answer, EXACT
        names: set[str] = set()
        for name in (name for call in calls for name in call.witnesses()):
            if name not in names:
                names.add(name)
                for call in takewhile(lambda _: not trials.is_spent, calls):
                    call.answer(name)
                if trials.is_spent:
                    break
                yield answer, name


def _fails_within_bounds(exact: Trial, trials: Trials) -> bool:
    """A test that takes the ends of the proved ranges is spared the search for a witness."""
    if not any(call.has_floats for call in exact.calls):
        return False
    if any(
        call.proof.obstacle or has_decimals(call.real.get("prints", "")) for call in exact.calls
    ):
        return True
    return any(trials.run(partial(ExactCall.at_bounds, side=side)).fails for side in (1, -1, 0))


def _culprit(trial: Trial, choose: Choice, trials: Trials) -> tuple[ExactCall, Trial]:
    """Find a call whose other result fails the test alone. The last is the likeliest."""
    suspects = [*dict.fromkeys(reversed(trial.changed))]
    for suspect in suspects[: _MOST_SUSPECTS * (len(suspects) > 1)]:
        if (alone := trials.only(suspect, choose(suspect))).fails:
            return suspect, alone
    return suspects[0], trial


def _loose(test: RecheckedTest, exact: Trial, trials: Trials) -> RecheckedTest | None:
    trials.start_stage()
    places = {call: place for place, call in enumerate(dict.fromkeys(exact.calls))}

    def off(call: ExactCall, side: int) -> Outcome:
        """Each call is off by its own amount, or a test of one against another would pass."""
        place = places.get(call, 0)
        return call.scaled(1 + side * (0.01 + 0.001 * (place % 5)))

    for side in (1, -1) if any(call.has_floats for call in exact.calls) else ():
        trial = trials.run(partial(off, side=side))
        changed = [call for call in trial.changed if call in exact.calls]
        # A call that is not run exactly may be the one that the test is about.
        if changed and trial.ending.kind == "passed" and not trial.refusals:
            return findings.loose(test, changed[-1], side)
    return None
