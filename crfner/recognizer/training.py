"""Training a recogniser."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from crfner.assertion import Cues
from crfner.atomic import StrPath
from crfner.checks import training_documents
from crfner.classical.cleaning import STEPS
from crfner.classical.rules import load_rules
from crfner.crf.fast import Schedule
from crfner.crf.model import Examples
from crfner.crf.scheme import Scheme
from crfner.crf.training import Trainer
from crfner.data import term_lists
from crfner.document import Document
from crfner.errors import CrfnerError
from crfner.features import templates
from crfner.features.index import FeatureIndex
from crfner.labeller import Labeller
from crfner.lexicon import Lexicon
from crfner.presets import Settings, choose, require
from crfner.progress import log
from crfner.recognizer import evidence, nesting
from crfner.recognizer.candidates import merge, propose, span_keys
from crfner.recognizer.corpus import Corpus
from crfner.recognizer.mentions import Mentions
from crfner.recognizer.model import Recognizer
from crfner.recognizer.reader import Reader, Reading
from crfner.recognizer.reranker import Reranker
from crfner.recognizer.segmentation import Segmentation, from_notes
from crfner.segment.clinical import ClinicalSegmenter
from crfner.text import standard_folding

SCHEDULE = Schedule(rate=0.08, dropout=0.25, margin=2, tolerance=0.1)
LEAST_SPANS_TO_RERANK = 300  # with fewer, the folds are too small to learn from

Paths = Iterable[StrPath] | StrPath


def train(
    documents: Iterable[Document],
    preset: str = "accurate",
    *,
    trainer: str = "fast",
    seed: int = 0,
    lexicons: Paths = (),
    installed_lexicons: bool = True,
    nesting: str | None = None,
    priority: Sequence[str] = (),
    segmenter: str | Segmentation | None = None,
    segmented: Sequence[Sequence[str]] | None = None,
    cues: Paths = (),
    rules: StrPath | None = None,
    **changes: object,
) -> Recognizer:
    """Train a recogniser on labelled documents. docs/training.md describes each option.

    `changes` sets any other field of `crfner.presets.Settings`, such as `features` or `unit`.
    """
    segmentation = segmenter if isinstance(segmenter, Segmentation) else None
    named = "clinical" if segmentation or segmented else segmenter
    settings = choose(
        preset,
        trainer=trainer,
        seed=seed,
        nesting=nesting,
        priority=list(priority),
        segmenter=named,
        **changes,
    )
    require("cleaning step", settings.cleaning, STEPS)
    if rules is not None and not settings.classical:
        raise CrfnerError("Only the tcm preset reads cleaning rules.")
    documents = training_documents(documents)
    lists = _term_lists(settings, lexicons, installed_lexicons)
    reader, known_cues = _reader(settings, lists, rules), Cues.load(cues)
    corpus = Corpus.of(documents, reader)
    require("type in the priority", settings.priority, corpus.types)

    starts = None
    if settings.segmenter == "clinical":
        segmentation = segmentation or _segmentation(corpus, settings, segmented)
        if segmentation.fingerprint not in (None, corpus.fingerprint):
            raise CrfnerError("This segmentation was prepared for other documents.")
        reader, starts = replace(reader, segmenter=segmentation.segmenter), segmentation.held_out_starts

    origin = {
        "crfner": version("crfner"),
        "rjieba": version("rjieba"),
        "documents": len(documents),
        "characters": sum(len(document.text) for document in documents),
        "entities": len(corpus.gold),
        "fingerprint": corpus.fingerprint,
        "term_lists": {name: len(terms) for name, terms in lists},
    }
    del lists
    return _fit(corpus, reader, reader.read(corpus.layout, starts), known_cues, origin)


def learn_segmentation(
    documents: Iterable[Document],
    trainer: str = "fast",
    seed: int = 0,
    segmented: Sequence[Sequence[str]] | None = None,
) -> Segmentation:
    """The segmenter that `train` would learn, to share between several runs on the same documents."""
    settings = choose("paper", trainer=trainer, seed=seed)
    return _segmentation(
        Corpus.of(training_documents(documents), _reader(settings, [], None)), settings, segmented
    )


def _segmentation(
    corpus: Corpus, settings: Settings, segmented: Sequence[Sequence[str]] | None
) -> Segmentation:
    if segmented:
        return Segmentation(
            ClinicalSegmenter.from_words(segmented, standard_folding(), settings.trainer, settings.seed)
        )
    return from_notes(corpus, settings)


def _term_lists(settings: Settings, own: Paths, installed: bool) -> list[term_lists.TermList]:
    lists = [term_lists.bundled(name) for name in settings.term_lists]
    lists += term_lists.installed() if installed else []
    lists += map(term_lists.read_term_list, [own] if isinstance(own, str | os.PathLike) else own)
    log.info("Term lists: " + ", ".join(f"{name} ({len(terms):,})" for name, terms in lists) + ".")
    return lists


def _reader(settings: Settings, lists: list[term_lists.TermList], rules: StrPath | None) -> Reader:
    folding = standard_folding()
    lexicon = Lexicon.build([term for _, terms in lists for term in terms], folding, term_lists.UNTYPED)
    return Reader(settings, folding, lexicon, load_rules(folding, rules) if settings.classical else {})


def _fit(corpus: Corpus, reader: Reader, reading: Reading, cues: Cues, origin: dict) -> Recognizer:
    settings, kinds, units = reader.settings, len(corpus.types), reading.units
    spans, fits = units.align(corpus.gold)
    spans = spans[fits]
    layers = nesting.layers(
        spans, kinds, settings.nesting, [corpus.types.index(name) for name in settings.priority]
    )
    lost = _report_losses(len(corpus.gold), len(spans), int(np.logical_or.reduce(layers).sum()))
    may_hold = nesting.seen_holding(spans, kinds) & (len(layers) > 1)

    scheme = Scheme(kinds)
    index = FeatureIndex.learn(
        _templates(settings), reading.columns, min_count=1 if settings.preset == "paper" else 2
    )
    features = index.features(reading.columns)
    examples = [
        Examples(scheme, features, index.size, scheme.encode(spans[layer], len(features)), units.sentences)
        for layer in layers
    ]
    trainer = Trainer(settings.trainer, SCHEDULE, settings.seed)

    characters = corpus.layout.characters
    folds = corpus.folds[
        (characters.sentences[:, 0].searchsorted(np.arange(len(characters.starts)), "right") - 1)
    ]
    character_spans, fits = characters.align(corpus.gold)
    mentions, elsewhere = Mentions.in_folds(corpus.layout.codes, character_spans[fits], kinds, folds)

    reranker = None
    if settings.span_features and len(spans) >= LEAST_SPANS_TO_RERANK and len(set(corpus.folds)) > 1:
        crfs, proposals = zip(
            *(
                trainer.train_in_folds(
                    layer, corpus.folds, lambda crf, held_out: propose(crf, features, held_out)
                )
                for layer in examples
            ),
            strict=True,
        )
        candidates = merge(proposals)
        counts = elsewhere[
            folds[candidates.spans[:, 0]], mentions.numbers(corpus.layout.codes, candidates.spans)
        ]
        columns = evidence.span_columns(reading, candidates, counts, kinds)
        right = np.isin(span_keys(candidates.spans), span_keys(spans))
        names = [name for group in ("base", *settings.span_features) for name in evidence.TEMPLATES[group]]
        reranker = Reranker.train(names, columns, candidates.probabilities, right, len(corpus.gold))
    else:
        crfs = tuple(map(trainer.train, examples))
    labeller = Labeller(index, list(crfs)).pruned()
    return Recognizer(
        corpus.types, reader, labeller, reranker, may_hold, mentions, cues, origin | {"unrepresented": lost}
    )


def _templates(settings: Settings) -> list[str]:
    groups = templates.ACCURATE
    if settings.preset == "paper":
        groups = templates.WORD if settings.unit == "word" else templates.CHARACTER
    require("feature group", settings.features, groups)
    return [name for group in settings.features for name in groups[group]]


def _report_losses(gold: int, aligned: int, placed: int) -> int:
    if not placed:
        raise CrfnerError("No gold span can be learnt: each crosses the end of a sentence or a word.")
    log.info(
        f"Cannot represent {gold - placed:,} of {gold:,} gold spans: "
        f"{gold - aligned:,} cross the end of a sentence or unit, {aligned - placed:,} overlap another."
    )
    return gold - placed
