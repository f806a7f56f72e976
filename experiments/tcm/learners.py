"""The paper's three learners. They get the same feature ids, and one decoder reads their weights."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from crfner.crf import lanes
from crfner.crf.model import Crf, Examples
from crfner.crf.training import Trainer
from crfner.recognizer.fitting import SCHEDULE

NEVER = -10  # each weight of a label that the training data lacks


def crf(examples: Examples, seed: int) -> Crf:
    return Trainer("fast", SCHEDULE, seed).train(examples, threads=1)


def maximum_entropy(examples: Examples, seed: int) -> Crf:
    classifier = LogisticRegression(C=2, solver="sag", max_iter=15, fit_intercept=False, random_state=seed)
    return _without_transitions(classifier, examples)


def svm(examples: Examples, seed: int) -> Crf:
    classifier = LinearSVC(C=0.05, dual=True, tol=0.1, fit_intercept=False, random_state=seed)
    return _without_transitions(classifier, examples)


CRF, MAXENT, SVM = "CRF", "Maximum entropy", "SVM"
LEARNERS: dict[str, Callable[[Examples, int], Crf]] = {CRF: crf, MAXENT: maximum_entropy, SVM: svm}


def _without_transitions(classifier: LogisticRegression | LinearSVC, examples: Examples) -> Crf:
    """Fit a classifier of single characters. It is a CRF whose legal transitions all score 0."""
    characters = np.concatenate([np.arange(start, end) for start, end in examples.sentences])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the passes are limited
        classifier.fit(_one_hot(examples.features[characters], examples.rows), examples.labels[characters])
    labels = examples.scheme.size
    weights = lanes.zeros(examples.rows, labels)
    weights[1:, :labels] = NEVER
    weights[1:, classifier.classes_] = classifier.coef_.T[1:]
    return Crf(examples.scheme, weights, np.zeros((labels, labels), np.float32))


def _one_hot(features: np.ndarray, width: int) -> csr_matrix:
    """Feature 0 stands for none."""
    rows, templates = np.nonzero(features)
    return csr_matrix((np.ones(len(rows)), (rows, features[rows, templates])), (len(features), width))
