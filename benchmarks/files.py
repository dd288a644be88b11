"""Reading, writing and comparing case files, as ratios to the standard library's `json`."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.timing import best_seconds
from exactref.diffing import diff
from exactref.files.cases import case_file_text, read_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=20_000, help="cases")
    n = parser.parse_args().n
    rng = random.Random(0)

    def number() -> float:
        return round(rng.random(), rng.choice([3, 17]))

    def case(index: int) -> dict[str, object]:
        args = {"M": [[number(), 0.0], [0.0, number()]], "start": [number(), number()]}
        args |= {name: number() for name in ("lr", "beta", "tol")}
        return {"id": f"c{index}", "args": args, "expected": [rng.randrange(1000), None]}

    cases = [case(index) for index in range(n)]
    with tempfile.TemporaryDirectory() as folder:
        whole, lines = Path(folder, "cases.json"), Path(folder, "cases.jsonl")
        whole.write_text(json.dumps({"format": 1, "exercise": "race_to_settle", "cases": cases}))
        lines.write_text("\n".join(map(json.dumps, reversed(cases))))
        file = read_cases(whole)
        repeat = 3 if n <= 100_000 else 1
        loading = best_seconds(lambda: json.loads(whole.read_text()), repeat)
        dumping = best_seconds(lambda: json.dumps(cases), repeat)
        for name, work, peer, peer_name in [
            ("read JSON", lambda: read_cases(whole), loading, "json.loads"),
            ("read JSON Lines", lambda: read_cases(lines), loading, "json.loads"),
            ("write", lambda: case_file_text(file), dumping, "json.dumps"),
            ("diff", lambda: diff(whole, lines), 2 * loading, "json.loads of both"),
        ]:
            took = best_seconds(work, repeat)
            print(f"{name:16}{took / n * 1e6:6.1f} us a case, {took / peer:4.1f} x {peer_name}")


if __name__ == "__main__":
    main()
