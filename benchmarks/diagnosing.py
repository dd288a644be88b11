"""How often `audit` puts a failure down to the cause in the solution's file name.

Run: python -m benchmarks.diagnosing [FOLDER]
"""

import sys
from collections import Counter
from pathlib import Path

import exactref

LABELS = {"formula": "formula", "unstable": "unstable", "narrow": "narrow-float"}


def main(root: Path) -> None:
    tally: Counter[str] = Counter()
    for folder in sorted(path for path in root.iterdir() if (path / "ref.py").exists()):
        paths = sorted(path for label in LABELS for path in folder.glob(f"{label}_*.py"))
        exercise = f"{folder / 'ref.py'}:{folder.name}"
        for each in exactref.audit(
            paths, folder / "cases.json", exercise=exercise, shrink=0
        ).solutions:
            name = Path(each.path).stem
            if each.verdict not in ("wrong", "error", "timeout"):
                result = "not failed"
            elif each.diagnosis is None:
                result = "no diagnosis"
            else:
                result = "right" if each.diagnosis == LABELS[name.split("_")[0]] else "wrong"
            tally[result] += 1
            print(f"{folder.name}/{name}: {result}. {' '.join(each.remarks)}", flush=True)
    print(f"{tally.total()} solutions:", ", ".join(f"{n} {key}" for key, n in tally.most_common()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("diagnoses"))
