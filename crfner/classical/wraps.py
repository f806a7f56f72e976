"""Line breaks that a typesetter, not the author, put in the text."""

import re

import numpy as np

_BREAK = re.compile(r"[ \t]{0,8}(?:\r\n|\n|\r)[ \t]{0,8}")
FULL_LINE = 0.6  # a line was wrapped if it has this share of the width of the note's longer lines


def wrapped_breaks(note: str) -> list[tuple[int, int]]:
    """The spans of the breaks, with their spaces, that follow a full line and precede more text."""
    breaks = [match.span() for match in _BREAK.finditer(note)]
    if not breaks:
        return []
    starts, ends = np.array([(0, 0), *breaks, (len(note), len(note))]).T
    widths = starts[1:] - ends[:-1]
    if not widths.any():
        return []
    full = widths >= FULL_LINE * np.quantile(widths[widths > 0], 0.75)
    return [span for span, wrapped in zip(breaks, full[:-1] & (widths[1:] > 0), strict=True) if wrapped]
