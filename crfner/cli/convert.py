"""`crfner convert`"""

from typing import Any

import click

from crfner.cli.reading import reading_options
from crfner.formats.names import OUTPUT_FORMATS


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o", "--output", required=True, metavar="OUT", help="A file, a new folder for brat, or - for stdout."
)
@click.option(
    "--to",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    metavar="NAME",
    help=f"The output's format, by default from its suffix: {', '.join(OUTPUT_FORMATS)}.",
)
@reading_options
def convert(inputs: tuple[str, ...], output: str, to: str | None, **reading: Any) -> None:
    """Write documents in another format, counting whatever it cannot hold."""
    from crfner.formats.converting import convert_files
    from crfner.formats.sources import Options

    convert_files(inputs, output, to, Options(**reading))
