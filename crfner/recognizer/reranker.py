"""The second stage of the accurate presets: logistic regression on whole candidate spans.

It learns from candidates proposed out of fold, so its scores are calibrated probabilities.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crfner.archive import State
from crfner.features.index import Columns, FeatureIndex
from crfner.recognizer.candidates import FLOOR

STRENGTH = 0.12  # scikit-learn's C
THRESHOLD = 0.28  # F1 peaks well below one half, all the more on notes unlike the training set


@dataclass(frozen=True)
class Reranker:
    index: FeatureIndex
    weights: np.ndarray  # one for each feature
    slopes: np.ndarray  # one for each layer's log odds, then the intercept

    @classmethod
    def train(
        cls, templates: Sequence[str], columns: Columns, probabilities: np.ndarray, right: np.ndarray
    ) -> "Reranker":
        """`right` marks the candidates that are gold spans."""
        index = FeatureIndex.learn(templates, columns, min_count=2)
        log_odds = _log_odds(probabilities)
        if right.all() or not right.any():  # nothing to tell apart, so the CRFs' word stands
            layers = log_odds.shape[1]
            return cls(index, np.zeros(index.size), np.append(np.full(layers, 1 / layers), 0))
        weights = _regress(index.features(columns), index.size, log_odds, right)
        return cls(index, *np.split(weights, [index.size]))

    def scores(self, columns: Columns, probabilities: np.ndarray) -> np.ndarray:
        odds = (_log_odds(probabilities) * self.slopes[:-1]).sum(axis=1) + self.slopes[-1]
        return 1 / (1 + np.exp(-odds - self.weights.take(self.index.features(columns)).sum(axis=1)))

    def state(self) -> State:
        return vars(self) | {"index": self.index.state()}

    @classmethod
    def from_state(cls, state: State) -> "Reranker":
        reranker = cls(**state | {"index": FeatureIndex.from_state(state["index"])})
        if reranker.weights.shape != (reranker.index.size,):
            raise ValueError("the reranker's weights do not fit its features")
        return reranker


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    bounded = probabilities.clip(FLOOR / 2, 1 - 1e-4)
    return np.log(bounded / (1 - bounded))


def _regress(features: np.ndarray, size: int, log_odds: np.ndarray, right: np.ndarray) -> np.ndarray:
    from scipy import sparse
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    known = (features > 0).astype(np.float32).ravel()
    row_starts = np.arange(0, features.size + 1, features.shape[1])
    present = sparse.csr_array((known, features.ravel(), row_starts), (len(features), size))
    evidence = sparse.hstack([present, log_odds.astype(np.float32)], format="csr")
    # One thread, since the order of BLAS's sums would otherwise depend on the cores.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LogisticRegression(C=STRENGTH, max_iter=200).fit(evidence, right)
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float32)
