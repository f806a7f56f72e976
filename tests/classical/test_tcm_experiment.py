import pandas as pd
import pytest
from click.testing import CliRunner

import crfner
from experiments.tcm import curves, steps
from experiments.tcm.__main__ import main
from experiments.tcm.findings import findings
from experiments.tcm.learners import CRF, LEARNERS, MAXENT, SVM


def test_with_no_data_it_runs_on_the_sample_and_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(curves, "PAPER_SIZES", [750, 1500])
    monkeypatch.setattr(steps, "OPTIONS", {steps.NONE: {"cleaning": ()}, "the preset": {}})
    result = CliRunner().invoke(main, ["--splits", "2", "--jobs", "1"], catch_exceptions=False)
    assert "model-written and model-labelled" in result.stdout
    folder = tmp_path / "results" / "tcm_sample"
    scores = pd.read_csv(folder / "tcm_scores.csv").set_index(["entity", "records"])
    assert scores.shape == (5, 6)
    assert scores.loc["symptom", "92"].min() > 75
    assert (folder / "tcm_curves.png").read_bytes().startswith(b"\x89PNG")


def test_sizes_are_the_papers_or_scaled_to_a_smaller_corpus():
    assert curves.sizes(6000) == [500, 700, 900, 1100, 1300, 1500]
    assert curves.sizes(150) == [50, 70, 90, 110, 130, 150]


def test_no_learner_predicts_a_label_that_it_never_saw():
    documents = crfner.read("tcm_sample")[:10]
    for document in documents:  # so that no character is labelled I or S
        document.entities = [e for e in document.entities if e.type == "symptom" and len(e.text) == 2]
    rows = curves.compare_learners(documents, documents, seed=0)
    assert len(rows) == 2 * len(LEARNERS)
    assert min(row["f1"] for row in rows) > 80


@pytest.mark.parametrize(
    ("gains", "verdict"), [((2, 3, 2), "holds"), ((-2, -3, -2), "reversed"), ((3, -2, 1), "not shown")]
)
def test_a_finding_needs_the_splits_to_agree(gains, verdict):
    runs = pd.DataFrame(
        [
            ("symptom", records, split, cleaned, learner, f1 + gain * cleaned, 1.0)
            for records in (500, 1500)
            for split, gain in enumerate(gains)
            for cleaned in (False, True)
            for learner, f1 in {CRF: 80, MAXENT: 70, SVM: 75}.items()
        ],
        columns=["entity", "records", "split", "cleaned", "learner", "f1", "seconds"],
    )
    verdicts = findings(runs).set_index("finding")["verdict"]
    assert verdicts["Cleaning helps: CRF (paper: +2.31)"] == verdict
    assert verdicts["CRF beats SVM"] == "holds"
    assert verdicts["Maximum entropy beats SVM on the largest corpus"] == "reversed"
