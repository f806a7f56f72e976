"""`crfner convert`"""

from typing import Any

import click

from crfner.cli.reading import reading_options, to_option


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o", "--output", required=True, metavar="OUT", help="A file, a new folder for brat, or - for stdout."
)
@to_option
@reading_options
def convert(inputs: tuple[str, ...], output: str, to: str | None, **reading: Any) -> None:
    """Write documents in another format, counting whatever it cannot hold."""
    from crfner.formats.converting import convert_files
    from crfner.formats.sources import Options

    convert_files(inputs, output, to, Options(**reading))
