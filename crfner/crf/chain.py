"""Transition weights, laid out so that a step of the decoder touches only legal transitions."""

from typing import NamedTuple

import numpy as np

from crfner.crf import lanes
from crfner.crf.lanes import LANES
from crfner.crf.scheme import Scheme

IMPOSSIBLE = -1e30  # finite, so that sums of it stay ordered


class Chain(NamedTuple):
    """Square matrices are indexed [x, y] and padded to whole blocks.

    A row of links belongs to one block of labels. It holds a count and then that many labels:
    those with a legal transition into the block (`sources`) or out of it (`targets`).
    A label with no legal transition fills the rest, so that kernels can read links four at a time.
    """

    scores: np.ndarray  # IMPOSSIBLE where illegal
    factors: np.ndarray  # exp(scores)
    factors_back: np.ndarray  # transposed
    sources: np.ndarray
    targets: np.ndarray
    edges: np.ndarray  # 1 for the labels that may start (row 0) and end (row 1) a sentence


def build_chain(transitions: np.ndarray, scheme: Scheme) -> Chain:
    size = scheme.size
    edges = lanes.zeros(2, size)
    edges[:, :size] = scheme.may_start(), scheme.may_end()
    width = edges.shape[1]
    scores, factors, factors_back = (lanes.zeros(width, width) for _ in range(3))
    scores[:] = IMPOSSIBLE
    scores[:size, :size] = np.where(scheme.legal(), transitions, IMPOSSIBLE)
    factors[:] = np.exp(scores)
    factors_back[:] = factors.T
    allowed = scores > IMPOSSIBLE / 2
    return Chain(scores, factors, factors_back, _links(allowed), _links(allowed.T), edges)


def _links(allowed: np.ndarray) -> np.ndarray:
    width = len(allowed)
    links = np.full((width // LANES, width + 1), width - 1, np.uint32)  # the last label is always padding
    for block, row in enumerate(links):
        linked = np.flatnonzero(allowed[:, block * LANES : (block + 1) * LANES].any(axis=1))
        row[: len(linked) + 1] = [len(linked), *linked]
    return links
