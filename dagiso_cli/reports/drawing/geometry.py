"""Plane geometry. A point is a complex number in SVG pixels, so the imaginary axis points down."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

STUB = 9
"""The straight piece between a curve and a node, which carries the arrowhead."""

Curve: TypeAlias = tuple[complex, ...]
"""A start, then three points for each cubic Bézier piece. Empty for a straight edge."""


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


class Shape(NamedTuple):
    """A centre for each node of a connected graph, and a curve for each edge."""

    points: Sequence[complex]
    curves: Sequence[Curve]

    def frame(self, boxes: Sequence[Box]) -> tuple[complex, complex]:
        """The `bounds` of all of it. A curve stays among its control points."""
        corners = [p + sign * complex(*box[:2]) for p, box in zip(self.points, boxes) for sign in (1, -1)]
        return bounds(corners + [point for curve in self.curves for point in curve])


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
