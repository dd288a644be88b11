"""Each line of snippets/*.txt runs exactly, with the types, shapes and errors of the plain run.

A line must be `safe`, which the judge grants only if the plain run lies within the proved bound,
unless a comment gives another verdict, "raises", or "refused" and the words of the refusal.
"""

from pathlib import Path

import pytest
from running import judged, source_of

FILES = sorted(Path(__file__).with_name("snippets").glob("*.txt"))


def fault_of(line, folder):
    snippet, _, wanted = line.partition("  # ")
    result = judged(folder, source_of(snippet))
    if wanted.startswith("refused"):
        words = wanted.removeprefix("refused").strip(": ")
        is_right = result.verdict == "unchecked" and "snippet.py:" in result.reason
        is_right = is_right and words in result.reason
    elif wanted == "raises":
        is_right = result.verdict == "safe" and result.expected[0] == "raises"
    else:
        is_right = result.verdict in (wanted or "safe").split(" or ")
        is_right = is_right and result.expected[:1] != ["raises"]
    return None if is_right else f"{line}\n    {result.verdict}: {result.reason or result.expected}"


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_snippets(file, tmp_path):
    if file.stem == "special":
        pytest.importorskip("scipy")
    lines = [line for line in file.read_text().splitlines() if line]
    faults = [fault for line in lines if (fault := fault_of(line, tmp_path))]
    assert not faults, "\n".join(faults)
