"""The kinds of case that a suite may hold. Extreme ones come only when an author asks."""

from collections.abc import Collection, Set
from typing import NamedTuple

from exactref.errors import InputError
from exactref.numbers.text import brief

ALL = "all"
# Valid input, but an instructor may not want to fail a learner on it.
EXTREME_TAGS = frozenset(
    {
        "empty",
        "extreme-scale",
        "many-digits",
        "many-weights",
        "no-minimum",
        "overflow",
        "repeated-root",
    }
)
# Naming one is no error where an exercise has none, so one command line can serve them all.
COMMON_TAGS = EXTREME_TAGS | {"diverges", "integer-input", "near-tie", "tie", "zeros"}


class TagChoice(NamedTuple):
    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    @classmethod
    def of(cls, with_tags: Collection[str], without: Collection[str]) -> "TagChoice":
        added, removed = (
            [tags] if isinstance(tags, str) else tags for tags in (with_tags, without)
        )
        for tag in sorted({*added} & {*removed}):
            raise InputError(f"{brief(tag)} is given to both --with and --without. Keep one.")
        return cls(frozenset(added), frozenset(removed))

    def over(self, earlier: "TagChoice") -> "TagChoice":
        """Take what this choice leaves open from an earlier one."""
        return TagChoice(
            self.added or earlier.added - self.removed, self.removed or earlier.removed - self.added
        )

    def allows(self, tags: Set[str]) -> bool:
        unasked = set() if ALL in self.added else EXTREME_TAGS - self.added
        return tags.isdisjoint(self.removed | unasked)

    def refuse_unknown(self, known: Set[str]) -> None:
        for tag in sorted((self.added - {ALL} | self.removed) - known - COMMON_TAGS):
            choices = ", ".join(sorted(known)) or "none"
            raise InputError(f"there is no tag {brief(tag)}. This exercise has: {choices}.")


EVERY_KIND = TagChoice(frozenset({ALL}))
