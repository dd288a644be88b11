"""Loading an exercise from its file."""

import pytest

import exactref
from exactref import verdicts
from exactref.errors import InputError
from exactref.reference.loading import load_exercise


def test_a_file_loads_quietly_with_its_siblings(tmp_path, capsys):
    (tmp_path / "own_sibling.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "ref.py").write_text(
        "import exactref\nfrom own_sibling import double\nprint('loading')\n"
        "def f(x): return double(x)\nexercise = exactref.Exercise(f, {'x': 4.0})\n"
        "if __name__ == '__main__': raise SystemExit(1)\n"
    )
    for name in ("f", "exercise"):
        exercise = load_exercise(f"{tmp_path / 'ref.py'}:{name}")
        assert (
            exercise.name,
            verdicts.exact_answer(exercise, {"x": 4.0}),
        ) == ("f", 8.0)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def g(x): pass", "has no function or Exercise 'f'. It has: g."),
        ("\ndef f(x:", "ref.py:2: SyntaxError"),
        ("\nimport absent_module", "ref.py:2: ModuleNotFoundError"),
        ("raise SystemExit(3)", "ref.py:1: SystemExit"),
        ("def f(x):\n    return y", "ref.py:2: NameError"),
        ("def f(x):\n    assert x < 0", "ref.py:2: AssertionError: assert x < 0."),
        ("def f(x):\n    return f(x)", "ref.py:2: RecursionError"),
    ],
)
def test_errors_in_a_file_give_its_line(tmp_path, source, message):
    (tmp_path / "ref.py").write_text(source)
    with pytest.raises(InputError, match=message):
        verdicts.exact_answer(load_exercise(f"{tmp_path / 'ref.py'}:f"), {"x": 1})


def test_a_module_and_its_package_may_import_each_other(tmp_path, monkeypatch):
    (folder := tmp_path / "circular").mkdir()
    (folder / "__init__.py").write_text("from .a import half\n")
    (folder / "a.py").write_text("from circular import *\ndef half(x):\n    return x / 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert exactref.exact_answer("circular.a:half", {"x": 0.3}) == 0.15


def test_a_file_may_be_named_as_pytest_does_but_not_alone(tmp_path):
    (file := tmp_path / "ref.py").write_text("def f(x): return x / 3\n")
    assert exactref.exact_answer(f"{file}::f", {"x": 0.3}) == 0.1
    with pytest.raises(InputError, match="Name a function in it"):
        exactref.find_exercise(str(file))


@pytest.mark.parametrize("above", ["", "\n\n\n"])
def test_a_file_in_another_encoding_is_named(tmp_path, above):
    (tmp_path / "ref.py").write_text(f"{above}# café\ndef f(x): return x\n", "cp1252")
    with pytest.raises(InputError, match=r"ref\.py: .* Save it as UTF-8"):
        load_exercise(f"{tmp_path / 'ref.py'}:f")
