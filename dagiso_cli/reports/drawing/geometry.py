"""Plane geometry. A point is a complex number in SVG pixels, so the imaginary axis points down."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """The outline of a node around its centre: a rectangle with round corners, at most a circle."""

    half_width: float
    half_height: float
    radius: float

    @property
    def is_circle(self) -> bool:
        return self.half_width == self.radius

    def border(self, direction: complex) -> complex:
        """Where a ray from the centre leaves the circle, or else the rectangle, as in TikZ."""
        if self.is_circle:
            return direction * self.radius / abs(direction)
        return direction / max(abs(direction.real) / self.half_width, abs(direction.imag) / self.half_height)

    def meets(self, a: complex, b: complex, margin: float) -> bool:
        """Whether the segment ab enters the rectangle widened by `margin`."""
        width, height = self.half_width + margin, self.half_height + margin
        middle, half = (a + b) / 2, (b - a) / 2
        dx, dy = abs(half.real), abs(half.imag)
        return (
            abs(middle.real) < width + dx
            and abs(middle.imag) < height + dy
            and abs(_turn(0, half, middle)) <= width * dy + height * dx
        )


class Bend(NamedTuple):
    """A rounded corner: the quadratic Bézier curve with these control points."""

    entry: complex
    corner: complex
    exit: complex

    def at(self, t: float) -> complex:
        return (1 - t) * (1 - t) * self.entry + 2 * t * (1 - t) * self.corner + t * t * self.exit

    def polyline(self) -> list[complex]:
        return [self.at(step / 8) for step in range(9)]

    def moved(self, by: complex) -> "Bend":
        return Bend(self.entry + by, self.corner + by, self.exit + by)


def _turn(a: complex, b: complex, c: complex) -> float:
    return ((b - a).conjugate() * (c - a)).imag


def cross(a: complex, b: complex, c: complex, d: complex) -> bool:
    """Whether the segments ab and cd cross at a point inside both."""
    return _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0


def distance_to_segment(point: complex, a: complex, b: complex) -> float:
    along = ((point - a) / (b - a)).real
    return abs(point - a - (b - a) * min(1.0, max(0.0, along)))


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def bounds(points: Iterable[complex]) -> tuple[complex, complex]:
    """The top left corner and the size of the bounding box."""
    xs, ys = zip(*((point.real, point.imag) for point in points))
    corner = complex(min(xs), min(ys))
    return corner, complex(max(xs), max(ys)) - corner
