"""A note and the entities in it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Term(NamedTuple):
    """A standard term from a code table, proposed for a mention."""

    name: str
    codes: tuple[str, ...]
    score: float


class Entity(NamedTuple):
    """A typed span. Offsets count code points of the user's own text; `end` is exclusive."""

    start: int
    end: int
    type: str
    text: str
    score: float | None = None
    assertion: str | None = None  # present, absent, possible, history or family
    readings: tuple[str, ...] = ()  # the parts of a coordinated mention
    terms: tuple[Term, ...] | None = None  # None until a normaliser has seen the mention


@dataclass
class Document:
    """A text with its entities, and whatever other fields came with it."""

    id: str
    text: str
    entities: list[Entity] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
