"""Fixtures that outlast a test, such as those of its module. pytest has no public way to them."""

import time
from typing import Any

import pytest

_QUICK_SECONDS = 0.2  # Of processor time. A slower fixture is not set up again for each run.
_OF_PYTEST = ("doctest_namespace", "pytestconfig", "tmp_path_factory", "tmpdir_factory")


class SharedFixtures:
    """A pytest plugin. A fixture's calls of the target are seen only if it is set up again."""

    def __init__(self) -> None:
        self._quick: set[Any] = set()
        self._first: dict[Any, object] = {}
        self._kept: list[object] = []  # A fixture's teardown would run as it is collected.

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Any:
        start = time.process_time()
        value = yield
        if fixturedef.argname not in _OF_PYTEST and time.process_time() - start < _QUICK_SECONDS:
            self._quick.add(fixturedef)
        return value

    def renewable(self, item: pytest.Item) -> list[Any]:
        return [each for each in _shared(item) if each in self._quick]

    def renew(self, item: pytest.Item) -> None:
        for fixture in self.renewable(item):
            self._first.setdefault(fixture, fixture.cached_result)
            self._kept.append(fixture._finalizers)
            fixture.cached_result, fixture._finalizers = None, []

    def restore(self) -> None:
        """Go back to the values that earlier tests have worked on."""
        for fixture, value in self._first.items():
            fixture.cached_result = value


def may_end_before_the_session(item: pytest.Item) -> bool:
    return any(each.scope != "session" for each in _shared(item))


def _shared(item: pytest.Item) -> list[Any]:
    by_name = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return [each[-1] for each in by_name.values() if each[-1].scope != "function"]
