import json
from pathlib import Path

import pytest

collect_ignore = ["project"]  # Its tests are there to be rechecked, and many must fail.


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Give a function that writes a file in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(
            content if isinstance(content, str) else json.dumps(content, indent=2)
        )

    return write
