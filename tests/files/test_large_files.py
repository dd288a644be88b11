import json
import tracemalloc
from pathlib import Path

import pytest

from exactref.files import packing
from exactref.files.cases import read_cases
from exactref.files.packing import Packed, packed


@pytest.fixture
def pack_early(monkeypatch):
    def patch():
        monkeypatch.setattr(packing, "LONGEST_PLAIN", 5)
        monkeypatch.setattr(packing, "PORTION", 3)

    return patch


@pytest.mark.parametrize("length", range(12))
def test_a_packed_list_acts_as_a_list(pack_early, length):
    pack_early()
    plain = [[n] for n in range(length)]
    store = packed(plain)
    assert isinstance(store, Packed) == (length > 5)
    assert (store == plain, len(store), store[1::2]) == (True, length, plain[1::2])
    assert [store[n] for n in range(-length, length)] == plain * 2
    with pytest.raises(IndexError):
        store[length]


def descents(count):
    args = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9}
    return [{"args": args | {"steps": n}, "expected": [0.72]} for n in range(count)]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "html"])
def test_packing_changes_no_report(cli, pack_early, form):
    Path("c.json").write_text(json.dumps({"cases": descents(10), "precision": "float32"}))
    plain = cli(f"check c.json --format {form}")
    pack_early()
    ran = cli(f"check c.json --format {form}")
    assert (ran.exit_code, ran.output) == (1, plain.output)
    assert [cli(f"check c.json --format {form} -o out").exit_code for _ in "12"] == [1, 1]


def test_a_long_file_takes_less_room_than_its_text(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "LONGEST_PLAIN", 50)
    monkeypatch.setattr(packing, "PORTION", 50)
    size = (tmp_path / "c.json").write_text(json.dumps(descents(3000)))
    tracemalloc.start()
    file = read_cases(tmp_path / "c.json")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(file.cases), held < size) == (3000, True)
