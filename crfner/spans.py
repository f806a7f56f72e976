"""Spans as users hand them to a Python call."""

from collections.abc import Iterable, Sequence
from numbers import Integral

from crfner.document import Entity
from crfner.errors import CrfnerError


def to_entity(text: str, span: Entity | Sequence) -> Entity:
    """A checked Entity from an Entity, `(start, end)` or `(start, end, type)`."""
    match list(span) if isinstance(span, Iterable) else None:
        case [Integral() as first, Integral() as last, *rest]:
            start, end = int(first), int(last)
        case _:
            raise CrfnerError("A span must be an Entity, (start, end) or (start, end, type).")
    if not 0 <= start < end <= len(text):
        raise CrfnerError(
            f"The span {start}-{end} does not lie in a text of {len(text)} characters. "
            "Offsets count characters from 0, and the end is exclusive."
        )
    if not isinstance(span, Entity):
        return Entity(start, end, str(rest[0]) if rest else "", text[start:end])
    if span.text != text[start:end]:
        raise CrfnerError(f"The entity at {start}-{end} differs from the text there. Pass its own note.")
    return span
