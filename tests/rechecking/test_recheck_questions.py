import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactref
from exactref.cli import main
from exactref.rechecking.printed import same_output

SOFTMAX = """
import numpy as np

def softmax(scores, decimals=4):
    powers = np.exp(scores - scores.max())
    return np.round(powers / powers.sum(), decimals)

if __name__ == "__main__":
    input()
"""
LAYER = """
class Layer:
    def __init__(self, size):
        self.weights = np.random.randn(size)

    def forward(self, x):
        return float(self.weights @ x)
"""


def bank(write, name, solution, *tests):
    write(f"bank/{name}/solution.py", solution)
    write(f"bank/{name}/starter_code.py", "raise SystemExit  # >>> not for importing")
    write(f"bank/{name}/tests.json", [{"test": t, "expected_output": out} for t, out in tests])


def test_a_bank_gets_verdicts_and_its_calls_are_recorded(write):
    bank(
        write,
        "1_softmax",
        SOFTMAX,
        ("print(softmax(np.array([1, 2, 3])))", "[0.09, 0.2447, 0.6652]"),
        ("print(list(softmax(np.array([1.0, 1.0]))))", "[0.5 0.5]"),
        ("print(softmax(np.array([1, 2]), decimals=2))", "[0.27, 0.74]"),
        ("print(softmax(", "1"),
    )
    bank(
        write,
        "2_mean",
        "def mean(xs):\n    return round(sum(xs) / len(xs), 4)\n",
        ("print(mean([0.1234, 0.1235]))", str(round((0.1234 + 0.1235) / 2, 4))),
        ("from solution import mean\nprint(mean([1, 3]))", "2"),
    )
    draw = "import numpy as np\n{}\nprint(round(Layer(2).forward(np.ones(2)), 4))"
    bank(
        write, "3_layer", LAYER, (draw.format("np.random.seed(0)"), "2.1642"), (draw.format(""), "")
    )
    bank(write, "4_broken", "import absent_library", ("print(1)", "1"))
    write("bank/5_unreadable/solution.py", "")
    write("bank/5_unreadable/tests.json", "[{")
    ran = CliRunner().invoke(main, ["recheck", "bank", "--format", "json", "--record", "seen"])
    tests = {test["id"]: test for test in json.loads(ran.stdout)["tests"]}
    assert ran.exit_code == 1
    assert {name.removeprefix("bank/"): test["verdict"] for name, test in tests.items()} == {
        "1_softmax::1": "sound",
        "1_softmax::2": "sound",
        "1_softmax::3": "failing",
        "1_softmax::4": "failing",
        "2_mean::1": "fragile",
        "2_mean::2": "sound",
        "3_layer::1": "sound",
        "3_layer::2": "unchecked",
        "4_broken::1": "unchecked",
        "5_unreadable/tests.json": "unchecked",
    }
    stale = tests["bank/1_softmax::3"]
    assert (stale["exact"], stale["sides_with"]) == ([0.27, 0.73], "code")
    assert "decimals=2" in Path(stale["file"]).read_text().splitlines()[stale["line"] - 1]

    seen = "seen/bank.1_softmax.solution.softmax.json"
    recorded = json.loads(Path(seen).read_text())
    assert recorded["arrays"] == ["scores"]
    assert [case["args"] for case in recorded["cases"]] == [
        {"scores": [1, 2, 3]},
        {"scores": [1.0, 1.0]},
        {"scores": [1, 2], "decimals": 2},
    ]
    checked = exactref.check_file(seen, recorded["exercise"])
    assert checked.results[1].expected == [0.5, 0.5]


@pytest.mark.parametrize(
    ("expected", "printed"),
    [
        ("[[1, 2],\n [3, 4]]", "[[1. 2.]\n [3. 4.]]\n"),
        ("(0.5, [1.0])", "(np.float64(0.5), array([1.], dtype=float32))"),
        ("{'a': True}", '{"a": np.True_}'),
        ("0.0", "-0.0"),
        ("[1.e-05 1.e+00]", "[1e-05, 1]"),
        ("[0.6666666666666666, 1.0]", "[0.66666667 1.        ]"),
        ("[3.33333333e-10]", "[3.333333333333333e-10]"),
        ("[nan, -inf]", "[ nan -inf]"),
    ],
)
def test_spelling_is_no_difference(expected, printed):
    assert same_output(expected, printed)


@pytest.mark.parametrize(
    ("expected", "printed"),
    [
        ("0.0001", "1e-05"),
        ("[1, 2]", "[1, 2, 3]"),
        ("[1 -2]", "[1 2]"),
        ("inf", "-inf"),
        ("True", "1"),
        ("0.3", "0.30000000000000004"),
        ("[0.3333 1.]", "[0.33333333 1.]"),
        ("12", "1 2"),
    ],
)
def test_a_value_is_a_difference(expected, printed):
    assert not same_output(expected, printed)
