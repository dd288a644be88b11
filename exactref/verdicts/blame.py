"""Which lines lose a function's digits, from the sensitivities behind its error bound."""

import math
from collections import defaultdict

from exactref.arithmetic.operations import PICK
from exactref.arithmetic.stops import Line, Site
from exactref.records import LossyLine
from exactref.verdicts.proofs import Proof

ALL_DIGITS = 16.0


def lossy_lines(proof: Proof) -> list[LossyLine]:
    """List them, the worst first: for the worst result, or else for the comparison left open."""
    bounds, obstacle = proof.bounds, proof.obstacle
    if obstacle and obstacle.entry is not None:
        operands = obstacle.entry.operands[-1:]
        if operands and operands[0].operation is PICK:  # Such as max(x, 0), which has no slopes.
            operands = operands[0].operands
        seeds = {x.index: 1.0 for x in operands}
        line = Line(*obstacle.entry.site)
        found = _blamed(proof, seeds) if "overflow" not in obstacle.reason else []
        return found or [LossyLine(*line, line.source, ALL_DIGITS, 1.0)]
    if obstacle and obstacle.comparison and not proof.results:
        return _blamed(proof, {obstacle.comparison.a.index: 1.0})
    bounded = [x.index for x in proof.results if x.index < len(bounds.radii)]
    scale = max((abs(bounds.values[index]) for index in bounded), default=0) / 100 or 1

    def relative_error(index: int) -> float:
        return bounds.radii[index] / max(abs(bounds.values[index]), scale)

    return _blamed(proof, {max(bounded, key=relative_error): 1.0}) if bounded else []


def _blamed(proof: Proof, seeds: dict[int, float]) -> list[LossyLine]:
    bounds = proof.bounds
    values, size = bounds.values, max((abs(bounds.values[index]) for index in seeds), default=0)
    errors: dict[Site, float] = defaultdict(float)
    digits: dict[Site, float] = defaultdict(float)
    for index, weight in bounds.sensitivities(seeds):
        entry = bounds.tape[index]
        errors[entry.site] += abs(weight) * bounds.own[index]
        inexact = [abs(slope * values[i]) for i, slope in bounds.slopes[index] if bounds.radii[i]]
        largest = max(inexact, default=0)
        if bounds.radii[index] and index in bounds.rules.terms:
            largest = bounds.rules.terms[index].mass / 2
        # Digits that cancel here count only as far as they reach the result.
        lost = min(_digits(largest, values[index]), _digits(largest * abs(weight), size))
        digits[entry.site] = max(digits[entry.site], lost)
    whole = sum(errors.values()) or 1
    lines = [
        LossyLine(*site, Line(*site).source, round(digits[site], 1), round(error / whole, 3))
        for site, error in errors.items()
        if site[0]  # The arguments' own rounding has no line.
    ]
    telling = [line for line in lines if line.digits >= 0.5 or line.share >= 0.01]
    return sorted(telling, key=lambda line: (-math.floor(line.digits), -line.share, line.line))


def _digits(before: float, after: float) -> float:
    if not before > abs(after):
        return 0.0
    return min(math.log10(before) - math.log10(abs(after)), ALL_DIGITS) if after else ALL_DIGITS
