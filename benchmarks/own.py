"""Users' own exercises: the race as a plain function, beside the same function on `Fraction`.

Also gives its verdicts on the hard cases, to show what sampling misses.
"""

import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

from benchmarks.timing import best_seconds
from benchmarks.workloads import ORDINARY
from exactref import verdicts
from exactref.records import Case, Settings
from exactref.reference.loading import load_exercise

TESTS = Path(__file__).parent.parent / "tests"
TARGET = 20


def fractions(value: object) -> object:
    return [fractions(item) for item in value] if isinstance(value, list) else Fraction(str(value))


def main() -> None:
    race = load_exercise(f"{TESTS / 'own/plain_race.py'}:race_to_settle")
    plain = {name: fractions(value) for name, value in ORDINARY.items()}
    assert verdicts.exact_answer(race, ORDINARY) == race.reference(**plain)
    peer = best_seconds(lambda: race.reference(**plain), 3)
    ours = best_seconds(lambda: verdicts.exact_answer(race, ORDINARY), 10)
    judged = best_seconds(lambda: verdicts.assess(race, [Case("", ORDINARY)], Settings()), 3)
    print(f"on Fraction       {peer * 1e3:7.0f} ms")
    print(f"exact answer      {ours * 1e3:7.0f} ms  {peer / ours:.0f}x faster (target {TARGET}x)")
    print(f"with its verdict  {judged * 1e3:7.0f} ms  {peer / judged:.1f}x faster")

    cases = json.loads((TESTS / "data/race_to_settle.json").read_text())["cases"]
    results = verdicts.assess(race, [Case(case["id"], case["args"]) for case in cases], Settings())
    pairs = list(zip(cases, results, strict=True))
    right = sum(case["expected"] == result.expected for case, result in pairs)
    print(f"\nhard cases: {right} of {len(cases)} answers right")
    for (truth, verdict), n in sorted(Counter((c["truth"], r.verdict) for c, r in pairs).items()):
        print(f"  model-labelled {truth:8} judged {verdict:12} {n:3}")
    missed = [r.id for c, r in pairs if (c["truth"], r.verdict) == ("fragile", "likely-safe")]
    print(f"missed: {', '.join(missed) or 'none'}")


if __name__ == "__main__":
    main()
