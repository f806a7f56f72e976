"""Unlabelled notes in a table: one column holds the text, and the others come along as fields."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from crfner.document import Document
from crfner.errors import CrfnerError
from crfner.formats.record import ID_NAMES, TEXT_NAMES, BadRecord, Record
from crfner.formats.tables import HEAD_ROWS, NumberedRow, find_columns, find_header


def text_names(column: str | None) -> tuple[str, ...]:
    return (column,) if column else TEXT_NAMES


def read(
    rows: Iterator[NumberedRow | BadRecord], name: str, unit: str, column: str | None
) -> Iterator[Record | BadRecord]:
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        return
    head_cells = [[] if isinstance(row, BadRecord) else row[1] for row in head]
    start = find_header(head_cells, text_names(column))
    if start is None:
        raise CrfnerError(
            next((str(row) for row in head if isinstance(row, BadRecord)), _no_header(name, column))
        )
    text_columns = find_columns(head_cells[start], text_names(column))
    if len(text_columns) > 1:
        found = " and ".join(head_cells[start][index] for index in text_columns)
        raise CrfnerError(
            f"{name} has the columns {found}. Name the one with the notes, once, with --column."
        )
    header = _distinct(head_cells[start])
    text_key = header[text_columns[0]]
    id_key = next((header[index] for index in find_columns(header, ID_NAMES) if index != text_columns[0]), "")
    for row in chain(head[start + 1 :], rows):
        if isinstance(row, BadRecord):
            yield row
            continue
        number, cells = row
        place = f"{name}, {unit} {number}"
        if any(map(str.strip, cells[len(header) :])):
            yield BadRecord(place, "more cells than the header has. Quote a cell that holds the separator.")
            continue
        fields = dict(zip_longest(header, cells[: len(header)], fillvalue=""))
        for index, title in enumerate(head_cells[start]):
            if not title.strip() and not fields[header[index]]:  # a margin, or a trailing separator
                del fields[header[index]]
        text, id = fields.pop(text_key), fields.pop(id_key, "")
        yield Record(place, Document(id, text, [], fields), labelled=False)


def _no_header(name: str, column: str | None) -> str:
    if column:
        return f"{name} has no column named {column} in its first {HEAD_ROWS} rows. Check --column."
    return f"{name} has no column named text. Name the column that holds the notes with --column."


def _distinct(header: list[str]) -> list[str]:
    """A name for every column, even one whose header is blank or repeated."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)
