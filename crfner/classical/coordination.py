"""Coordinated mentions: 膀胱与大肠阻滞 says 膀胱阻滞 and 大肠阻滞."""

import re

from crfner.classical.cleaning import any_of
from crfner.classical.rules import Rules
from crfner.document import Entity
from crfner.text import Folding

LOOK_BACK = 20  # characters; room for a few sites before a mention


class Coordination:
    """Splits only between two listed sites, since 和 and 及 are also content words: 肝胃不和, 阴损及阳."""

    def __init__(self, rules: Rules, folding: Folding) -> None:
        site, conjunction = any_of(rules["sites"]), any_of(rules["conjunctions"])
        sites = f"(?:{site}){{1,3}}"
        self._fold = folding.text
        self._site = re.compile(f"(?>{site}).")
        self._conjunction = re.compile(f"、|{conjunction}")
        self._lead = re.compile(f"(?:{sites}、){{0,4}}{sites}(?:{conjunction})$")
        self._whole = re.compile(
            f"((?:{sites}(?:、|{conjunction})){{0,4}}{sites})(?:{conjunction})((?>{site}))(.+)"
        )

    def read(self, text: str, entities: list[Entity]) -> list[Entity]:
        """Give coordinated entities their readings."""
        found, free = [], 0
        for entity in entities:
            entity = self._with_lead(text, entity, free)
            found.append(entity._replace(readings=self._readings(entity.text)))
            free = max(free, entity.end)
        return found

    def _with_lead(self, text: str, entity: Entity, free: int) -> Entity:
        """A recogniser often finds only the last conjunct; take in the sites before it, back to `free`."""
        first = max(free, entity.start - LOOK_BACK)
        lead = self._site.match(self._fold(entity.text)) and self._lead.search(
            self._fold(text[first : entity.start])
        )
        if not lead:
            return entity
        start = first + lead.start()
        return entity._replace(start=start, text=text[start : entity.end])

    def _readings(self, mention: str) -> tuple[str, ...]:
        mention = "".join(mention.split())  # a wrap may have split it
        match = self._whole.fullmatch(self._fold(mention))
        if not match:
            return ()
        shared, readings, start = mention[match.start(3) :], [], 0
        for conjunction in self._conjunction.finditer(match.string, 0, match.start(2)):
            readings.append(mention[start : conjunction.start()] + shared)
            start = conjunction.end()
        return (*readings, mention[start:])
