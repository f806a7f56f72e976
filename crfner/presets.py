"""The settings of a recogniser, and the presets. Cheap to import: the command's help lists them."""

from dataclasses import dataclass, replace
from typing import Any

from crfner.errors import CrfnerError

TRAINERS = ("fast", "crfsuite")
SEGMENTERS = ("clinical", "jieba", "rjieba")
NESTINGS = ("auto", "flat", "cascade")
UNITS = ("character", "word")


@dataclass(frozen=True)
class Settings:
    preset: str
    features: tuple[str, ...]  # groups of templates
    span_features: tuple[str, ...]  # groups of the reranker's templates; with none, there is no reranker
    segmenter: str
    nesting: str
    term_lists: tuple[str, ...]  # the bundled collections
    unit: str = "character"
    classical: bool = False  # read hard-wrapped text, and split coordinated mentions
    cleaning: tuple[str, ...] = ()
    priority: tuple[str, ...] = ()  # the types that win an overlap, before length decides
    trainer: str = "fast"
    seed: int = 0


_PAPER = Settings("paper", ("lex", "ort", "dic", "cws"), (), "clinical", "flat", ("clinical",))
_ACCURATE = Settings(
    "accurate",
    features=("lex", "ort", "dic", "cws", "pos", "brackets"),
    span_features=("edges", "shape", "mentions", "words", "neighbours"),
    segmenter="rjieba",
    nesting="auto",
    term_lists=("clinical", "tcm"),
)
_TCM = replace(
    _ACCURATE, preset="tcm", classical=True, cleaning=("particles", "corrections", "cuts", "pos", "pauses")
)

PRESETS = {settings.preset: settings for settings in (_ACCURATE, _PAPER, _TCM)}


def choose(preset: str, **changes: Any) -> Settings:
    """A preset with some of its settings changed. None leaves a setting as it is."""
    require("preset", [preset], PRESETS)
    given = {name: value for name, value in changes.items() if value is not None}
    return checked(replace(PRESETS[preset], **given))


def checked(settings: Settings) -> Settings:
    require("preset", [settings.preset], PRESETS)
    require("trainer", [settings.trainer], TRAINERS)
    require("segmenter", [settings.segmenter], SEGMENTERS)
    require("nesting", [settings.nesting], NESTINGS)
    require("unit", [settings.unit], UNITS)
    if not isinstance(settings.seed, int) or settings.seed < 0:
        raise CrfnerError("The seed must be a whole number, 0 or more.")
    if settings.unit == "word" and settings.span_features:
        raise CrfnerError("The word-level model belongs to the `paper` preset.")
    lists: dict[str, Any] = {
        name: tuple(value) for name, value in vars(settings).items() if isinstance(value, list)
    }
    return replace(settings, **lists)


def require(name: str, values: Any, choices: Any) -> None:
    for value in values:
        if value not in choices:
            raise CrfnerError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
