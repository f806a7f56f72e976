"""Shared by the formats that keep a note in one file and its entities in another."""

from collections.abc import Iterator
from pathlib import Path

from crfner.document import Document, Entity
from crfner.formats.decoding import read_text
from crfner.formats.offsets import realign
from crfner.formats.record import Record


def annotation_lines(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """The place and text of each line that is not blank."""
    text = read_text(path, encoding).replace("\r\n", "\n").replace("\r", "\n")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"{path}, line {number}", line


def make_record(annotations: Path, id: str, text: str, entities: list[Entity]) -> Record:
    return Record(str(annotations), Document(id, text, sorted(realign(text, entities), key=lambda e: e[:3])))
