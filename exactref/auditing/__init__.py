"""Running float solutions in child processes, judging their answers, and saying why they differ."""

from exactref.auditing.auditor import audit, solution_answers
from exactref.auditing.outcomes import Audit, CaseOutcome, Omission, SolutionOutcome

__all__ = ["Audit", "CaseOutcome", "Omission", "SolutionOutcome", "audit", "solution_answers"]
