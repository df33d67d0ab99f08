"""Straight-line drawings of small connected graphs, in units of one edge.

The shape depends on the skeleton alone, so that the classes on one skeleton differ only in their arrows.
"""

import cmath
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from math import copysign, inf, tau
from random import Random

from dagiso_cli.models.dag import Arc
from dagiso_cli.reports.drawing.diagram import Link, distances, neighbours
from dagiso_cli.reports.drawing.geometry import cross, distance_to_segment, unit
from dagiso_cli.reports.drawing.orientation import level, upright

MAX_COMPACT_NODES = 7

# In edge lengths: the least room between two nodes, for an edge, and from a node to a passing edge.
_NODE_ROOM = 0.75
_EDGE_ROOM = 0.95
_PASSING_ROOM = 0.45
_MIRROR_GAIN = 1.0
_CROSSING_COST = 2.5
"""A crossing is as bad as this much more length of edges."""


def compact_points(n: int, links: Sequence[Link]) -> list[complex]:
    import igraph

    skeleton = igraph.Graph(n, [link[:2] for link in links])
    canonical = skeleton.permute_vertices(skeleton.canonical_permutation())
    shape = _shape(n, tuple(sorted(canonical.get_edgelist())))
    placements = ([shape[v] for v in image] for image in canonical.get_isomorphisms_vf2(skeleton))
    return upright(list(placements), links)


@cache
def _shape(n: int, edges: tuple[Arc, ...]) -> list[complex]:
    adjacent = neighbours(n, edges)
    rng = Random(0)
    polygons = [_barycentric(adjacent, sorted(range(n), key=lambda _: rng.random())) for _ in range(16)]
    # No three corners of a polygon are in line, so one candidate at least is sound.
    candidates = [*(_barycentric(adjacent, cycle) for cycle in islice(_cycles(adjacent), 200)), *polygons]
    rough = [_relaxed(adjacent, edges, polygon, 25) for polygon in polygons]
    rough = sorted(rough + candidates, key=lambda points: _cost(points, edges))[:3]
    candidates += [_relaxed(adjacent, edges, points, 300) for points in rough]
    best = min(candidates, key=lambda points: _cost(points, edges))
    scale = _scale(best, edges)
    return level([point * scale for point in best], edges)


def _cycles(adjacent: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    paths = [[v] for v in range(len(adjacent))]
    for path in paths:
        for v in adjacent[path[-1]]:
            if v == path[0] and len(path) > 2 and path[1] < path[-1]:
                yield path
            elif v > path[0] and v not in path:
                paths.append([*path, v])


def _barycentric(adjacent: Sequence[Sequence[int]], rim: Sequence[int]) -> list[complex]:
    """Tutte's drawing: `rim` is a regular polygon, and each other node the mean of its neighbours."""
    points = [0j] * len(adjacent)
    for i, v in enumerate(rim):
        points[v] = cmath.rect(1, tau * i / len(rim))
    inner = [v for v in range(len(adjacent)) if v not in rim]
    for v in inner * 12:
        points[v] = sum(points[w] for w in adjacent[v]) / len(adjacent[v])
    return points


def _relaxed(
    adjacent: Sequence[Sequence[int]], edges: Sequence[Arc], start: Sequence[complex], rounds: int
) -> list[complex]:
    """Stress majorization, in which distances approach those in the graph, with nodes kept off edges."""
    points = list(start)
    springs = [[(w, d, 1 / d**2) for w, d in distances(adjacent, v).items() if d] for v in range(len(points))]
    # Only the neighbours of its ends are drawn towards an edge.
    near = [(v, a, b) for a, b in edges for v in sorted({*adjacent[a], *adjacent[b]} - {a, b})]
    for _ in range(rounds):
        moves = [0j] * len(points)
        for v, pulls in enumerate(springs):
            for w, length, weight in pulls:
                away = points[v] - points[w]
                moves[v] += weight * (length * away / (abs(away) or 1) - away)
        for v, a, b in near:
            side = points[b] - points[a]
            seen = (points[v] - points[a]) / side
            lack = 0.6 - abs(seen.imag) * abs(side)
            if lack > 0 and 0 < seen.real < 1:
                push = 1j * unit(side) * copysign(2 * lack, seen.imag)
                moves[v] += push
                moves[a] -= push * (1 - seen.real)
                moves[b] -= push * seen.real
        points = [point + 0.2 * move for point, move in zip(points, moves)]
        if sum(map(abs, moves)) < 1e-3:
            break
    return points


def _scale(points: Sequence[complex], edges: Sequence[Arc]) -> float:
    """The least magnification that gives every node and edge its room."""
    room = min(abs(p - q) for p, q in combinations(points, 2)) / _NODE_ROOM
    for u, v in edges:
        if room < 1e-3:
            break
        a, b = points[u], points[v]
        passing = min(distance_to_segment(p, a, b) for w, p in enumerate(points) if w != u and w != v)
        room = min(room, abs(a - b) / _EDGE_ROOM, passing / _PASSING_ROOM)
    return 1 / room if room >= 1e-3 else inf


def _has_mirror(points: Sequence[complex], edges: Sequence[Arc]) -> bool:
    """Whether a reflection maps the drawing to itself."""
    centre = sum(points) / len(points)
    marks = [p - centre for p in (*points, *((points[u] + points[v]) / 2 for u, v in edges))]
    far = max(marks, key=abs)
    turns = (mark / far.conjugate() for mark in marks if abs(far) - abs(mark) < 0.03)
    return any(all(any(abs(turn * p.conjugate() - q) < 0.04 for q in marks) for p in marks) for turn in turns)


def _cost(points: Sequence[complex], edges: Sequence[Arc]) -> float:
    scale = _scale(points, edges)
    if scale == inf:
        return inf
    length = scale * sum(abs(points[u] - points[v]) for u, v in edges)
    crossings = sum(
        cross(points[a], points[b], points[c], points[d])
        for (a, b), (c, d) in combinations(edges, 2)
        if a != c and a != d and b != c and b != d
    )
    # Rounded, so that the last bit of a sine does not choose between equals.
    return round(length + _CROSSING_COST * crossings - _MIRROR_GAIN * _has_mirror(points, edges), 2)
