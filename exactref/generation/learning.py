"""Dropping the rules that the examples share only by accident, as the author's `valid` shows."""

from random import Random

from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, copied
from exactref.generation.domain.rules import Rule
from exactref.generation.families import FAMILIES
from exactref.generation.screening import Screen

_TRIES = 40  # To break one rule.


def widened(domain: Domain, screen: Screen, rng: Random) -> Domain:
    """Drop each rule for which a valid input is found that breaks it."""
    known = list(domain.examples)
    for rule in domain.rules:
        for _ in range(_TRIES):
            if rule not in domain.rules:
                break
            args = breaking(rule, rng.choice(known), domain, rng)
            if args and domain.allows(args) and screen.runs(args):
                known.append(args)
                domain = domain.without([each for each in domain.rules if not each.holds(args)])
    return domain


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
