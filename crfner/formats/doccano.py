"""doccano's JSON Lines: `label` triples, or `entities` and `relations` in a project with relations."""

from typing import Any

from crfner.document import Document
from crfner.formats.findings import Problem
from crfner.formats.record import Record, make_document, make_entity, without_clashes

HOLDS = {"ids", "fields"}
SPAN_KEYS = ("label", "labels", "entities")
RELATIONS = Problem("warning", "Relations and events left out", "crfner reads entities only.")


def matches(data: dict[str, Any]) -> bool:
    return _span_key(data) is not None


def _span_key(data: dict[str, Any]) -> str | None:
    for key in SPAN_KEYS:
        match data.get(key):
            case [[_, _, _], *_] | [{"start_offset": _}, *_]:
                return key
    if data.get("entities"):
        return None
    empty = [key for key in SPAN_KEYS if data.get(key) == []]
    return empty[0] if empty and (empty != ["entities"] or "relations" in data) else None


def from_record(data: dict[str, Any], place: str, column: str | None) -> Record:
    key = _span_key(data) or "label"
    entities = [
        make_entity(span["start_offset"], span["end_offset"], span["label"])
        if isinstance(span, dict)
        else make_entity(*span)
        for span in data.get(key, [])
    ]
    text_key = column or ("data" if "data" in data and "text" not in data else "text")  # `data` before 1.6
    used = [key, "relations"] if data.get("Comments") else [key, "relations", "Comments"]
    problems = [(RELATIONS, place) for _ in data.get("relations") or []]
    return Record(place, make_document(data, text_key, entities, used), problems)


def to_record(document: Document) -> dict[str, Any]:
    spans = [[entity.start, entity.end, entity.type] for entity in document.entities]
    record = {"id": document.id, "text": document.text, "label": spans}
    return record | without_clashes(document.fields, [*record, *SPAN_KEYS, "relations"])
