"""Finding terms in text: every match by Aho-Corasick, then bidirectional maximum matching."""

from collections.abc import Sequence
from itertools import chain

import ahocorasick
import numpy as np

from crfner.crf.scheme import BEGIN, END, INSIDE, SINGLE
from crfner.jit import kernel, routine
from crfner.text import to_codes, to_text


class Matcher:
    """Finds folded terms, whatever the case of their Latin letters. A term is known by its position."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, terms), np.int32, len(terms))
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        spelling, ends = _spell(to_codes("".join(terms))), (2 * self.lengths.cumsum()).tolist()
        for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
            self._automaton.add_word(spelling[start:end], number)
        self._automaton.make_automaton()

    def find(self, codes: np.ndarray) -> np.ndarray:
        """Every match, as rows of (start, end, term), in order of end."""
        hits = self._automaton.iter(_spell(codes)) if len(self.lengths) else ()  # an empty automaton raises
        return _as_spans(np.fromiter(chain.from_iterable(hits), np.int64), self.lengths)


def _spell(codes: np.ndarray) -> str:
    """Two symbols a character. pyahocorasick scans a node's children one by one, and with whole
    Chinese characters the root has thousands; this way it runs three times as fast."""
    return to_text(_halves(lower_latin(codes)))


@kernel
def lower_latin(codes: np.ndarray) -> np.ndarray:
    lowered = np.empty(len(codes), np.int32)
    for i in range(len(codes)):
        lowered[i] = codes[i] + 32 if ord("A") <= codes[i] <= ord("Z") else codes[i]
    return lowered


@kernel
def _halves(codes: np.ndarray) -> np.ndarray:
    halves = np.empty(2 * len(codes), np.int32)
    for i in range(len(codes)):
        halves[2 * i], halves[2 * i + 1] = 256 + (codes[i] >> 8), codes[i] & 255
    return halves


@kernel
def _as_spans(hits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    matches = np.empty((len(hits) // 2, 3), np.int64)
    for i in range(len(matches)):
        end, term = hits[2 * i] // 2 + 1, hits[2 * i + 1]
        matches[i, 0], matches[i, 1], matches[i, 2] = end - lengths[term], end, term
    return matches


@kernel
def longest_matches(matches: np.ndarray, kinds: np.ndarray, length: int) -> np.ndarray:
    """Four rows: the length and kind of the longest match that starts at each unit, and of the longest
    that ends with it. `kinds` has one value for each term."""
    longest = np.zeros((4, length), np.int32)
    for i in range(len(matches)):
        start, end, kind = matches[i, 0], matches[i, 1], kinds[matches[i, 2]]
        if end - start > longest[0, start]:
            longest[0, start], longest[1, start] = end - start, kind
        if end - start > longest[2, end - 1]:
            longest[2, end - 1], longest[3, end - 1] = end - start, kind
    return longest


@kernel
def maximum_matching(longest: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """Tag each character 0, or 4 * its term's kind + its role in the term.

    Each sentence is cut greedily from the left and from the right. The cut with fewer pieces wins,
    then the one with fewer single characters, then the one from the right.
    """
    tags = np.zeros(longest.shape[1], np.int32)
    for s in range(len(sentences)):
        first, stop = sentences[s, 0], sentences[s, 1]
        ahead, behind = longest[0, first:stop], longest[2, first:stop][::-1]
        if _count_pieces(ahead) < _count_pieces(behind):
            _mark(ahead, longest[1, first:stop], tags[first:stop], BEGIN, END)
        else:
            _mark(behind, longest[3, first:stop][::-1], tags[first:stop][::-1], END, BEGIN)
    return tags


@routine
def _count_pieces(lengths: np.ndarray) -> tuple[int, int]:
    t = pieces = singles = 0
    while t < len(lengths):
        pieces, singles, t = pieces + 1, singles + (lengths[t] <= 1), t + max(lengths[t], 1)
    return pieces, singles


@routine
def _mark(lengths: np.ndarray, kinds: np.ndarray, tags: np.ndarray, opening: int, closing: int) -> None:
    t = 0
    while t < len(lengths):
        length, tag = min(lengths[t], len(lengths) - t), 4 * kinds[t]
        if length == 1:
            tags[t] = tag + SINGLE
        elif length:
            tags[t], tags[t + length - 1] = tag + opening, tag + closing
            for inside in range(t + 1, t + length - 1):
                tags[inside] = tag + INSIDE
        t += max(length, 1)
