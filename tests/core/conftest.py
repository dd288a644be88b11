import pytest
from click.testing import CliRunner

from exactref.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder. Any traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
