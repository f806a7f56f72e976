import json

import pytest

from crfner import CrfnerError, Document, Entity, formats


def mentions(source):
    return [entity.text for document in formats.read(source) for entity in document.entities]


@pytest.mark.parametrize(
    "text, start",
    [
        ("主诉\r\n\r\n胸痛", 6),
        ("主诉\r\n\r\n胸痛", 4),  # counted without CR
        ("主诉\n\n胸痛", 6),  # counted before the CRs were removed
        ("\ufeff主诉\r\n胸痛", 5),  # the byte order mark counted
        ("😀𠮷胸痛", 4),  # UTF-16 units
    ],
)
def test_the_mention_decides_how_brat_offsets_were_counted(save, text, start):
    save("a.txt", text)
    (document,) = formats.read(save("a.ann", f"T1\tx {start} {start + 2}\t胸痛\n"))
    assert document.text == text.removeprefix("\ufeff")
    assert document.entities == [Entity(len(document.text) - 2, len(document.text), "x", "胸痛")]


def test_brat_fragments_join_over_a_line_end_and_are_otherwise_counted(save, caplog):
    save("a.txt", "糖尿\r\n病，左右肺")
    lines = [
        "T1\tx 0 2;3 4\t糖尿 病",
        "T2\tx 5 6;7 8\t左 肺",
        "R1\tnear Arg1:T1 Arg2:T2",
        "#1\tAnnotatorNotes T1\t好",
    ]
    assert mentions(save("a.ann", "\n".join(lines))) == ["糖尿\r\n病"]
    assert "fragments: 1" in caplog.text and "Relations and events left out: 1" in caplog.text


def test_a_brat_mention_longer_than_its_offsets_is_not_trusted(save):
    save("a.txt", "胸痛三天")
    with pytest.raises(CrfnerError, match="off by one"):
        formats.read(save("a.ann", "T1\tx 0 1\t胸痛\n"))


def test_naming_both_files_of_a_pair_reads_it_once(save):
    assert mentions([save("a.ann", "T1\tx 0 2\t胸痛\n"), save("a.txt", "胸痛")]) == ["胸痛"]


def test_a_note_without_annotations_is_not_trained_on_but_is_tagged(save, caplog):
    save("a.ann", "T1\tx 0 2\t胸痛\n")
    save("a.txt", "胸痛")
    folder = save("b.txt", "咳嗽").parent
    assert [document.id for document in formats.read(folder)] == ["a"]
    assert "Unlabelled documents left out" in caplog.text
    assert len(list(formats.stream(folder))) == 2


def test_one_bad_pair_leaves_the_rest_of_a_folder_streaming(save):
    save("1.ann", "")
    bad, good = formats.stream(save("2.txt", "咳嗽").parent)
    assert "1.txt" in str(bad) and good.text == "咳嗽"


def test_hit_assertions_are_kept(save):
    save("a.xml", "<a>无胸痛</a>")
    (document,) = formats.read(save("a.xml.ent", "C=胸痛 P=4:6 T=symptom A=absent\n"))
    assert document.entities[0].assertion == "absent"


def test_doccano_counts_utf16_units_both_ways(save, tmp_path, caplog):
    assert mentions(save("a.jsonl", [{"text": "😀胸痛。", "label": [[2, 4, "x"]], "Comments": []}])) == [
        "胸痛"
    ]
    formats.write([Document("1", "😀胸痛", [Entity(1, 3, "x", "胸痛")])], tmp_path / "b.jsonl", "doccano")
    assert json.loads((tmp_path / "b.jsonl").read_bytes())["label"] == [[2, 4, "x"]]
    assert not caplog.text
    assert mentions(save("c.jsonl", [{"text": "😀胸痛。", "label": [[1, 3, "x"]]}])) == ["胸痛"]
    assert "read as code points" in caplog.text


def test_label_studio_prefers_ground_truth_and_leaves_out_skipped_tasks(save):
    def annotation(start, **flags):
        value = {"start": start, "end": start + 2, "labels": ["x"]}
        return {"result": [{"type": "choices", "value": {}}, {"type": "labels", "value": value}], **flags}

    tasks = [
        {
            "id": 1,
            "data": {"ner": "胸痛咳嗽"},
            "annotations": [annotation(0, ground_truth=True), annotation(2)],
        },
        {
            "id": 2,
            "data": {"ner": "头晕"},
            "annotations": [annotation(0, was_cancelled=True)],
            "predictions": [9],
        },
    ]
    assert formats.read(save("a.json", json.dumps(tasks))) == [
        Document("1", "胸痛咳嗽", [Entity(0, 2, "x", "胸痛")])
    ]


@pytest.mark.parametrize(
    ("note", "annotations", "line"),
    [
        ("a.txt", "a.ann", "T1\tS {} {}\t胸痛\n"),
        ("a.xml", "a.xml.ent", "C=胸痛 P={}:{} T=S\n"),
        ("a.txtoriginal.txt", "a.txt", "胸痛\t{}\t{}\tS\n"),
    ],
)
def test_a_bad_span_is_named_by_its_line(save, note, annotations, line):
    save(annotations, "\n" + line.format(3, 5))
    with pytest.raises(CrfnerError, match=f"{annotations}, line 2, span 3-5"):
        formats.read(save(note, "胸痛三天入院"))
