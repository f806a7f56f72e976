"""Where tools count offsets differently, the mention text decides how they counted."""

import re
from bisect import bisect_left

from crfner.document import Entity

_CARRIAGE_RETURN = re.compile(r"\r(?=\n)")
_BARE_LINE_FEED = re.compile(r"(?<!\r)\n")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def end_by_mention(entity: Entity) -> Entity:
    """Make the end exclusive if the mention's length shows it to be inclusive."""
    start, end, type, text = entity[:4]
    return Entity(start, end + 1, type, text) if text and end + 1 - start == len(text) else entity


def realign(text: str, entities: list[Entity]) -> list[Entity]:
    """The entities under whichever way of counting finds the most mentions in `text`."""

    def found(candidates: list[Entity]) -> int:
        return sum(text[entity.start : entity.end] == entity.text for entity in candidates)

    if found(entities) == len(entities):
        return entities
    countings = [
        entities,
        _recount(entities, text, _CARRIAGE_RETURN, width=0),  # counted without CR
        _recount(entities, text, _BARE_LINE_FEED, width=2),  # counted with a CR that is now gone
        _recount(entities, text, _TWO_UNITS, width=2),  # counted in UTF-16 units, as browsers and Java do
    ]
    return max(countings, key=found)


def _recount(entities: list[Entity], text: str, character: re.Pattern[str], width: int) -> list[Entity]:
    """Convert offsets in which each `character` of the text took `width` places instead of one."""
    surplus = width - 1
    positions = [match.start() + seen * surplus for seen, match in enumerate(character.finditer(text))]

    def convert(offset: int) -> int:
        return offset - surplus * bisect_left(positions, offset)

    return [entity._replace(start=convert(entity.start), end=convert(entity.end)) for entity in entities]
