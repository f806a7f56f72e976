"""Entity-level scores, paired comparison of two systems, and seeded splits."""

from crfner.evaluation.report import Report, score
from crfner.evaluation.splits import split

__all__ = ["Report", "score", "split"]
