"""The options of every command that reads or writes documents."""

import codecs
from collections.abc import Callable
from typing import Any, TypeVar

import click

from crfner.formats.names import INPUT_FORMATS, OUTPUT_FORMATS

Command = TypeVar("Command", bound=Callable[..., Any])

to_option = click.option(
    "--to",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    metavar="NAME",
    help=f"The output's format, by default from its suffix: {', '.join(OUTPUT_FORMATS)}.",
)


def _known_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter(f"unknown encoding {name}. Try utf-8, gb18030 or utf-16.") from None


encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_known_encoding, help="The input's encoding, detected by default."
)


def reading_options(command: Command) -> Command:
    """Give a command the keyword arguments `format`, `encoding` and `column` of `formats.read`."""
    options = [
        click.option(
            "--format",
            type=click.Choice(INPUT_FORMATS, case_sensitive=False),
            metavar="NAME",
            help=f"The input's format, detected by default: {', '.join(INPUT_FORMATS)}.",
        ),
        encoding_option,
        click.option("--column", metavar="NAME", help="The table column or JSON key that holds the text."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
