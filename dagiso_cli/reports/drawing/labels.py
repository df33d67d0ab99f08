"""Names as lines of text, and the outlines that hold them. No font is at hand, so widths are estimates."""

import re
import unicodedata
from collections.abc import Sequence

from dagiso_cli.reports.drawing.geometry import Box

FONT_SIZE = 13
LINE_HEIGHT = 15
CIRCLE = Box(11, 11, 11)
_LINE_LENGTH = 24
_PADDING = 6


def label_lines(text: str) -> list[str]:
    """`text`, whole, cut after a separator where it is long."""
    lines = [""]
    for word in re.findall(rf"[^ _./:-]{{1,{_LINE_LENGTH}}}[ _./:-]?|.", text):
        if lines[-1] and len(lines[-1]) + len(word) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    return lines


def outlines(labels: Sequence[Sequence[str]]) -> list[Box]:
    """All circles or all rectangles, since a reader would take a mixture for two kinds of variable."""
    widths = [FONT_SIZE * max(sum(map(_em_width, line)) for line in lines) for lines in labels]
    if max(widths) <= 18:
        return [CIRCLE] * len(labels)
    least = CIRCLE.radius
    return [
        Box(max(least, round(width / 2) + _PADDING), least + LINE_HEIGHT * (len(lines) - 1) / 2, 5)
        for width, lines in zip(widths, labels)
    ]


def _em_width(character: str) -> float:
    """About the larger of the widths in Helvetica and in Computer Modern."""
    if character in "fijlrtI .,:;!|()[]/-":
        return 0.37
    if character in "mwMW@%—…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if unicodedata.combining(character):
        return 0.0
    return 0.57 if character.isdigit() or (character.isascii() and character.islower()) else 0.77
