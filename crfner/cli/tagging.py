"""The options that `tag` and `serve` share."""

from collections.abc import Callable
from typing import Any

import click

MODEL_FILE = click.Path(readable=False)


def tagging_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives `min_score` and `normalizers`, as Pipeline.load takes them."""
    min_score = click.option(
        "--min-score", type=click.FloatRange(0, 1), help="Leave out entities with a lower score."
    )
    normalize = click.option(
        "--normalize",
        "normalizers",
        metavar="TYPE=MODEL",
        multiple=True,
        callback=_by_type,
        help="Add terms and codes to entities of TYPE with a model from `normalize train`. Repeatable.",
    )
    return min_score(normalize(command))


def _by_type(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    paths = {}
    for value in values:
        entity_type, _, path = value.partition("=")
        if not entity_type or not path:
            raise click.BadParameter("write TYPE=MODEL, such as 手术=surgery.crfner.")
        if entity_type in paths:
            raise click.BadParameter(f"the type {entity_type} is named twice.")
        paths[entity_type] = path
    return paths
