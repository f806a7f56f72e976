"""Open-domain segmenters: jieba, which stands in for the paper's Stanford segmenter, and its Rust port."""

from collections.abc import Collection
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np

from crfner.text import to_text

_SURROGATES = 0xD800 >> 11


def jieba_starts(codes: np.ndarray) -> np.ndarray:
    return _starts(_lengths(_jieba().lcut(to_text(codes))))


def rjieba_starts(codes: np.ndarray) -> np.ndarray:
    return _starts(_lengths(_rjieba().cut(_valid_text(codes))))


def rjieba_words(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Word starts, and for each character its word's part of speech. Only dictionary words are joined."""
    tagged = _rjieba().tag(_valid_text(codes), False)
    lengths = _lengths(list(map(itemgetter(0), tagged)))
    tags = np.fromiter(map(pos_number, map(itemgetter(1), tagged)), np.int32, len(tagged))
    return _starts(lengths), tags.repeat(lengths)


@cache
def pos_number(tag: str) -> int:
    """A tag's first three letters as one number, so that no table of tags needs storing."""
    return int.from_bytes(tag.encode()[:3])


def pos_name(number: int) -> str:
    return number.to_bytes(3).lstrip(b"\0").decode()


@cache
def jieba_parts_of_speech() -> dict[str, str]:
    """jieba's tag for each word of its dictionary. Its own tagger would insist on cutting the text again."""
    with _jieba().get_dict_file() as file:
        fields = file.read().decode().split()
    return dict(zip(fields[::3], fields[2::3], strict=True))


def _lengths(words: Collection[str]) -> np.ndarray:
    return np.fromiter(map(len, words), np.int64, len(words))


def _starts(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(lengths.sum(), bool)
    starts[lengths.cumsum() - lengths] = True
    return starts


def _valid_text(codes: np.ndarray) -> str:
    """Rust takes no lone surrogates."""
    return to_text(np.where(codes >> 11 == _SURROGATES, np.int32(0xFFFD), codes))


@cache
def _jieba() -> Any:
    import jieba

    # A private tokenizer, filled by hand: `initialize` would log, and trust a cache in the temp folder.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def _rjieba() -> Any:
    import rjieba

    return rjieba.Jieba()  # private: words that a program adds to the default one must not change a model
