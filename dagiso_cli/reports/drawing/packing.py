"""Rectangles in rows: the components of a graph, and the cells of a sheet."""

from collections.abc import Sequence
from typing import NamedTuple

LARGEST_CELL = 480 + 320j
_PADDING = 11 + 11j
_CAPTION = 16j


class Cell(NamedTuple):
    """A frame on a sheet, with the top left corner of its picture and the foot of its caption."""

    size: complex
    picture: complex
    caption: complex


def shelved(sizes: Sequence[complex], width: float, gap: float) -> tuple[list[complex], complex]:
    """Top left corners, in centred rows of at most `width` if all fit in that, and the size of the whole."""
    width = max([width, *(size.real for size in sizes)])
    rows: list[list[complex]] = []
    widths: list[float] = []
    for size in sizes:
        if not rows or widths[-1] + gap + size.real > width + 0.01:
            rows.append([])
            widths.append(-gap)
        rows[-1].append(size)
        widths[-1] += gap + size.real
    width = max(widths, default=0)
    corners = []
    y = 0.0
    for row, used in zip(rows, widths):
        x, height = (width - used) / 2, max(size.imag for size in row)
        for size in row:
            corners.append(complex(x, y + (height - size.imag) / 2))
            x += size.real + gap
        y += height + gap
    return corners, complex(width, max(0, y - gap))


def cells(sizes: Sequence[complex]) -> list[Cell]:
    """One size for all, so that they form a grid; but a large picture does not enlarge the others."""
    width = max((size.real for size in sizes if size.real <= LARGEST_CELL.real), default=0)
    height = max((size.imag for size in sizes if size.imag <= LARGEST_CELL.imag), default=0)
    found = []
    for size in sizes:
        inner = complex(max(width, size.real), max(height, size.imag))
        outer = inner + 2 * _PADDING + _CAPTION
        caption = complex(outer.real / 2, outer.imag - 8)
        found.append(Cell(outer, _PADDING + (inner - size) / 2, caption))
    return found
