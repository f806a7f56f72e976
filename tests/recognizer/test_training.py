import logging

import numpy as np
import pytest

import crfner
from crfner.evaluation import evaluate
from crfner.recognizer.training import learn_segmentation

NESTED = ["患者[[胸|部位]痛|症状]三天。", "[[腹|部位]胀|症状]伴[恶心|症状]。", "检查[头|部位]未见异常。"]


def found(model, text):
    return [(entity.text, entity.type) for entity in model.tag(text)]


def test_presets_rank_as_promised(notes, held_out, model, paper_model):
    words = crfner.train(notes, "paper", unit="word", features=["lex"], segmenter="jieba")
    accurate, paper, word_level = (evaluate(each, held_out).f1 for each in (model, paper_model, words))
    assert accurate > paper > word_level + 5 > 65


@pytest.mark.parametrize("preset", ["accurate", "paper", "tcm"])
@pytest.mark.parametrize("trainer", ["fast", "crfsuite"])
def test_every_preset_learns_a_tiny_corpus_with_either_trainer(labelled, preset, trainer):
    documents = [labelled("患者[胸痛|症 状]，予[阿司匹林|药物]。"), labelled("无[发热|症 状]。")] * 3
    model = crfner.train(documents, preset, trainer=trainer)
    assert found(model, documents[0].text) == [("胸痛", "症 状"), ("阿司匹林", "药物")]


def test_one_note_is_enough(labelled):
    assert found(crfner.train([labelled("患者[胸痛|症状]")]), "患者胸痛") == [("胸痛", "症状")]


def test_crfsuite_trains_the_folds_of_the_reranker(notes, held_out):
    model = crfner.train(notes[::9], trainer="crfsuite")
    assert model.reranker and evaluate(model, held_out).f1 > 65


def test_a_seed_gives_the_same_file_on_any_number_of_cores(notes, tmp_path, monkeypatch):
    for cores in ("1", "3"):
        monkeypatch.setenv("NUMBA_NUM_THREADS", cores)
        crfner.train(notes[:40], seed=5).save(tmp_path / cores)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize("copies", [2, 120], ids=["alone", "with the reranker"])
def test_a_nested_corpus_gives_nested_entities(labelled, copies):
    model = crfner.train([labelled(note) for note in NESTED * copies])
    assert found(model, "患者胸痛三天。") == [("胸痛", "症状"), ("胸", "部位")]
    assert model.origin["unrepresented"] == 0


@pytest.mark.parametrize(("priority", "expected"), [([], ("胸痛", "症状")), (["部位"], ("胸", "部位"))])
def test_a_flat_model_takes_the_longest_or_the_priority_and_counts_the_rest(
    labelled, caplog, priority, expected
):
    with caplog.at_level(logging.INFO, "crfner"):
        model = crfner.train([labelled(note) for note in NESTED * 2], nesting="flat", priority=priority)
    assert found(model, "患者胸痛三天。") == [expected]
    assert "Could not represent 4 of 12 gold spans: 4 overlap another." in caplog.text
    assert "胸" not in caplog.text


def test_entities_deep_in_a_long_note_are_learnt(labelled):
    model = crfner.train([labelled("一般情况可。" * 11_000 + "诉[胸痛|症状]。" * 5)], "paper")
    assert found(model, "诉胸痛。") == [("胸痛", "症状")]
    assert model.origin["unrepresented"] == 0


def test_own_terms_find_mentions_that_training_never_saw(labelled, tmp_path):
    terms, others = (
        ["甲乙", "丙丁", "戊己", "庚辛", "壬癸", "子丑"],
        ["寅卯", "辰巳", "午未", "申酉", "戌亥", "天地"],
    )
    (tmp_path / "terms.txt").write_text("".join(f"{term}\t药\n" for term in terms), "utf-8")
    documents = [labelled(f"予[{t}|药]，") for t in terms[:-1]] + [labelled(f"予{o}，") for o in others[:-1]]
    model = crfner.train(documents, "paper", lexicons=[tmp_path / "terms.txt"])
    assert (found(model, "予子丑，"), found(model, "予天地，")) == ([("子丑", "药")], [])


def test_the_segmenter_learns_a_segmented_corpus(labelled):
    segmented = [["左", "下肢", "无", "水肿", "。"], ["右", "下肢", "水肿", "。"]] * 5
    model = crfner.train([labelled("左下肢[水肿|症状]。")], "paper", segmented=segmented)
    assert model.segment("右下肢无水肿。") == ["右", "下肢", "无", "水肿", "。"]


def test_the_recogniser_trains_on_cuts_made_out_of_fold(notes, paper_model):
    segmentation = learn_segmentation(notes)
    layout = paper_model.reader.lay_out([note.text for note in notes])
    edges = [
        (o + e.start, o + e.end, 0)
        for n, o in zip(notes, layout.note_starts, strict=False)
        for e in n.entities
    ]
    edges = layout.characters.align(np.array(edges))[:, :2]
    in_sample = segmentation.segmenter.starts(layout.codes, layout.characters.sentences)
    assert segmentation.held_out_starts[edges].mean() < in_sample[edges].mean() - 0.005
    with pytest.raises(crfner.CrfnerError, match="other documents"):
        crfner.train(notes[1:], "paper", segmenter=segmentation)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "bert"}, "Unknown preset"),
        ({"trainer": "sgd"}, "Unknown trainer"),
        ({"priority": ["nope"]}, "Unknown type"),
        ({"features": ["nope"]}, "Unknown feature group"),
        ({"unit": "word"}, "paper"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_name_the_choices(notes, options, message):
    with pytest.raises(crfner.CrfnerError, match=message):
        crfner.train(notes[:3], **options)


def test_the_command_and_the_library_give_the_same_file(run, model_path, tmp_path):
    result = run("train", "sample", "-o", tmp_path / "模型.crfner")
    assert (tmp_path / "模型.crfner").read_bytes() == model_path.read_bytes()
    assert result.stdout == "" and "bundled clinical" in result.stderr


@pytest.mark.parametrize("output", ["notes.jsonl", "missing/model.crfner", "."])
def test_a_bad_output_is_refused_before_training(run, notes, tmp_path, output):
    crfner.write(notes, tmp_path / "notes.jsonl")
    result = run("train", tmp_path / "notes.jsonl", "-o", tmp_path / output)
    assert result.exit_code == 1 and "Term lists" not in result.stderr
    assert len(crfner.read(tmp_path / "notes.jsonl")) == len(notes)


@pytest.mark.parametrize(("preset", "floor"), [("paper", 80.9), ("accurate", 83.5)])
def test_ccks2019_reaches_its_target(real_data, preset, floor):
    assert evaluate(crfner.train(crfner.read("ccks2019"), preset), crfner.read("ccks2019:test")).f1 >= floor


def test_a_path_in_place_of_documents_is_named():
    with pytest.raises(crfner.CrfnerError, match=r"crfner\.read"):
        crfner.train("sample")
