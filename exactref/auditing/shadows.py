"""Submissions named like a library, such as statistics.py, which must not break the others."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from exactref.auditing.outlines import outline
from exactref.auditing.solutions import Solution
from exactref.reference.modules import is_installed


def with_shadows(solutions: Sequence[Solution], functions: Sequence[str]) -> list[Solution]:
    """Tell each solution which others in its folder would stand in for a library."""
    by_folder = defaultdict(list)
    for path in (solution.path for solution in solutions):
        if path and path.suffix == ".py" and _is_library(path.stem):
            by_folder[path.parent].append(path)

    def shadows(solution: Solution) -> tuple[Path, ...]:
        near = by_folder[solution.path.parent] if solution.path else []
        # Whoever imports the function from such a file means the file.
        meant = {
            parts[0]
            for _, parts in (outline(solution.source).imports if near else ())
            if parts[-1] in functions
        }
        return tuple(path for path in near if path != solution.path and path.stem not in meant)

    return [solution._replace(shadows=shadows(solution)) for solution in solutions]


def _is_library(name: str) -> bool:
    if name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(name) if name.isidentifier() else None
    return bool(spec and spec.origin and is_installed(Path(spec.origin)))
