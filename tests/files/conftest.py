import pytest
from click.testing import CliRunner

from exactref.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command line in an empty folder. Any traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)
