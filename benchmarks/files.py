"""Reading, writing and comparing case files, as ratios to the standard library's `json`.

With --memory, the peak memory of `exactref check` on a file of so many races.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import best_seconds
from benchmarks.workloads import ordinary_races
from exactref.diffing import diff
from exactref.files.cases import case_file_text, read_cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=20_000, help="cases")
    parser.add_argument("--memory", metavar="FORMAT", nargs="?", const="text")
    options = parser.parse_args()
    if options.memory:
        memory(options.n, options.memory)
    else:
        speed(options.n)


def memory(n: int, form: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.json")
        with path.open("w") as file:  # In portions, since a child starts as large as its parent.
            for first in range(0, n, 10_000):
                for index, args in enumerate(ordinary_races(min(10_000, n - first), first), first):
                    file.write(",\n" if index else '{"exercise": "race_to_settle", "cases": [\n')
                    file.write(json.dumps({"id": f"race-{index}", "args": args}))
            file.write("\n]}\n")
        print(f"{n:,} races, {path.stat().st_size / 1e6:.0f} MB of JSON")
        peer = _usage("-c", "import json, sys; json.load(open(sys.argv[1]))", path)
        ours = _usage("-m", "exactref", "check", path, "--format", form)
        for name, (megabytes, seconds) in (("json.load", peer), (f"check, {form}", ours)):
            print(f"{name:16}{megabytes:6.0f} MB, {megabytes / peer[0]:.2f} x; {seconds:.0f} s")


def _usage(*words: str | Path) -> tuple[float, float]:
    """Run Python on Linux, and give its peak resident MB and its seconds of processor time."""
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def speed(n: int) -> None:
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
