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

STRENGTH = 0.05  # scikit-learn's C


@dataclass(frozen=True)
class Reranker:
    index: FeatureIndex
    weights: np.ndarray  # one for each feature
    slopes: np.ndarray  # one for each layer's log odds, then the intercept
    threshold: float

    @classmethod
    def train(
        cls,
        templates: Sequence[str],
        columns: Columns,
        probabilities: np.ndarray,
        right: np.ndarray,
        gold: int,
    ) -> "Reranker":
        """`right` marks the candidates that are among the `gold` spans."""
        from scipy import sparse
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        index = FeatureIndex.learn(templates, columns, min_count=2)
        features = index.features(columns)
        rows = np.arange(0, features.size + 1, len(templates))
        present = sparse.csr_array(
            (np.sign(features.ravel(), dtype=np.float32), features.ravel(), rows), (len(features), index.size)
        )
        evidence = sparse.hstack([present, _log_odds(probabilities).astype(np.float32)], format="csr")
        # One thread, since the order of BLAS's sums would otherwise depend on the cores.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LogisticRegression(C=STRENGTH, max_iter=200).fit(evidence, right)
        weights, slopes = np.split(
            np.append(fitted.coef_, fitted.intercept_).astype(np.float32), [index.size]
        )
        return cls(index, weights, slopes, 0.28)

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
