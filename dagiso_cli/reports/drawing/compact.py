"""Straight-line drawings of small connected graphs, in units of one edge.

The shape depends on the skeleton alone, so that the classes on one skeleton are easy to compare.
"""

import cmath
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations, islice, permutations
from math import copysign, inf, tau

from dagiso_cli import lazy
from dagiso_cli.graphs.bliss import bliss_order
from dagiso_cli.graphs.graph import Arc
from dagiso_cli.reports.drawing.geometry import cross, distance_to_segment, unit
from dagiso_cli.reports.drawing.links import Link, distances, neighbours
from dagiso_cli.reports.drawing.orientation import level, upright

MAX_COMPACT_NODES = 7

# In edge lengths: the least room between two nodes, for an edge, and from a node to a passing edge.
_NODE_ROOM = 0.75
_EDGE_ROOM = 0.95
_PASSING_ROOM = 0.45
_MIRROR_GAIN = 1.0
_CROSSING_COST = 3
"""A crossing is as bad as this much more length of edges."""


def compact_points(n: int, links: Sequence[Link]) -> list[complex]:
    arcs = list({arc for u, v, _ in links for arc in ((u, v), (v, u))})
    order = bliss_order(n, arcs)
    rank = [order.index(v) for v in range(n)]
    edges = tuple(sorted((rank[u], rank[v]) for u, v in arcs if rank[u] < rank[v]))
    return upright([[points[r] for r in rank] for points in _placements(n, edges)], links)


@cache
def _placements(n: int, edges: tuple[Arc, ...]) -> list[list[complex]]:
    """The skeleton's shape under each of its automorphisms."""
    shape = _shape(n, edges)
    joined = {*edges, *((v, u) for u, v in edges)}
    return [
        [shape[v] for v in image]
        for image in permutations(range(n))
        if all((image[u], image[v]) in joined for u, v in edges)
    ]


def _shape(n: int, edges: Sequence[Arc]) -> list[complex]:
    adjacent = neighbours(n, edges)
    rims = [(0, *rest) for rest in permutations(range(1, n)) if rest[0] < rest[-1]]
    rims.sort(key=lambda rim: _chord_crossings(rim, edges))
    # No three corners of a polygon are in line, so these are sure to be sound.
    polygons = [_barycentric(adjacent, rim) for rim in rims[:10]]
    tutte = [_barycentric(adjacent, cycle) for cycle in islice(_cycles(adjacent), 200)]
    # Nodes that are free to pass through edges can untangle a start.
    springs = partial(lazy.igraph.GraphBase(n, edges).layout_kamada_kawai, maxiter=60)
    rough = [[complex(*xy) for xy in springs(seed=[[p.real, p.imag] for p in start])] for start in polygons]
    found: dict[float, list[complex]] = {}
    for family, kept in (polygons, 1), (tutte, 2), (rough, 1):
        # Equal costs are one shape, turned.
        starts = {_cost(points, edges): points for points in family[::-1]}
        for cost in sorted(starts)[:kept]:
            if cost not in found:
                found[cost], relaxed = starts[cost], _relaxed(adjacent, edges, starts[cost])
                found.setdefault(_cost(relaxed, edges), relaxed)
    best = found[min(found)]
    scale = _scale(best, edges)
    return level([point * scale for point in best], edges)


def _chord_crossings(rim: Sequence[int], edges: Sequence[Arc]) -> int:
    chords = sorted(sorted((rim.index(u), rim.index(v))) for u, v in edges)
    return sum(a < c < b < d for (a, b), (c, d) in combinations(chords, 2))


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
    # What hangs from a single node has collapsed onto it, so move that outside.
    for v in sorted(inner, key=lambda v: len(adjacent[v])):
        if sum(abs(point - points[v]) < 0.02 for point in points) > 1:
            points[v] = 1.8 * points[v] + cmath.rect(0.4, 2.4 * v)
    return points


def _relaxed(adjacent: Sequence[Sequence[int]], edges: Sequence[Arc], points: list[complex]) -> list[complex]:
    """Stress majorization, in which distances approach those in the graph, with nodes kept off edges."""
    springs = [[(w, d, 1 / d**2) for w, d in distances(adjacent, v).items() if d] for v in range(len(points))]
    # Only the neighbours of its ends are drawn towards an edge.
    near = [(v, a, b) for a, b in edges for v in sorted({*adjacent[a], *adjacent[b]} - {a, b})]
    moves = [0j] * len(points)
    for _ in range(300):
        # Momentum straightens a limp tail, which plain descent leaves visibly bent.
        moves = [0.7 * move for move in moves]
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
        points = [point + 0.15 * move for point, move in zip(points, moves)]
        if sum(map(abs, moves)) < 2e-3:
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
