import pytest

from crfner import Document, Entity, highlight
from crfner.evaluation import score
from crfner.evaluation.page import write_report

TEXT = "行直肠癌根治术。诉胸痛。予阿司匹林。"
SURGERY, CANCER = Entity(1, 7, "手术", "直肠癌根治术"), Entity(1, 4, "疾病", "直肠癌")
PAIN, DRUG = Entity(9, 11, "症状", "胸痛"), Entity(13, 17, "药物", "阿司匹林")
GOLD = [SURGERY, CANCER, PAIN, DRUG]
MISTAKES = [
    [SURGERY, CANCER, PAIN._replace(type="疾病"), DRUG],
    [SURGERY, PAIN, DRUG],
    [SURGERY, CANCER, PAIN, Entity(13, 15, "药物", "阿司")],
]
MARKUP = '"></option></script><img src="x.png" onerror="alert(1)">{{7*7}}'


def visit(page, path):
    """Open the file, and return the list that collects everything the page asks for."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    return requests


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    gold = [Document(str(number), f"{TEXT}{number}", GOLD) for number in range(400)]
    predicted = [
        Document(d.id, d.text, found) for d, found in zip(gold, MISTAKES + [GOLD] * 397, strict=True)
    ]
    path = tmp_path_factory.mktemp("page") / "错误.html"
    write_report(score(gold, predicted), path)
    return path


def test_the_report_shows_400_notes_and_filters_them(page, report_path):
    def shown():
        return page.locator("article:not([hidden]) h3").all_text_contents()

    requests = visit(page, report_path)
    assert page.locator("output").inner_text() == "400 of 400 notes"
    assert page.locator("article").first.locator("mark mark").all_text_contents() == ["直肠癌疾病"] * 2
    assert page.locator("#commonest tr").count() == 1 + 3
    assert page.locator("#confusions tr").nth(3).inner_text().split() == ["症状", "0", "1", "399", "0", "0"]

    page.select_option("[name=kind]", "error")
    assert shown() == ["0", "1", "2"]
    page.select_option("[name=type]", "疾病")
    assert shown() == ["0", "1"]
    page.select_option("[name=kind]", "wrong_type")
    assert shown() == ["0"]
    assert page.locator("article .row:visible").count() == 1
    page.check("[name=whole]")
    assert page.locator("article .row:visible").count() == 4
    assert requests == [report_path.as_uri()]


def test_markup_in_notes_ids_and_types_stays_text(page, tmp_path):
    gold = Document(MARKUP, f"{MARKUP}\ud800", [Entity(0, 30, MARKUP, MARKUP[:30])])
    write_report(score([gold], [Document("1", gold.text)]), tmp_path / "report.html")
    highlight.write_page([gold], tmp_path / "notes.html")
    for name in ("notes.html", "report.html"):
        assert len(visit(page, tmp_path / name)) == 1
        assert page.locator("img").count() == 0
        assert page.locator("h3").text_content() == page.locator("article small").text_content() == MARKUP
    page.select_option("[name=type]", MARKUP)
    assert page.locator("output").inner_text() == "1 of 1 notes"
    assert page.locator("article .row > div").last.text_content() == MARKUP + r"\ud800"


def test_an_entity_with_a_full_stop_is_not_cut_between_rows(page, tmp_path):
    document = Document("1", TEXT, [Entity(4, 11, "手术", TEXT[4:11])])
    write_report(score([document], [document]), tmp_path / "report.html")
    visit(page, tmp_path / "report.html")
    rows = page.locator("article .row > div:first-child").all_text_contents()
    assert rows == ["行直肠癌根治术。诉胸痛手术。", "予阿司匹林。"]
