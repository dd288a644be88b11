"""Ways to build a race that does one pointed thing. Chance alone would find few of them.

A mode with eigenvalue e gets a = 2*lr*e. Plain descent scales it by 1 - a a step, and momentum
is stable while a < 2*(1 + beta).
"""

import math
from random import Random
from typing import Any, NamedTuple

from exactref.momentum.drafting import Recipe, between, shifted, short, signed

Race = dict[str, Any]


class Aim(NamedTuple):
    """Where to put `tol`: so that this run's count, over 1001 updates, is `step`."""

    run: int
    step: int  # If negative, the loss first climbs above tol there instead.
    gap: float = 0.0  # If set, just this far from the deciding loss, relatively; up is positive.
    peak: bool = False  # Move on to the step after the highest later loss.
    momentum_count: int | None = None  # If set, `beta` is raised until it gives this.
    closest: bool = False  # Move on to the later loss that is closest to a short decimal.


class Plan(NamedTuple):
    args: Race
    aim: Aim | None = None


def race(M: Any, start: Any, lr: float, beta: float, tol: float = 1.0) -> Race:
    p, q, r = M
    return {"M": [[p, q], [q, r]], "start": list(start), "lr": lr, "beta": beta, "tol": tol}


def tilted(
    rng: Random, a: float, beta: float, tol: float = 1.0, tilt: float = 0.8, digits: int = 3
) -> Race:
    """Draw a bowl with a cross term, and a rate that gives its steep mode about this `a`."""
    p = between(rng, 1, 6)
    r = short(p * between(rng, 1 - 0.9 * tilt, 1 - 0.3 * tilt), 2)
    q = short(signed(rng, 0.4 * tilt, tilt) * math.sqrt(p * r), 2)
    steep = (p + r) / 2 + math.sqrt((p - r) * (p - r) / 4 + q * q)
    start = signed(rng, 1, 5), signed(rng, 1, 5)
    M = (p, q, r) if rng.random() < 0.5 else (r, q, p)
    return race(M, start, short(a / steep / 2, digits), beta, tol)


def _tol(rng: Random, least: int = 3, most: int = 9) -> float:
    return shifted(between(rng, 1, 9, 1), -rng.randint(least, most))


def _barely_unstable(lr: float) -> float:
    """Give an eigenvalue on which a run grows, but too slowly for rounding errors to matter."""
    return short(1.003 / lr, 4)


def ordinary(rng: Random) -> Plan:
    a = rng.choice((between(rng, 0.1, 0.4), between(rng, 0.4, 1.9)))
    return Plan(tilted(rng, a, between(rng, 0.5, 0.95), _tol(rng, 2, 8)))


def whole_numbers(rng: Random) -> Plan:
    M = rng.randint(2, 5), rng.choice((-1, 1)), rng.randint(1, 3)
    start = rng.randint(2, 9), -rng.randint(2, 9)
    return Plan(race(M, start, between(rng, 0.02, 0.15), between(rng, 0.3, 0.9), _tol(rng)))


def one_short(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 0.01, 0.02), 0.95, tilt=0.5)
    if rng.random() < 0.4:
        args = whole_numbers(rng).args | {"lr": between(rng, 0.001, 0.002), "beta": 0.95}
    elif rng.random() < 0.5:
        args["start"][rng.randint(0, 1)] = 0.0
    return Plan(args, Aim(0, 1000, momentum_count=1001))


def one_past(rng: Random) -> Plan:
    return Plan(one_short(rng).args, Aim(0, 1001, momentum_count=1000))


def late_climb(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 0.001, 0.003), 0.99, tilt=0.3)
    return Plan(args, Aim(0, rng.choice((1000, 1001)), momentum_count=-1000))


def slow_climb(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 2.004, 2.03, 4), between(rng, 0.3, 0.9), digits=4)
    return Plan(args, Aim(0, -1000, -1e-4))


def creeping_climb(rng: Random) -> Plan:
    """Start so near the minimum that a run looks finished, with a rate just too large for both."""
    beta = rng.choice((0.0, 3e-5, 0.0004, 0.002))
    args = tilted(rng, 2 * (1 + beta) + between(rng, 0.022, 0.036), beta, digits=4)
    start = [shifted(w, -12) for w in args["start"]]
    return Plan({**args, "start": start}, Aim(rng.randint(0, 1), -1000, -1e-4))


def tie(rng: Random) -> Plan:
    """Tie at the start or after one update, which both runs share."""
    # In each, momentum's roots and 1/(r1 - r2) are exact in binary, so a closed form does not
    # round. They are also the ones on which the step matrix's eigenvectors do no harm.
    a, beta, step = rng.choice(
        [(0.1875, 0.1875, 0), (0.46875, 0.09375, 1), (0.5, 0.0, 0), (0.5, 0.0, 1), (0.75, 0.0, 1)]
    )
    return Plan(_on_an_axis(rng, a, beta, step))


def tie_beside_a_cliff(rng: Random) -> Plan:
    args = tie(rng).args
    idle = args["start"].index(0)
    args["M"][idle][idle] = _barely_unstable(args["lr"])
    return Plan(args)


def endless_tie(rng: Random) -> Plan:
    return Plan(_on_an_axis(rng, 2.0, 0.0, 0))


def _on_an_axis(rng: Random, a: float, beta: float, step: int) -> Race:
    """Put `tol` at the loss after 0 or 1 updates, in a bowl that no right solution rounds.

    Square roots of M and of the loss are exact, its axes are distinct, and turning the bowl by a
    rounded right angle moves the loss by far less than a float can show.
    """
    steep, w = rng.choice((1.0, 4.0, 16.0)), rng.choice((-1, 1)) * 2.0 ** rng.randint(0, 5)
    order = rng.choice((1, -1))
    M, start = (steep, 0.0, steep / 4)[::order], (w, 0.0)[::order]
    return race(M, start, a / steep / 2, beta, steep * (w * (1 - a * step)) ** 2)


def through_zero(rng: Random) -> Plan:
    args = _on_an_axis(rng, 1.0, between(rng, 0.5, 0.95), 0)
    return Plan({**args, "tol": _tol(rng, 3, 12)})


def close_call(rng: Random) -> Plan:
    return Plan(tilted(rng, between(rng, 0.3, 0.8), 0.0, tilt=0.4), Aim(1, 1, 4e-13))


def late_close_call(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 0.2, 0.6), rng.choice((3e-5, 0.1)))
    return Plan(args, Aim(rng.randint(0, 1), rng.randint(8, 40), rng.choice((3e-10, -3e-10))))


def near_miss(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 0.01, 0.03), rng.choice((0.0, 0.0004, 0.3, 0.6)), tilt=0.5)
    return Plan(args, Aim(rng.randint(0, 1), rng.randint(100, 600), closest=True))


def crawl(rng: Random) -> Plan:
    args = tilted(rng, shifted(between(rng, 1, 3), -8), rng.choice((0.2, 0.3, 0.0)), tilt=0.4)
    return Plan(args, Aim(0, rng.randint(100, 500), closest=True))


def settled(rng: Random) -> Plan:
    """Let a tiny second weight take a hair off a loss that would equal `tol`."""
    args = tilted(rng, between(rng, 0.3, 1.2), rng.choice((0.0, between(rng, 0.3, 0.8))))
    (p, q), _ = args["M"]
    x = signed(rng, 2, 9, 1)
    y = -math.copysign(shifted(between(rng, 1, 2, 1), rng.choice((-12, -10))), q * x)
    return Plan({**args, "start": [x, y], "tol": short(p * x * x, 6)})


def origin(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 2.24, 2.3, 3), between(rng, 0.05, 0.1), _tol(rng))
    return Plan({**args, "start": [0.0, 0.0]})


def swing(rng: Random) -> Plan:
    beta = between(rng, 0.9992, 0.9997, 4)
    args = tilted(rng, between(rng, 2.005, 2.03, 4), beta, digits=4)
    return Plan(args, Aim(1, rng.randint(300, 600), -1e-4, peak=True))


def wide_swing(rng: Random) -> Plan:
    beta = between(rng, 0.9992, 0.9997, 4)
    args = tilted(rng, 2 * (1 + beta) - between(rng, 0.0001, 0.0002), beta, digits=6)
    return Plan(args, Aim(1, rng.randint(300, 600), -1e-4, peak=True))


def both_overflow(rng: Random) -> Plan:
    return Plan(tilted(rng, between(rng, 6, 30), between(rng, 0.1, 0.9), _tol(rng)))


def plain_diverges(rng: Random) -> Plan:
    a = rng.choice((between(rng, 2.01, 2.03, 3), between(rng, 2.05, 3.3)))
    return Plan(tilted(rng, a, between(rng, 0.7, 0.9), _tol(rng)))


def momentum_too_slow(rng: Random) -> Plan:
    return Plan(tilted(rng, between(rng, 0.2, 1.5), rng.choice((0.997, 0.9995)), _tol(rng)))


def quiet_then_climb(rng: Random) -> Plan:
    """Hide a tiny unstable weight behind one that dies at once."""
    lr, beta = rng.choice((0.1, 0.2, 0.25, 0.5)), rng.choice((0.01, 0.02, 0.05))
    depth, height = rng.choice(((12, 0), (12, 0), (50, 0), (280, 0), (300, 310), (300, 310)))
    growth = 10 ** ((depth + height) / rng.randint(940, 985))
    steep = short((1 + growth) * (1 + beta / growth) / lr / 2, 4)
    start = signed(rng, 1, 5), shifted(signed(rng, 1, 5), -depth)
    return Plan(
        race((short(0.5 / lr), 0.0, steep), start, lr, beta, 1e280 if height else _tol(rng, 2, 4))
    )


def idle_unstable(rng: Random) -> Plan:
    lr, beta = rng.choice((0.1, 0.5, 2.0)), rng.choice((0.0, 3e-5, 0.0004, 0.002))
    M = short(between(rng, 0.05, 0.3) / lr), 0.0, _barely_unstable(lr)
    start = rng.choice(((signed(rng, 1, 5), 0.0), (shifted(signed(rng, 1, 5), 5), 0.0)))
    return Plan(race(M, start, lr, beta, _tol(rng, 1, 6)))


def far_start(rng: Random) -> Plan:
    a = rng.choice((between(rng, 0.5, 1.9), between(rng, 2.005, 2.012, 4)))
    args = tilted(rng, a, between(rng, 0.5, 0.9), 1e-12, tilt=0.5, digits=4)
    M = [[round(10 * entry) for entry in row] for row in args["M"]]
    start = [round(shifted(signed(rng, 6, 9.9), 5)) for _ in "xy"]
    return Plan({**args, "M": M, "start": start, "lr": shifted(args["lr"], -1)})


def long_fall(rng: Random) -> Plan:
    args = tilted(rng, between(rng, 1.05, 1.2), between(rng, 0.02, 0.1), tilt=0.3)
    start = [shifted(w, 150) for w in args["start"]]
    return Plan({**args, "start": start, "tol": shifted(between(rng, 1, 9, 1), -290)})


# fmt: off
RECIPES = [
    Recipe(ordinary, 16, "An ordinary race in a tilted bowl.", rescale=False),
    Recipe(whole_numbers, 4, "M and start are given as ints.", rescale=False),
    Recipe(one_short, 28, "Plain settles at update 1000; momentum would need 1001.", ("boundary",)),
    Recipe(one_past, 28, "Momentum settles at update 1000; plain would need 1001.", ("boundary",)),
    Recipe(late_climb, 8, "Momentum climbs above tol at the very last update.", ("boundary",)),
    Recipe(slow_climb, 8, "Plain climbs just above tol at the last update.", ("boundary",)),
    Recipe(creeping_climb, 20, "A run creeps away from the minimum, and tops tol at the very end.",
           ("boundary",), rescale=False),
    Recipe(tie, 16, "A loss equals tol exactly, with no rounding on the way.",
           ("tie",), rescale=False),
    Recipe(tie_beside_a_cliff, 12, "A loss equals tol; lr is unstable only where the start is 0.",
           ("tie",), rescale=False),
    Recipe(endless_tie, 4, "Both losses equal tol at every step.", ("tie",), rescale=False),
    Recipe(through_zero, 10, "The first update lands on the minimum, and momentum carries on.",
           rescale=False),
    Recipe(close_call, 4, "beta is 0, and the first update ends a hair under tol.", ("near-tie",)),
    Recipe(late_close_call, 10, "The deciding loss is within 1e-9 of tol.", ("near-tie",)),
    Recipe(near_miss, 12, "The deciding loss is very close to tol.", ("near-tie",)),
    Recipe(crawl, 8, "The loss hardly changes, and still crosses tol.", ("near-tie",)),
    Recipe(settled, 16, "Both runs start just below tol and stay there.", ("near-tie",)),
    Recipe(origin, 6, "Both runs start at the minimum, so an unstable lr does no harm."),
    Recipe(swing, 20, "Momentum's last wide swing just tops tol; plain diverges.", ("near-tie",)),
    Recipe(wide_swing, 10, "Momentum swings far above its start and settles; plain overflows.",
           ("near-tie",)),
    Recipe(both_overflow, 5, "Both runs diverge, to inf and then NaN in floats."),
    Recipe(plain_diverges, 8, "Plain diverges, while momentum settles."),
    Recipe(momentum_too_slow, 4, "Plain settles, while momentum keeps swinging."),
    Recipe(quiet_then_climb, 16, "Both runs stay far below tol for long, and then climb.",
           rescale=False),
    Recipe(idle_unstable, 10, "lr is unstable along an axis on which the start is zero."),
    Recipe(far_start, 12, "A distant start, given as ints, and a small tol.", rescale=False),
    Recipe(long_fall, 1, "The loss falls through almost the whole float range.", rescale=False),
]
# fmt: on
