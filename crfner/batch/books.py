"""Hard-wrapped books. A model that reads across wraps needs each text file whole, not a note a line."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from crfner import formats
from crfner.batch.job import Job
from crfner.document import Document
from crfner.formats import json_files
from crfner.formats.column_layout import find_layout
from crfner.formats.decoding import open_text
from crfner.formats.sources import input_files

_BOOK_SUFFIXES = (".txt", ".text", "")


def stream_for(
    job: Job, sources: Sequence[str], format: str | None, encoding: str | None, column: str | None
) -> Iterator[Document | formats.BadRecord]:
    """Like `formats.stream`, but for a `tcm` model a file of plain text is one document."""

    def is_book(source: str) -> bool:
        return not (format or column) and _is_plain(source, encoding) and job.loaded.model.settings.classical

    for books, run in groupby(sources, is_book):
        yield from formats.stream(list(run), "text" if books else format, encoding, column)


def _is_plain(source: str, encoding: str | None) -> bool:
    """Corpora come as .txt too: JSON Lines, tag columns, or a note beside its annotations."""
    path = Path(source)
    if not path.is_file() or path.suffix.lower() not in _BOOK_SUFFIXES or list(input_files(source)) != [path]:
        return False
    with open_text(path, encoding) as file:
        return not json_files.looks_like(file.head) and not find_layout(file.head)
