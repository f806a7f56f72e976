"""Examples held out from a memory, so that training meets them as the model will meet new mentions."""

from collections.abc import Iterator

import numpy as np

from crfner.normalize import crosses
from crfner.normalize.index import TermIndex
from crfner.normalize.memory import Example, Memory
from crfner.normalize.retrieval import Queries, retrieve

EXAMPLE_FOLDS = 9
TERM_FOLDS = 3


class Fold:
    """The examples numbered `members`, with their candidates. `hidden` masks those kept from its memory."""

    def __init__(
        self,
        examples: list[Example],
        members: np.ndarray,
        hidden: np.ndarray,
        index: TermIndex,
        memory: Memory,
    ) -> None:
        self.members, self.hidden = members, hidden
        own = [examples[number] for number in members]
        self.term_counts = np.array([len(example.terms) for example in own])
        self.queries = Queries([example.readings for example in own], index, memory)
        self.found = retrieve(self.queries)
        self.rows = crosses.to_rows(self.queries, self.found)
        answers = [
            (whole + reading, term)
            for whole, example in zip(self.queries.wholes, own, strict=True)
            for term, source in zip(example.terms, example.sources, strict=True)
            for reading in (0, source)
        ]
        self._answers = self.queries.keys(*np.array(answers).T)
        self._found_right = self.right(self.found.query, self.found.term)

    def right(self, query: np.ndarray, term: np.ndarray) -> np.ndarray:
        return np.isin(self.queries.keys(query, term), self._answers)

    def lesson(self, hidden: np.ndarray) -> crosses.Lesson:
        """What the first ranker may learn here, when the examples in the mask `hidden` are out of bounds."""
        allowed = ~hidden[self.members][self.queries.mention]
        used = self.queries.memory.term_counts[self.found.term] > 0
        return crosses.Lesson(self.rows, self._found_right, used, np.flatnonzero(allowed))


def by_example(count: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The members and the hidden mask of ordinary folds."""
    dealt = random.permutation(count) % EXAMPLE_FOLDS
    for fold in np.unique(dealt):
        yield np.flatnonzero(dealt == fold), dealt == fold


def by_term(
    examples: list[Example], real_count: int, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Folds that hide every example of some terms, and so teach the trees when to trust a term never used.

    One example stands for each term: a term that the pairs lack is seldom a frequent one.
    """
    dealt = random.integers(TERM_FOLDS, size=max(max(example.terms) for example in examples) + 1)
    delegates = {examples[number].terms[0]: number for number in random.permutation(real_count)}
    for fold in range(TERM_FOLDS):
        if members := [number for term, number in delegates.items() if dealt[term] == fold]:
            yield np.array(members), np.array([fold in dealt[example.terms] for example in examples])
