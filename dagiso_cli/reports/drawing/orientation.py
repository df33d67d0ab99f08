"""Turning and mirroring a finished shape, so that it sits level and its arrows run down and right."""

from collections.abc import Sequence
from itertools import combinations

from dagiso_cli.reports.drawing.geometry import bounds, unit
from dagiso_cli.reports.drawing.links import Link


def level(points: Sequence[complex], edges: Sequence[Sequence[int]]) -> list[complex]:
    """The shape turned to show a mirror axis and to have upright edges, and else to lie flat."""
    centre = sum(points) / len(points)

    def merit(turned: list[complex]) -> tuple[bool, int, float]:
        mirrored = any(
            all(any(abs(sign * p.conjugate() - q) < 0.05 for q in turned) for p in turned) for sign in (1, -1)
        )
        steps = [turned[edge[0]] - turned[edge[1]] for edge in edges]
        straight = sum(min(abs(step.real), abs(step.imag)) < 0.02 for step in steps)
        return mirrored, straight, -round(bounds(turned)[1].imag, 2)

    turns = [unit(p - q) * quarter for p, q in combinations(points, 2) for quarter in (1, 1j)]
    best = max(([(p - centre) / turn for p in points] for turn in turns), key=merit)
    return list(map(complex, _aligned([p.real for p in best]), _aligned([p.imag for p in best])))


def _aligned(values: Sequence[float]) -> list[float]:
    """Values that nearly agree, made equal: an edge that is almost level looks like a mistake."""
    groups: list[list[float]] = []
    for value in sorted(values):
        if not groups or value - groups[-1][0] > 0.11:
            groups.append([])
        groups[-1].append(value)
    mean = {value: sum(group) / len(group) for group in groups for value in group}
    return [mean[value] for value in values]


def upright(placements: Sequence[Sequence[complex]], links: Sequence[Link]) -> list[complex]:
    """The placement, or mirror image of one, in which the arrows and then the nodes read best."""
    arrows = [(u, v) for u, v, mark in links if mark == "->"]

    def merit(points: Sequence[complex]) -> tuple[int, float, float]:
        steps = [points[v] - points[u] for u, v in arrows]
        reading = sum(v * p for v, p in enumerate(points)) - sum(points) * (len(points) - 1) / 2
        return (
            -sum(step.imag < -0.1 for step in steps),
            round(sum(2 * step.imag + step.real for step in steps), 1),
            round(2 * reading.imag + reading.real, 1),
        )

    mirrors = [(1, 1), (-1, 1), (1, -1), (-1, -1)]
    images = ([complex(x * p.real, y * p.imag) for p in points] for points in placements for x, y in mirrors)
    return max(images, key=merit)
