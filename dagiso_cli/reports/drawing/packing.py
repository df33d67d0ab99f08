"""Rectangles in rows: the components of a graph, and the cells of a sheet."""

from collections.abc import Sequence

_WIDEST_CELL = 460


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


def cell_widths(sizes: Sequence[complex]) -> list[float]:
    """One width for all, so that columns line up; but a large picture does not widen the others."""
    common = max((size.real for size in sizes if size.real <= _WIDEST_CELL), default=0)
    return [max(common, size.real) for size in sizes]
