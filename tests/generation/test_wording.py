"""What people read of mutants and traits."""

import exactref
from exactref.generation.domain.inference import infer_domain
from exactref.generation.search.traits import traits_of
from exactref.reports.formats import render
from exactref.reports.suites import suite_report


def total(X, row, eps):
    return sum(map(sum, X)) + sum(row) + eps


def test_only_lists_share_a_row():
    args = {"X": [[0.5], [2.0]], "row": [2.0], "eps": 0.5}
    traits = traits_of(args, 5.0, infer_domain(exactref.Exercise(total), [args]))
    shared = {trait[0] for trait in traits if "share" in trait[0]}
    assert shared == {"X and row share a row", "X and eps share a value"}


def mean(xs):
    return sum(xs) / len(xs)


def test_an_audit_names_a_mutant_by_its_kind(tmp_path):
    path = tmp_path / "solution.py"
    path.write_text("def mean(xs):\n    return sum(xs) / (len(xs) - 1)\n")
    cases = [{"xs": [1.0, 2.5, 4.0]}, {"xs": [0.5, 7.0, 3.0, 9.0]}]
    [solution] = exactref.audit(path, cases, exercise=mean, shrink=0).solutions
    assert solution.mistake == "off by one"
    assert solution.remarks[0].startswith("Known mistake, off by one: ")


def test_the_report_lists_only_a_few_survivors_unless_verbose():
    def with_dead_code(x):
        if x > 1e99:
            return (x * 2 + 3) / (x - 4) * (x + 5) - x / 6
        return x + 1

    suite = exactref.generate(with_dead_code, 3, like=[{"x": 1.5}, {"x": 4.0}], seed=0)
    short, whole = (render(suite_report(suite, verbose=v), "text") for v in (False, True))
    assert whole.count("test_wording.py:") == len(suite.survivors) > 20
    assert short.count("test_wording.py:") <= 12 and "--verbose lists all" in short


def test_tiny_numbers_are_not_called_far_from_zero():
    domain = infer_domain(exactref.Exercise(mean), [{"xs": [1.0, 2.0, 4.0]}])
    texts = {trait.text for trait in traits_of({"xs": [1.28e-9, 1.26e-9, 1.27e-9]}, 0.5, domain)}
    assert {"xs is tiny", "xs varies little for its size"} <= texts
