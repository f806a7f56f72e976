import csv

import pytest

from crfner import CrfnerError
from crfner.evaluation.tables import Table, write_tables


def table(name):
    return Table(
        "Scores", ("type", "A - B", "p-value", "gold"), [(name, -1.256, 0.00009999, None)], ["A: a\nb"]
    )


def test_markdown_keeps_a_type_name_as_text():
    assert r"| a\|\<b\>\_c |   -1.26 |    0.0001 |" in table("a|<b>_c").markdown()


def test_latex_escapes_names_and_keeps_notes_in_comments():
    lines = table(r"a_b&\input").latex().splitlines()
    assert lines[:3] == ["% Scores", "% A: a b", r"\begin{tabular}{lrrr}"]
    assert r"a\_b\&\textbackslash{}input &" in lines[6]


def test_csv_keeps_numbers_as_numbers_and_names_as_text(tmp_path):
    write_tables([table("=1+1")], tmp_path / "scores.csv")
    _, row = csv.reader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    assert row[0] != "=1+1" and row[0].endswith("=1+1")
    assert (float(row[1]), row[3]) == (-1.256, "")


def test_a_type_name_cannot_steer_the_terminal():
    assert "\x1b" not in table("\x1b[2J").text()


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(CrfnerError, match=r"\.md"):
        write_tables([table("a")], tmp_path / "scores.doc")
