"""What the reranker knows of a candidate span: things that no label of a single character can see."""

import numpy as np

from crfner.features.index import Columns
from crfner.jit import kernel
from crfner.recognizer.candidates import Candidates
from crfner.recognizer.mentions import string_keys
from crfner.recognizer.nesting import best_first
from crfner.recognizer.reader import Reading

TEMPLATES = {
    "base": ["kind", "odds", "kind length"],
    "edges": [
        *("kind first", "kind last", "kind before", "kind after"),
        *("kind first second", "kind penult last", "kind before2 before", "kind after after2"),
        *("kind before after", "kind first last", "kind before last", "kind last after"),
    ],
    "shape": ["unbalanced", "kind marks"],
    "mentions": ["precision labelled", "precision otherwise", "kind precision", "kind string"],
    "words": [
        "kind first_pos last_pos",
        "kind before_pos",
        "kind after_pos",
        "first_seg last_seg",
        "kind term_from term_to",
    ],
    "neighbours": ["kind left_kind left_gap", "kind right_kind right_gap", "share", "kind rival rival_kind"],
    "clause": ["kind clause_first", "kind clause_last", "kind opener closer"],
}

SURE = 0.3  # neighbours and rivals are the best spans that are at least this likely
MARKS = ["([{", ",;:", "、及和与", "+"]  # a bit for each group that a span holds

_MARK_BITS = np.zeros(0x10000, np.int32)
for _bit, _group in enumerate(MARKS):
    _MARK_BITS[list(map(ord, _group))] = 1 << _bit
_IS_PAUSE = np.zeros(0x10000, bool)
_IS_PAUSE[list(map(ord, '\0,。;:、!?"()'))] = True


def span_columns(reading: Reading, candidates: Candidates, counts: np.ndarray, kinds: int) -> Columns:
    """`counts` has, for each candidate, the row of `Mentions.counts` for its string."""
    spans, probability = candidates.spans, candidates.probabilities.max(axis=1)
    text, (start, end, kind) = reading.columns, spans.T
    note = reading.notes.searchsorted(start, "right")
    return {
        "kind": kind,
        "odds": _bin(probability, [0.05, 0.12, 0.27, 0.5, 0.73, 0.88, 0.98]),
        "length": _bin(end - start, [2, 3, 4, 5, 6, 8, 11, 15, 22]),
        "string": string_keys(text["plain"], spans) >> 32,
        **_edges(text, start, end),
        **_shape(text["plain"], spans),
        **_mention_counts(counts, kind),
        **_neighbours(spans, probability, note, kinds),
        **_clause(text["plain"], start, end),
    }


def _bin(values: np.ndarray, edges: list[float]) -> np.ndarray:
    return np.searchsorted(edges, values, "right")


def _edges(text: Columns, start: np.ndarray, end: np.ndarray) -> Columns:
    last, plain, pos, seg = end - 1, text["plain"], text["pos"], text["seg"]
    return {
        "before2": plain[start - 2],
        "before": plain[start - 1],
        "first": plain[start],
        "second": plain[np.minimum(start + 1, last)],
        "penult": plain[np.maximum(last - 1, start)],
        "last": plain[last],
        "after": plain[end],
        "after2": plain[end + 1],
        "before_pos": pos[start - 1],
        "first_pos": pos[start],
        "last_pos": pos[last],
        "after_pos": pos[end],
        "first_seg": seg[start],
        "last_seg": seg[last],
        "term_from": text["term_from"][start],
        "term_to": text["term_to"][last],
    }


def _shape(plain: np.ndarray, spans: np.ndarray) -> Columns:
    unbalanced, marks = _scan(plain, spans, _MARK_BITS)
    return {"unbalanced": unbalanced, "marks": marks}


@kernel
def _scan(plain: np.ndarray, spans: np.ndarray, mark_bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    unbalanced, marks = np.zeros(len(spans), np.int32), np.zeros(len(spans), np.int32)
    for i in range(len(spans)):
        depth = quotes = 0
        for code in plain[spans[i, 0] : spans[i, 1]]:
            depth += (code in (ord("("), ord("["), ord("《"))) - (code in (ord(")"), ord("]"), ord("》")))
            quotes += code == ord('"')
            marks[i] |= mark_bits[min(code, len(mark_bits) - 1)]
        unbalanced[i] = (depth != 0) + 2 * (quotes % 2)
    return unbalanced, marks


def _mention_counts(counts: np.ndarray, kind: np.ndarray) -> Columns:
    labelled, occurrences = counts[np.arange(len(kind)), kind], counts[:, -1]
    precision = np.where(occurrences, labelled / np.maximum(occurrences, 1), -1)
    return {
        "labelled": _bin(labelled, [1, 2, 4, 10]),
        "otherwise": _bin(counts[:, :-1].sum(axis=1) - labelled, [1, 3]),
        "precision": _bin(precision, [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9]),
    }


def _neighbours(spans: np.ndarray, probability: np.ndarray, note: np.ndarray, kinds: int) -> Columns:
    start, end, kind = spans.T
    is_sure = best_first(spans, probability, SURE, np.zeros((kinds, kinds), bool))
    nothing = np.array([[-1, -1, -1, -1], [2**40, 2**40, -1, -1]])
    sure = np.concatenate([nothing[:1], np.column_stack([spans, note])[is_sure], nothing[1:]])
    left_at = sure[:, 1].searchsorted(start, "right") - 1
    left, right, rival = sure[left_at], sure[sure[:, 0].searchsorted(end)], sure[left_at + 1]
    has_left, has_right, has_rival = left[:, 3] == note, right[:, 3] == note, rival[:, 0] < end
    by_kind = np.bincount(note * kinds + kind, probability)[note * kinds + kind]
    return {
        "left_kind": (left[:, 2] + 1) * has_left,
        "left_gap": _bin(start - left[:, 1], [1, 2, 4, 10, 30]) * has_left,
        "right_kind": (right[:, 2] + 1) * has_right,
        "right_gap": _bin(right[:, 0] - end, [1, 2, 4, 10, 30]) * has_right,
        "rival": (5 + 3 * np.sign(start - rival[:, 0]) + np.sign(end - rival[:, 1])) * has_rival,
        "rival_kind": (rival[:, 2] + 1) * has_rival,
        "share": _bin(
            (by_kind - probability + 0.1) / (np.bincount(note, probability)[note] - probability + 0.5),
            [0.03, 0.1, 0.2, 0.4, 0.7],
        ),
    }


def _clause(plain: np.ndarray, start: np.ndarray, end: np.ndarray) -> Columns:
    pauses = np.flatnonzero(_IS_PAUSE.take(plain, mode="clip"))
    opener, closer = pauses[pauses.searchsorted(start) - 1], pauses[pauses.searchsorted(end)]
    return {
        "opener": plain[opener],
        "clause_first": plain[opener + 1],
        "clause_last": plain[closer - 1],
        "closer": plain[closer],
    }
