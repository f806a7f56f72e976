"""What both trainers take and what they give."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crfner.crf import decoder
from crfner.crf.chain import Chain, build_chain
from crfner.crf.scheme import Scheme


class Examples(NamedTuple):
    scheme: Scheme
    features: np.ndarray
    rows: int  # one more than the highest feature
    labels: np.ndarray
    sentences: np.ndarray


@dataclass(frozen=True)
class Crf:
    scheme: Scheme
    weights: np.ndarray
    transitions: np.ndarray  # [x, y]
    unit: float = 1.0  # what 1 in `weights` is worth; a stored model has int16 weights
    _chains: dict[float, Chain] = field(default_factory=dict, init=False, repr=False)

    def scaled(self, gain: float) -> "Crf":
        return Crf(self.scheme, self.weights, self.transitions * gain, self.unit * gain)

    def chain(self, gain: float = 1.0) -> Chain:
        if gain not in self._chains:
            self._chains[gain] = build_chain(self.transitions * gain, self.scheme)
        return self._chains[gain]

    def best_labels(self, features: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        return decoder.best_labels(self.chain(), self.weights, self.unit, features, sentences)

    def best_spans(self, features: np.ndarray, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decoder.best_spans(
            self.chain(), self.weights, self.unit, features, sentences, self.scheme.kinds
        )

    def likely_spans(
        self, features: np.ndarray, sentences: np.ndarray, floor: float, gain: float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """With a `gain` below 1, every weight counts for less and the probability is spread wider."""
        chain = self.chain(gain)
        return decoder.likely_spans(
            chain, self.weights, self.unit * gain, features, sentences, self.scheme.kinds, floor
        )
