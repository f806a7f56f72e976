"""The terminal view. Brackets keep it readable where colour is stripped."""

import click

from crfner.document import Document, Entity
from crfner.highlight.pieces import Close, Open, label, pieces, shade

COLOURS = ("red", "green", "yellow", "blue", "magenta", "cyan")


def terminal(document: Document) -> str:
    """The note with ANSI colours, and with its own control characters spelt out.

    >>> click.unstyle(terminal(Document("1", "无胸痛", [Entity(1, 3, "症状", "胸痛", assertion="absent")])))
    '无[胸痛|症状 · absent]'
    """
    parts, colours = [], []
    for piece in pieces(document.text, document.entities, 0, len(document.text)):
        match piece:
            case Open(entity):
                colours.append(_colour(entity))
                parts.append(click.style("[", fg=colours[-1]))
            case Close(entity, finished):
                parts.append(click.style(f"|{label(entity)}]" if finished else "…]", fg=colours.pop()))
            case _:
                parts.append(click.style(piece, fg=colours[-1], bold=True) if colours else piece)
    return "".join(parts)


def _colour(entity: Entity) -> str:
    return COLOURS[shade(entity, len(COLOURS))]
