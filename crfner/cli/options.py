"""The options of every command that trains."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from crfner.presets import NESTINGS, PRESETS, SEGMENTERS, TRAINERS

Command = TypeVar("Command", bound=Callable[..., Any])

SEGMENTED_PATHS = "crfner.segmented"


def training_inputs(options: dict[str, Any]) -> list[str]:
    """The files and folders that the training options name, none of which may be overwritten."""
    segmented = click.get_current_context().meta[SEGMENTED_PATHS]
    return [*options["lexicons"], *options["cues"], *segmented, *filter(None, [options["rules"]])]


def _read_segmented(
    context: click.Context, option: click.Parameter, paths: tuple[str, ...]
) -> list[list[str]]:
    context.meta[SEGMENTED_PATHS] = paths
    if not paths:
        return []
    from crfner.data.segmented import read_segmented

    return [sentence for path in paths for sentence in read_segmented(path)]


def training_options(command: Command) -> Command:
    """Give a command the keyword arguments of `crfner.train`."""
    files: dict[str, Any] = {"multiple": True, "metavar": "FILE"}
    options = [
        click.option("--preset", type=click.Choice(list(PRESETS)), default="accurate", show_default=True),
        click.option("--trainer", type=click.Choice(TRAINERS), default="fast", show_default=True),
        click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
        click.option("--lexicon", "lexicons", **files, help="Your own terms; may be repeated."),
        click.option(
            "--installed-lexicons/--no-installed-lexicons",
            default=True,
            help="Whether the term lists of `crfner data` join the lexicon.  [default: they do]",
        ),
        click.option("--nesting", type=click.Choice(NESTINGS), help="[default: auto; flat for paper]"),
        click.option(
            "--priority", multiple=True, metavar="TYPE", help="A type that wins overlaps; may be repeated."
        ),
        click.option(
            "--segmenter", type=click.Choice(SEGMENTERS), help="[default: rjieba; clinical for paper]"
        ),
        click.option(
            "--segmented",
            **files,
            callback=_read_segmented,
            help="Words for the clinical segmenter to learn.",
        ),
        click.option("--cues", **files, help="Your own assertion cues."),
        click.option("--rules", metavar="FOLDER", help="Your own cleaning rules, for the tcm preset."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
