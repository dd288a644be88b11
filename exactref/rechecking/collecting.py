"""What pytest collects for a recheck, and what becomes of a file that it cannot collect."""

import os
from collections.abc import Container
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pytest

from exactref.rechecking import questions
from exactref.rechecking.outcomes import Began, RecheckedTest
from exactref.rechecking.targets import is_test_file

_IMPORT_SECONDS = 30  # Beyond the time of one test, for a file that imports a large library.


class Collecting:
    def __init__(self, parent: Connection, done: Container[str], timeout: float) -> None:
        self._parent, self._done, self._seconds = parent, done, timeout + _IMPORT_SECONDS

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """To look for doctests is to import, and a script may do anything as it is imported."""
        path = collection_path
        if path.suffix != ".py" or not path.is_file():
            return None
        if questions.is_question(path.parent):
            return not is_test_file(path, config) or None
        is_tests = any(map(path.match, config.getini("python_files")))
        return not (is_tests or b">>>" in path.read_bytes()) or None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Any:
        if file_path.name == questions.TESTS and questions.is_question(file_path.parent):
            return questions.Question.from_parent(parent, path=file_path)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Any:
        if not isinstance(collector, pytest.File):
            return None
        if collector.nodeid in self._done:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        file = RecheckedTest(collector.nodeid, "unchecked", os.path.relpath(collector.path))
        self._parent.send(Began(file, self._seconds))
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            return
        lines = report.longreprtext.strip().splitlines()
        errors = [line[1:].strip() for line in lines if line[:2] == "E " and "Error" in line]
        why = (
            "It is skipped."
            if report.skipped
            else f"It cannot be collected: {(errors or lines)[-1]}"
        )
        self._parent.send(RecheckedTest(report.nodeid, "unchecked", report.fspath, reason=why))
