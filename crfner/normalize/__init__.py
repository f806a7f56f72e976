"""Term normalisation: from a mention to standard terms and their codes.

A mention and its parts (splitting) are searched for (retrieval), the candidates are ranked (crosses),
the best are examined (evidence) and ranked again (reranking), and one or more are taken (selection).
"""

from crfner.normalize.code_table import read_terms
from crfner.normalize.model import Match, Normalizer, load
from crfner.normalize.pairs import Pair, read_pairs
from crfner.normalize.preparation import train
from crfner.normalize.scoring import Scores, evaluate

__all__ = ["Match", "Normalizer", "Pair", "Scores", "evaluate", "load", "read_pairs", "read_terms", "train"]
