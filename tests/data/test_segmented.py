import pytest

from crfner import CrfnerError
from crfner.data.segmented import installed_segmented, read_segmented


def sentences_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "words.txt").write_bytes(text.encode(encoding))
    return read_segmented(tmp_path / "words.txt")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "高血压 患者 ，\n\n\ufeff5 ml / kg\n",
        "高血压\u3000患者\t，\r\n5  ml / kg",
        "高血压/n 患者/n ，/w\n5/m $$_ ml/q //w kg/q\n",
        "[高血压/n 患者/n]/n ，/w\n5 $$_/n ml/q //w kg/q\n",
        "\n高\tB\n血\tI\n压\tE\n患\tB\n者\tE\n，\tS\n\n5\tS\n \tS\nm\tB\nl\tE\n/\tS\nk\tB\ng\tE\n",
        "高,b\n血,m\n压,e\n患,b\n者,e\n，,s\n\n5,s\nm,b\nl,e\n/,s\nk,b\ng,e\n",
    ],
    ids=["words", "other spaces", "POS", "compound", "BIES", "bmes"],
)
def test_each_layout_gives_the_same_words(tmp_path, text, encoding):
    assert sentences_of(tmp_path, text, encoding) == [["高血压", "患者", "，"], ["5", "ml", "/", "kg"]]


def test_a_slash_in_plain_words_is_not_a_part_of_speech(tmp_path):
    assert sentences_of(tmp_path, "血糖 7 mmol/L") == [["血糖", "7", "mmol/L"]]


def test_a_bad_tag_is_reported_by_its_line(tmp_path):
    with pytest.raises(CrfnerError, match="line 3"):
        sentences_of(tmp_path, "患 B\n者 E\n痛 X\n")


@pytest.mark.parametrize("text", ["", "患者因胸痛入院。\n既往体健。\n"])
def test_text_that_is_not_segmented_is_refused(tmp_path, text):
    with pytest.raises(CrfnerError, match="not segmented"):
        sentences_of(tmp_path, text)


def test_no_markup_of_the_public_corpora_reaches_a_word(real_data):
    corpora = {
        name: [words for path in paths for words in read_segmented(path)]
        for name, paths in installed_segmented().items()
    }
    assert len(corpora["gts"]) == 823
    words = {word for sentences in corpora.values() for sentence in sentences for word in sentence}
    assert not [word for word in words if any(mark in word for mark in ("\ufeff", "$$", "<sup>"))]
    assert sum(word.endswith("/n") for word in words) <= 1  # one word of the textbook is tagged twice
