"""A spreadsheet with one row an entity, followed by its document's fields."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from crfner.atomic import StrPath
from crfner.document import Document, Entity
from crfner.formats.record import without_clashes
from crfner.formats.tables import write_rows

HOLDS = {"ids", "fields", "scores", "assertions", "readings", "terms"}
COLUMNS = (
    "id",
    "start",
    "end",
    "type",
    "text",
    "score",
    "assertion",
    "readings",
    "terms",
    "codes",
    "term_scores",
)
LOOK_AHEAD = 200  # the header is written first, so it has the fields of this many documents


def write(documents: Iterable[Document], path: StrPath, format: str, lost: Counter[str]) -> Counter[str]:
    documents = iter(documents)
    first = list(islice(documents, LOOK_AHEAD))
    names = {name: None for document in first for name in document.fields}

    def rows() -> Iterator[list[Any]]:
        for document in chain(first, documents):
            lost["texts of documents"] += 1
            lost["documents without entities"] += not document.entities
            lost["fields that the first documents lack"] += len(document.fields.keys() - names.keys())
            fields = [document.fields.get(name) for name in names]
            for entity in document.entities:
                yield [document.id, *_cells(entity), *fields]

    return write_rows(path, [*COLUMNS, *without_clashes(names, COLUMNS)], rows(), format)


def _cells(entity: Entity) -> list[Any]:
    terms = entity.terms or ()
    return [
        *entity[:6],
        "##".join(entity.readings),
        "##".join(term.name for term in terms),
        "##".join("|".join(term.codes) for term in terms),
        "##".join(f"{term.score:g}" for term in terms),
    ]
