"""Highlighted notes in Jupyter, which shows a Document through its `_repr_html_`."""

from collections.abc import Iterable
from dataclasses import replace

from crfner.document import Document, Entity


def show(note: str | Document, entities: Iterable[Entity] | None = None) -> Document:
    """Make this a cell's last line: `show(text, model.tag(text))`, or `show(document)`."""
    document = Document("", note) if isinstance(note, str) else note
    return document if entities is None else replace(document, entities=list(entities))
