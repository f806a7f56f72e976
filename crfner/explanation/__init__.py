"""A model in words: what it holds, what it has learnt, and why it chose a span."""

from crfner.explanation.model import strongest, summary
from crfner.explanation.span import why

__all__ = ["strongest", "summary", "why"]
