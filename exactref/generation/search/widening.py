"""Dropping the rules that the examples share only by accident, as `valid` or a guard shows."""

import re
import traceback
from random import Random

from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, copied, length_at
from exactref.generation.domain.rules import Rule
from exactref.generation.search.families import FAMILIES
from exactref.generation.search.screening import Screen
from exactref.records import Answer
from exactref.reference.modules import is_users

_REFUSAL = re.compile(r"\b(raise|assert)\b")
_SECONDS = 0.5  # For a run of the reference, which may never end on such an input.
_TRIES = 40  # To break one rule.


def widened(domain: Domain, screen: Screen, rng: Random) -> Domain:
    if domain.valid:
        return _without_refuted_rules(domain, screen, rng)
    domain = _without_fixed_lengths(domain, screen, rng)
    return _without_guarded_rules(domain, screen, rng) if domain.hints.has_refusals else domain


def _without_refuted_rules(domain: Domain, screen: Screen, rng: Random) -> Domain:
    """Drop each rule for which a valid input is found that breaks it."""
    known = list(domain.examples)
    for rule in domain.rules:
        for _ in range(_TRIES):
            if rule not in domain.rules:
                break
            args = breaking(rule, rng.choice(known), domain, rng)
            if args and domain.allows(args) and _runs(args, screen):
                known.append(args)
                domain = domain.without([each for each in domain.rules if not each.holds(args)])
    return domain


def _without_fixed_lengths(domain: Domain, screen: Screen, rng: Random) -> Domain:
    """Free a length if the reference takes one less and one more, as it does not of a point."""
    for axis in [rule.fixes for rule in domain.rules if rule.fixes]:
        linked = domain.linked(axis)
        is_a_width = any((*each, ...) not in domain.axes for each in linked)
        if is_a_width and domain.hints.speaks_of_dimensions:
            continue
        loose = domain.without([rule for rule in domain.rules if rule.fixes in linked])
        example = next(each for each in domain.examples if length_at(each, axis) is not None)
        inputs = [copied(example), copied(example)]
        for args, change in zip(inputs, (-1, 1), strict=True):
            loose.resize(args, axis, max((length_at(example, axis) or 0) + change, 1), rng)
        if all(_runs(args, screen) for args in inputs):
            domain = loose
    return domain


def _without_guarded_rules(domain: Domain, screen: Screen, rng: Random) -> Domain:
    """Leave a bound to the reference if it turns down values beyond it, since it knows better."""
    guarded = []
    for rule in (rule for rule in domain.rules if rule.is_bound):
        for _ in range(_TRIES // 4):
            args = breaking(rule, rng.choice(domain.examples), domain, rng)
            broken = [each for each in domain.rules if args and not each.holds(args)]
            alone = all(each.topic == rule.topic for each in broken)
            if args and alone and _is_refusal(screen.answer(args, _SECONDS)):
                guarded += broken
    return domain.without(guarded)


def _runs(args: Values, screen: Screen) -> bool:
    return not isinstance(screen.answer(args, _SECONDS), Exception)


def _is_refusal(answer: Answer) -> bool:
    if not isinstance(answer, ValueError | AssertionError):
        return False
    frame, _ = list(traceback.walk_tb(answer.__traceback__))[-1]
    line = traceback.extract_tb(answer.__traceback__)[-1].line or ""
    return is_users(frame.f_globals.get("__name__"), None) and bool(_REFUSAL.search(line))


def breaking(rule: Rule, start: Values, domain: Domain, rng: Random) -> Values | None:
    """Try for an input that breaks `rule`, and perhaps others on the same parameters."""
    share = rng.choice([0, 0.5, 1])
    others = [each for each in domain.rules if each.about & rule.about and rng.random() < share]
    loose = domain.without([rule, *others])
    args: Values = copied(start)
    for _ in range(6):
        rng.choice(FAMILIES)(args, loose.only(rule.about), rng)
        if not rule.holds(args):
            loose.mend(args, rng)
            return None if rule.holds(args) else args
        args = copied(start)
    args = loose.drawn(rng)
    loose.mend(args, rng)
    return None if rule.holds(args) else args
