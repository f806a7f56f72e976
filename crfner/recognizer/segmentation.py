"""The clinical segmenter as the recogniser's training needs it."""

from typing import NamedTuple

import numpy as np

from crfner.presets import Settings
from crfner.recognizer.corpus import Corpus
from crfner.segment.clinical import ClinicalSegmenter
from crfner.segment.general import jieba_starts, rjieba_starts


class Segmentation(NamedTuple):
    """A segmenter and, if it learnt from the training notes, its cuts of them made out of fold."""

    segmenter: ClinicalSegmenter
    held_out_starts: np.ndarray | None = None
    fingerprint: str | None = None  # of those notes


def from_notes(corpus: Corpus, settings: Settings) -> Segmentation:
    """Learn from the notes as jieba cuts them, cut again at each edge of a gold entity."""
    codes, characters = corpus.layout.codes, corpus.layout.characters
    starts = rjieba_starts(codes) if settings.trainer == "fast" else jieba_starts(codes)
    starts[characters.align(corpus.gold)[:, :2]] = True
    segmenter, held_out = ClinicalSegmenter.in_folds(
        codes, characters.sentences, starts, corpus.folds, settings.trainer, settings.seed
    )
    return Segmentation(segmenter, held_out, corpus.fingerprint)
