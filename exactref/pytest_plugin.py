"""A test for each golden case:

    @pytest.mark.exactref("race_to_settle")  # Or a case file.
    def test_race(golden_case):
        golden_case.check(race_to_settle)

pytest loads this module in every run, so the rest of exactref is imported only when it is used.
"""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "exactref(cases, exercise=None, strict=False, **options): run the test once for each case"
        " of a file or an exercise, given to it as `golden_case`.",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("exactref")
    if marker is None or "golden_case" not in metafunc.fixturenames:
        return
    from exactref.errors import ExactrefError
    from exactref.pytest_cases import golden_cases

    folders = [metafunc.definition.path.parent, metafunc.config.rootpath]
    try:
        cases = golden_cases(folders, *marker.args, **marker.kwargs)
    except ExactrefError as error:
        raise pytest.Collector.CollectError(f"exactref: {error}") from None
    metafunc.parametrize("golden_case", cases, ids=[case.id for case in cases])
