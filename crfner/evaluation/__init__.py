"""Entity-level scores, paired comparison of two systems, cross-validation and seeded splits."""

from crfner.evaluation.comparison import Comparison, compare
from crfner.evaluation.report import Report, evaluate, score
from crfner.evaluation.splits import split
from crfner.evaluation.validation import cross_validate, learning_curve

__all__ = [
    "Comparison",
    "Report",
    "compare",
    "cross_validate",
    "evaluate",
    "learning_curve",
    "score",
    "split",
]
