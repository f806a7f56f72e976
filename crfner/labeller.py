"""Templates joined to a CRF: the one mechanism behind the segmenter and both recognisers."""

from dataclasses import dataclass

import numpy as np

from crfner.archive import State
from crfner.crf import lanes
from crfner.crf.model import Crf
from crfner.crf.scheme import Scheme
from crfner.features.index import FeatureIndex

STEP = 1 / 128  # stored weights are whole multiples of this
NEGLIGIBLE = 0.02  # a feature with no larger weight is dropped


@dataclass(frozen=True)
class Labeller:
    """CRFs that read the same features: one, or one for each layer of nested entities."""

    index: FeatureIndex
    crfs: list[Crf]

    def pruned(self) -> "Labeller":
        """As it will be stored, so that a model tags the same before and after saving."""
        wanted = np.zeros(self.index.size, bool)
        for crf in self.crfs:
            wanted |= (crf.weights.max(axis=1) > NEGLIGIBLE) | (crf.weights.min(axis=1) < -NEGLIGIBLE)
        wanted[0] = True
        crfs = [Crf(crf.scheme, crf.weights[wanted], crf.transitions) for crf in self.crfs]
        return Labeller.from_state(Labeller(self.index.keeping(wanted), crfs).state(), crfs[0].scheme)

    def state(self) -> State:
        layers = [
            {
                "weights": np.rint(crf.weights[1:, : crf.scheme.size] / STEP).astype(np.int16),
                "transitions": crf.transitions.astype(np.float32),
            }
            for crf in self.crfs
        ]
        return {"index": self.index.state(), "layers": layers}

    @classmethod
    def from_state(cls, state: State, scheme: Scheme) -> "Labeller":
        """Kernels check no bounds, so every size is checked here."""
        index, crfs = FeatureIndex.from_state(state["index"]), []
        for layer in state["layers"]:
            stored, transitions = layer["weights"], layer["transitions"]
            if stored.shape != (index.size - 1, scheme.size) or stored.dtype != np.int16:
                raise ValueError("the weights do not fit the features")
            if transitions.shape != (scheme.size, scheme.size) or not np.all(np.abs(transitions) < 50):
                raise ValueError("the transitions do not fit the labels")
            weights = lanes.zeros(index.size, scheme.size)
            np.multiply(stored, np.float32(STEP), out=weights[1:, : scheme.size])
            crfs.append(Crf(scheme, weights, transitions))
        if not crfs:
            raise ValueError("there are no weights")
        return cls(index, crfs)
