"""From notes to coded entities: the steps that the command, the server and a cluster all run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from crfner.atomic import StrPath
from crfner.document import Document
from crfner.errors import CrfnerError

if TYPE_CHECKING:
    from crfner.normalize import Normalizer
    from crfner.recognizer import Recognizer


@dataclass(frozen=True)
class Pipeline:
    """A recogniser, and a normaliser for each entity type that is to get terms and codes."""

    model: "Recognizer"
    normalizers: Mapping[str, "Normalizer"] = field(default_factory=dict)
    min_score: float | None = None

    def __post_init__(self) -> None:
        for entity_type in self.normalizers:
            if entity_type not in self.model.types:
                types = ", ".join(self.model.types)
                raise CrfnerError(f"The model has no type {entity_type} to normalise. Its types are {types}.")

    @classmethod
    def load(
        cls, model: StrPath, normalizers: Mapping[str, StrPath] | None = None, min_score: float | None = None
    ) -> "Pipeline":
        import crfner

        recognizer, loaded = crfner.load(model), {}
        if normalizers:
            from crfner import normalize

            loaded = {path: normalize.load(path) for path in set(normalizers.values())}
        return cls(recognizer, {name: loaded[path] for name, path in (normalizers or {}).items()}, min_score)

    def tag(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the model's entities in place of any that they had."""
        found = self.model.tag_many([document.text for document in documents], min_score=self.min_score)
        tagged = [replace(document, entities=own) for document, own in zip(documents, found, strict=True)]
        for entity_type, normalizer in self.normalizers.items():
            tagged = list(normalizer.annotate(tagged, entity_type))
        return tagged
