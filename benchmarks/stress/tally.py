"""What a stress run has seen."""

from collections import Counter
from dataclasses import dataclass, field

from tabulate import tabulate

VERDICTS = ("safe", "fragile", "unproven", "range only")
COLUMNS = (*VERDICTS, "floats differ", "by check", "by oracle")
LEGEND = """\
range only     no verdict was asked for, but the floats had to lie in the proved range
floats differ  some float run left the others' count, or the tolerance
by check       judged by exactref.check; other races by its filter alone
by oracle      the exact answer, and a race's margin, were recomputed in GMP integers"""


@dataclass
class Tally:
    counts: Counter[tuple[str, str, str, str]] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)
    closest: float = 0.0  # The largest share of a proved error bound that a run has used.

    def add(self, row: tuple[str, str, str], verdict: str, **columns: object) -> None:
        """Count one case of an exercise, precision and family."""
        for column in (verdict, *(name for name, applies in columns.items() if applies)):
            self.counts[(*row, column.replace("_", " "))] += 1

    def total(self, *columns: str) -> int:
        return sum(count for key, count in self.counts.items() if key[-1] in columns)

    def text(self) -> str:
        rows = [
            [*row, *(self.counts[(*row, column)] for column in COLUMNS)]
            for row in sorted({key[:-1] for key in self.counts})
        ]
        rows.append(["all", "", "", *map(self.total, COLUMNS)])
        return "\n\n".join(
            [
                tabulate(rows, ["exercise", "precision", "family", *COLUMNS], intfmt=","),
                LEGEND,
                *self.violations[:20],
                f"{self.total(*VERDICTS):,} cases, {len(self.violations):,} violations. "
                f"The worst weight used {self.closest:.1%} of its proved error bound.",
            ]
        )
