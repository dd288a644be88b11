"""The options that a generated file records, so that it can be checked and grown."""

import secrets
from typing import Any

from exactref.errors import InputError
from exactref.files.cases import CaseFile
from exactref.generation.tags import TagChoice
from exactref.limits import MAX_CASES
from exactref.numbers.reading import read_whole
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED

SEED_BITS = 53  # The most that survives a JSON tool which reads numbers as doubles.


def secret_seed() -> int:
    """Draw a seed that no learner can guess or search for."""
    return secrets.randbits(SEED_BITS)


def options_record(
    seed: int, n: int | None, decimals: int | None, tags: TagChoice, kept: int
) -> dict[str, Any]:
    optional = {"n": n, "round": decimals, "without": sorted(tags.removed) or None}
    record = {"seed": seed, "with": sorted(tags.added), **optional, "kept": kept or None}
    return {key: value for key, value in record.items() if value is not None}


def recorded_options(file: CaseFile) -> dict[str, Any]:
    """Give the arguments of `generate` that a file records."""
    record = file.header.get("generated")
    if not isinstance(record, dict):
        return {}
    kept = read_whole(record.get("kept", 0), "generated.kept", MAX_CASES)
    if type(seed := record.get("seed", 0)) is not int:
        raise InputError(f"generated.seed is {brief(seed)}, but must be a whole number.")
    return {
        "n": record.get("n"),
        "seed": seed,
        "precision": file.precision,
        "decimals": record.get("round"),
        "with_tags": _tags(record.get("with", [])),
        "without": _tags(record.get("without", [])),
        "keep": [case._replace(claimed=UNCLAIMED) for case in file.cases[:kept]],
    }


def is_from_an_earlier_version(file: CaseFile) -> bool:
    record = file.header.get("generated")
    return isinstance(record, dict) and "with" not in record


def _tags(field: object) -> list[str]:
    return list(map(str, field if isinstance(field, list) else [field]))
