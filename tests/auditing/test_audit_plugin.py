import json
import shutil
from pathlib import Path

import pytest

SOLUTIONS = Path(__file__).parents[1] / "solutions"
TESTS = """
import pytest
from loops import race
from wrong_first_dip import race_to_settle

@pytest.mark.exactref("race_to_settle")
def test_golden(golden_case):
    golden_case.check(race)

@pytest.mark.exactref("cases.json")
@pytest.mark.parametrize("solution", [race, race_to_settle, "wrong_first_dip.py"])
def test_own_file(golden_case, solution):
    golden_case.check(solution)
"""


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_each_case_is_a_test_that_explains_its_failure(pytester, safe_cases, options):
    for name in ("loops.py", "wrong_first_dip.py"):
        shutil.copy(SOLUTIONS / name, pytester.path)
    (pytester.path / "cases.json").write_text(json.dumps(safe_cases))
    golden = json.loads((SOLUTIONS.parents[1] / "cases/race_to_settle.json").read_text())["cases"]
    pytester.makepyfile(TESTS)
    run = (pytester.runpytest_subprocess if options else pytester.runpytest)(*options)
    run.assert_outcomes(passed=len(golden) + 4, failed=2)
    run.stdout.fnmatch_lines(["wrong: expected ?365, 107?, got*", "Known mistake*", "replay: *"])


@pytest.mark.parametrize(("strict", "outcome"), [(False, "passed"), (True, "failed")])
def test_rounding_warns_or_fails(pytester, race_cases, strict, outcome):
    shutil.copy(SOLUTIONS / "pass_as_people_write.py", pytester.path / "s.py")
    shutil.copy(SOLUTIONS / "loops.py", pytester.path)
    (pytester.path / "cases.json").write_text(json.dumps([race_cases["decimal tie"]]))
    pytester.makepyfile(f"""
        import pytest
        @pytest.mark.exactref("cases.json", strict={strict})
        def test_it(golden_case): golden_case.check("s.py")
    """)
    run = pytester.runpytest()
    run.assert_outcomes(**{outcome: 1})
    run.stdout.fnmatch_lines(["*hangs on rounding*"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keywords", "tests"), [("only=['case-2']", 1), ("fresh=3, seed=1", 5), ("learner=True", 2)]
)
def test_the_marker_takes_the_keywords_of_an_audit(pytester, safe_cases, keywords, tests):
    shutil.copy(SOLUTIONS / "loops.py", pytester.path)
    (pytester.path / "cases.json").write_text(json.dumps(safe_cases))
    pytester.makepyfile(f"""
        import pytest
        from loops import race
        @pytest.mark.exactref("cases.json", {keywords}, shrink=0)
        @pytest.mark.parametrize("solution", [race, lambda **_: [-1, -1]])
        def test_it(golden_case, solution): golden_case.check(solution)
    """)
    pytester.runpytest().assert_outcomes(passed=tests, failed=tests)


def test_a_learner_sees_no_hidden_id_and_is_confined(pytester, safe_cases):
    cases = [{**safe_cases[0], "id": "secret"}, {**safe_cases[1], "id": "open", "tags": ["sample"]}]
    (pytester.path / "cases.json").write_text(json.dumps(cases))
    pytester.makepyfile(cheat="from exactref import race_to_settle")
    pytester.makepyfile("""
        import pytest
        @pytest.mark.exactref("cases.json", learner=True)
        def test_it(golden_case): golden_case.check("cheat.py")
    """)
    run = pytester.runpytest("-v")
    run.assert_outcomes(failed=2)
    run.stdout.fnmatch_lines(["*test_it?hidden-1?*", "*test_it?open?*"])
    assert "secret" not in run.stdout.str()


def test_an_empty_case_file_is_an_error(pytester):
    (pytester.path / "cases.json").write_text('{"exercise": "race_to_settle", "cases": []}')
    pytester.makepyfile("""
        import pytest
        @pytest.mark.exactref("cases.json")
        def test_it(golden_case): pass
    """)
    run = pytester.runpytest()
    run.assert_outcomes(errors=1)
    run.stdout.fnmatch_lines(["exactref: *no cases*"])


def test_an_unrelated_run_imports_only_the_hooks(pytester):
    pytester.makepyfile("""
        import sys
        def test_modules():
            ours = {name for name in sys.modules if name.startswith(("exactref", "numpy", "flint"))}
            assert ours == {"exactref", "exactref.pytest_plugin"}
    """)
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)
