"""Layered drawings, with arrows pointing down unless they form a cycle or a tree would cross itself."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from dagiso_cli import lazy
from dagiso_cli.graphs.graph import Arc
from dagiso_cli.reports.drawing.dot import GAP, ranks, routed
from dagiso_cli.reports.drawing.geometry import STUB, Box, Shape
from dagiso_cli.reports.drawing.limits import MAX_EDGE_SPAN, check_size
from dagiso_cli.reports.drawing.links import Link, centres, distances, neighbours
from dagiso_cli.reports.drawing.trees import hanging_depths

_MOST_ROUTED = 8_000
"""Layers descended by edges, summed. Beyond this dot's curves take from seconds to minutes."""


def layered(boxes: Sequence[Box], links: Sequence[Link]) -> Shape:
    n, arcs, adjacent = len(boxes), [link[:2] for link in links], neighbours(len(boxes), links)
    # Lines run away from the centre. A CPDAG is a chain graph, so that makes no cycle.
    turn = {v: (d, -len(adjacent[v]), v) for v, d in distances(adjacent, centres(adjacent)[0]).items()}
    rank = ranks(
        n, [Link(v, u, m) if m == "--" and turn[v] < turn[u] else Link(u, v, m) for u, v, m in links]
    )
    span = sum(abs(rank[u] - rank[v]) for u, v in arcs)
    check_size(span, MAX_EDGE_SPAN, "layers descended by edges")
    if span > _MOST_ROUTED:
        return _polygonal(boxes, links, rank)
    if len(arcs) >= n:
        return untangled(boxes, links, rank)[0]
    # No edge of a tree passes between two nodes, so they can stand closer.
    narrow = [box._replace(half_width=box.half_width - STUB + GAP / 2) for box in boxes]
    shape, is_plane = untangled(narrow, links, rank)
    points = (shape if is_plane else routed(narrow, links, hanging_depths(n, links))).points
    return Shape(_stretched(points, boxes, arcs), [()] * len(arcs))


def untangled(boxes: Sequence[Box], links: Sequence[Link], rank: Sequence[int]) -> tuple[Shape, bool]:
    """The best of several starts, and whether straight edges would neither cross nor pass a layer."""
    best = routed(boxes, links, rank)
    fewest, detours = _faults(best, links)
    # Work is counted, not timed, so that the result is repeatable.
    for seed in range(1, min(len(links) // 4, 600 // (1 + len(links) + 6 * detours))):
        if fewest and (faults := _faults(other := routed(boxes, links, rank, seed), links))[0] < fewest:
            best, (fewest, detours) = other, faults
    return best, not (fewest or detours)


def _polygonal(boxes: Sequence[Box], links: Sequence[Link], rank: Sequence[int]) -> Shape:
    """In igraph's order. Edges cross each layer upright and slant only between layers, where no node is."""
    graph = lazy.igraph.Graph(len(boxes), [link[:2] for link in links])
    # igraph aborts the process if a signal handler raises here, and handlers run only in the main thread.
    with lazy.futures.ThreadPoolExecutor(1) as thread:
        found = thread.submit(graph.layout_sugiyama, rank, maxiter=10).result()
    rows = defaultdict(list)
    for v, (x, y) in enumerate(found):
        rows[y].append((x, v, 2 * (boxes[v].half_width + STUB) + GAP))
    for k, route in enumerate(found.edge_routing, len(boxes)):
        for x, y in route:
            rows[y].append((x, k, GAP))
    reach = 1j * (max(box.half_height for box in boxes) + STUB)
    pitch = 3 * reach + 1j * max(map(len, rows.values()))
    stops = defaultdict(list)
    for y, row in sorted(rows.items()):
        left = y * pitch - sum(width for *_, width in row) / 2
        for _, k, width in sorted(row):
            stops[k].append(left + width / 2)
            left += width
    points, curves = [stops[v][0] for v in range(len(boxes))], []
    for k, (u, v, mark) in enumerate(links, len(boxes)):
        a, b = sorted((points[u], points[v]), key=lambda point: point.imag)
        # Each kind and direction of edge has its own place on a node.
        port = {"->": 3 if u < v else -3, "--": 9, "<->": -9}[mark]
        corners = [
            a + port + reach,
            *(p + side for p in stops[k] for side in (-reach, reach)),
            b + port - reach,
        ]
        if a.imag == b.imag:
            corners[:1] = a + port - reach, (a + b - pitch) / 2
        curves.append(tuple(p for p in corners[:: 1 if a == points[u] else -1] for _ in range(3))[1:-1])
    return Shape(points, curves)


def _faults(shape: Shape, links: Sequence[Link]) -> tuple[int, int]:
    """The crossings between layers, and how often an edge passes a layer or arches over one."""
    levels = sorted({point.imag for point in shape.points})
    steps: list[tuple[tuple[float, int], ...]] = []
    detours = 0
    for (u, v, _), curve in zip(links, shape.curves):
        if shape.points[u].imag == shape.points[v].imag:
            detours += bool(curve)
            continue
        line = sorted([shape.points[u], *curve, shape.points[v]], key=lambda point: point.imag)
        stops = [
            (y, round(a.real + (b - a).real * (y - a.imag) / (b - a).imag))
            for a, b in pairwise(line)
            for y in levels[bisect_left(levels, a.imag) : bisect_left(levels, b.imag)]
        ]
        steps += pairwise([*stops, (line[-1].imag, round(line[-1].real))])
        detours += len(stops) - 1
    ends: list[tuple[float, int]] = []
    crossings = 0
    for _start, end in sorted(steps):
        at = bisect_right(ends, end)
        crossings += len(ends) - at
        ends.insert(at, end)
    return crossings, detours


def _stretched(points: Sequence[complex], boxes: Sequence[Box], arcs: Sequence[Arc]) -> list[complex]:
    """Layers so far apart that straight edges miss the nodes. Curves could cross, though in order."""
    levels = sorted({point.imag for point in points})
    drops = {upper: lower - upper for upper, lower in pairwise(levels)}
    height = max(box.half_height for box in boxes) + 4
    for u, v in arcs:
        if (run := points[u] - points[v]).imag:
            room = min(boxes[u].half_width, boxes[v].half_width) + 2 * GAP - 4
            upper = min(points[u].imag, points[v].imag)
            drops[upper] = max(drops[upper], height * abs(run.real) / room)
    lowered = dict(zip(levels, accumulate(drops.values(), initial=0.0)))
    return [complex(point.real, lowered[point.imag]) for point in points]
