"""The paper's findings, each tested as a difference that it expects to be positive."""

from collections.abc import Iterator

import pandas as pd

from experiments.tcm.learners import CRF, LEARNERS, MAXENT, SVM

# The paper prints figures for symptoms only, and says that pathogenesis behaves alike.
PAPER_F1 = {
    True: {CRF: 87.16, MAXENT: 83.88, SVM: 81.92},
    False: {CRF: 84.75, MAXENT: 81.04, SVM: 80.12},
}
PAPER_GAIN = {CRF: 2.31, MAXENT: 2.85, SVM: 1.96}
CLEAR = 2  # standard errors


def findings(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each entity and finding, with the mean difference over the splits and a verdict."""
    rows = [
        (entity, finding, difference.mean(), difference.sem(), verdict(difference))
        for entity, its_runs in runs.groupby("entity", sort=False)
        for finding, difference in _differences(its_runs)
    ]
    return pd.DataFrame(rows, columns=["entity", "finding", "difference", "standard error", "verdict"])


def verdict(difference: pd.Series) -> str:
    if abs(difference.mean()) > CLEAR * difference.std() / len(difference) ** 0.5:
        return "holds" if difference.mean() > 0 else "reversed"
    return "not shown"


def _differences(runs: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Each difference has one value a split."""

    def at(records: int, measure: str = "f1") -> pd.DataFrame:
        return runs[runs["records"] == records].pivot_table(measure, "split", "learner")

    smallest, largest = at(runs["records"].min()), at(runs["records"].max())
    cleaned, raw = (runs[runs["cleaned"] == is_cleaned] for is_cleaned in (True, False))
    gain = cleaned.pivot_table("f1", "split", "learner") - raw.pivot_table("f1", "split", "learner")
    seconds = at(runs["records"].max(), "seconds")

    yield "CRF beats maximum entropy", largest[CRF] - largest[MAXENT]
    yield "CRF beats SVM", largest[CRF] - largest[SVM]
    yield "Maximum entropy beats SVM on the largest corpus", largest[MAXENT] - largest[SVM]
    yield "SVM beats maximum entropy on the smallest corpus", smallest[SVM] - smallest[MAXENT]
    for learner in LEARNERS:
        yield f"Cleaning helps: {learner} (paper: {PAPER_GAIN[learner]:+.2f})", gain[learner]
    yield "Cleaning helps maximum entropy most", gain[MAXENT] - gain[[CRF, SVM]].mean(axis=1)
    yield "F1 rises with the corpus", (largest - smallest).mean(axis=1)
    yield "SVM is the slowest to train (seconds)", seconds[SVM] - seconds[[CRF, MAXENT]].max(axis=1)
