from itertools import product

import numpy as np
import pytest

from crfner.crf import lanes
from crfner.crf.model import Crf, Examples
from crfner.crf.scheme import Scheme


@pytest.fixture
def random_crf():
    def make(seed, kinds, length, gaps=True, spread=1.5):
        """A CRF with random weights, and one sentence for it."""
        random, scheme = np.random.default_rng(seed), Scheme(kinds, gaps)
        weights = lanes.zeros(9, scheme.size)
        weights[1:, : scheme.size] = random.normal(0, spread, (8, scheme.size))
        transitions = random.normal(0, 1, (scheme.size, scheme.size)).astype(np.float32)
        features = random.integers(0, 9, (length, 3), dtype=np.int32)
        return Crf(scheme, weights, transitions), features, np.array([[0, length]])

    return make


@pytest.fixture
def every_path():
    def enumerate_paths(crf, features):
        """Each legal path with its probability, by brute force."""
        scheme, length = crf.scheme, len(features)
        paths = np.array(list(product(range(scheme.size), repeat=length)))
        legal = scheme.legal()[paths[:, :-1], paths[:, 1:]].all(axis=1)
        paths = paths[legal & scheme.may_start()[paths[:, 0]] & scheme.may_end()[paths[:, -1]]]
        scores = crf.weights[features].astype(float).sum(axis=1)[np.arange(length), paths].sum(axis=1)
        odds = np.exp(scores + crf.transitions[paths[:, :-1], paths[:, 1:]].astype(float).sum(axis=1))
        return paths, odds / odds.sum()

    return enumerate_paths


@pytest.fixture(scope="session")
def toy_examples():
    """Sentences whose first template nearly gives the label away; the others are noise."""
    random, scheme, length, count = np.random.default_rng(0), Scheme(2), 12, 150
    spans = [
        (first + start, first + start + random.integers(1, 5), random.integers(2))
        for first in range(0, length * count, length)
        for start in (random.integers(2), random.integers(6, 9))
    ]
    labels = scheme.encode(np.array(spans), length * count)
    hint = np.where(random.random(len(labels)) < 0.9, labels, random.integers(scheme.size, size=len(labels)))
    noise = random.integers(10, size=(2, len(labels)))
    features = np.column_stack([1 + hint, 10 + noise[0], 20 + noise[1]]).astype(np.int32)
    sentences = np.array([(first, first + length) for first in range(0, len(labels), length)])
    return Examples(scheme, features, 30, labels, sentences)
