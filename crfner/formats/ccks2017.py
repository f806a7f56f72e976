"""CCKS 2017 and 2018: `NAME.txtoriginal.txt` holds a note, and `NAME.txt` its mentions and offsets.

The test notes' entities are in `final_gold_truth.csv`. Ends are inclusive in 2017 and exclusive in 2018.
"""

import csv
import re
from functools import lru_cache
from pathlib import Path

from crfner.document import Document, Entity
from crfner.errors import CrfnerError
from crfner.formats.decoding import read_text
from crfner.formats.offsets import end_by_mention
from crfner.formats.record import Record, make_entity
from crfner.formats.standoff import annotation_lines, make_record

NOTE_SUFFIX = ".txtoriginal.txt"
ANSWERS = "final_gold_truth.csv"

_SPAN = re.compile(r"(.+)[\t ](\d{1,9})[\t ](\d{1,9})[\t ](\S+)\s*")
_ANSWER_END = re.compile(r"(?<=\d )([^\s;]+);")  # a mention may hold a semicolon too


def note_of(path: Path) -> Path | None:
    if path.name.endswith(NOTE_SUFFIX):
        return path
    note = path.with_name(path.stem + NOTE_SUFFIX)
    return note if path.suffix == ".txt" and note.exists() else None


def read(note: Path, name: str, encoding: str | None) -> Record:
    text, id = read_text(note, encoding), name.removesuffix(NOTE_SUFFIX)
    stem = note.name.removesuffix(NOTE_SUFFIX)
    annotations = note.with_name(f"{stem}.txt")
    if annotations.exists():
        entities = [_entity(line, place) for place, line in annotation_lines(annotations, encoding)]
        return make_record(annotations, id, text, entities)
    for folder in note.absolute().parents[:3]:  # beside the note, its category, or `Test`
        if (path := folder / ANSWERS).exists():
            answers = _answers(path, path.stat().st_mtime_ns, encoding)
            if stem in answers:
                return make_record(note, id, text, answers[stem])
    return Record(str(note), Document(id, text), labelled=False)


@lru_cache(maxsize=1)
def _answers(path: Path, modified: int, encoding: str | None) -> dict[str, list[Entity]]:
    """The entities of each note, from rows of `number,category,span;span;`."""
    answers = {}
    for place, line in annotation_lines(path, encoding):
        number, *rest = next(csv.reader([line]))
        if number.strip().isdecimal() and rest:  # not a title or a header
            spans = _ANSWER_END.sub("\\1\n", ",".join(rest[1:])).split("\n")
            answers[f"{rest[0]}-{number.strip()}"] = [_entity(span, place) for span in spans if span.strip()]
    return answers


def _entity(span: str, place: str) -> Entity:
    if not (match := _SPAN.fullmatch(span)):
        raise CrfnerError(f"{place}: expected a mention, its start, its end and its type. Correct the line.")
    mention, start, end, type = match.groups()
    return end_by_mention(make_entity(start, end, type, mention))
