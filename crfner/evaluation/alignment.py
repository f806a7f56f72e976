"""Pair each gold document with the predicted document that has the same text."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from crfner.document import Document
from crfner.errors import CrfnerError

REMEDY = "Predict on exactly the gold texts, with nothing cut, split, changed or left out."

# Tag columns hold each of these as one space, which moves no offset.
_SPACE = re.compile("[\\s\ufeff\ud800-\udfff]")


def align(
    gold: Sequence[Document], predicted: Sequence[Document], name: str = "the predictions"
) -> list[Document]:
    """The predicted documents in gold order. Ids are ignored, because many formats do not keep them."""
    if not gold:
        raise CrfnerError("The gold data has no documents, so there is nothing to score.")
    if len(gold) != len(predicted):
        raise CrfnerError(
            f"The texts do not line up: the number of documents is {len(gold):,} in the gold data "
            f"and {len(predicted):,} in {name}. {REMEDY}"
        )
    waiting: dict[str, deque[Document]] = defaultdict(deque)
    for document in predicted:
        waiting[_comparable(document)].append(document)
    aligned = []
    for number, (document, opposite) in enumerate(zip(gold, predicted, strict=True), 1):
        text = _comparable(document)
        if not waiting[text]:
            raise CrfnerError(
                f"The texts do not line up: gold document {number} has no counterpart in {name}. "
                f"{_difference(text, _comparable(opposite))}{REMEDY}"
            )
        aligned.append(waiting[text].popleft())
    return aligned


def _comparable(document: Document) -> str:
    return _SPACE.sub(" ", document.text)


def _difference(gold: str, predicted: str) -> str:
    if gold == predicted:
        return "Its text occurs more often in the gold data. "
    differing = (offset for offset, (a, b) in enumerate(zip(gold, predicted, strict=False)) if a != b)
    offset = next(differing, min(len(gold), len(predicted)))
    cause = "only in white space, first" if "".join(gold.split()) == "".join(predicted.split()) else "first"
    return (
        f"The document in its place has {len(predicted):,} characters against {len(gold):,}, "
        f"and differs {cause} at offset {offset:,}. "
    )
