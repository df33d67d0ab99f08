"""The third step of a layered drawing: a point for each vertex."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from dagiso_cli.reports.drawing.geometry import Box
from dagiso_cli.reports.drawing.layers import Layering
from dagiso_cli.reports.drawing.ordering import Rows

CLEARANCE = 4
"""The least distance from an edge to a node that it passes."""
_NODE_GAP = 16
_PITCH = 50
_WAYPOINT_GAP = 12
_BOW_GAP = 50
"""Between an arrow and a bidirected edge on the same two nodes."""
_LAYER_GAP = 20
_FLATTEST = 5
"""The most that an edge runs sideways for each step down; flatter ones merge into their neighbours."""


class Placement(NamedTuple):
    points: list[complex]
    reach: list[float]
    """For each layer, how far above and below its line an edge is sure to miss its nodes."""


def placement(graph: Layering, rows: Rows, boxes: Sequence[Box]) -> Placement:
    """Points such that edges miss all nodes if they pass each waypoint vertically, over the layer's reach."""
    n = len(boxes)
    xs = _abscissas(graph, rows, boxes)
    nodes = [[v for v in row if v < n] for row in rows]
    reach = [CLEARANCE + 1 + max((boxes[v].half_height for v in row), default=0) for row in nodes]
    gaps = [upper + _LAYER_GAP + lower for upper, lower in pairwise(reach)]

    def descend(v: int, w: int, slope: float) -> None:
        gap = min(graph.layer[v], graph.layer[w])
        upright = sum(reach[graph.layer[u]] for u in (v, w) if u >= n)
        gaps[gap] = max(gaps[gap], upright + slope * abs(xs[w] - xs[v]))

    for v, below in enumerate(graph.below):
        for w in below:
            descend(v, w, 1 / _FLATTEST)
    for row, height in zip(nodes, reach):
        # An edge that clears the next node, taken to be as tall as its row, clears those beyond it too.
        for v, beside in (*pairwise(row), *pairwise(row[::-1])):
            offset = xs[beside] - xs[v]
            for w in graph.above[v] + graph.below[v]:
                if (xs[w] - xs[v]) * offset > 0:
                    descend(v, w, height / (abs(offset) - boxes[beside].half_width - CLEARANCE))
    ys = list(accumulate(gaps, initial=0.0))
    return Placement([complex(x, ys[layer]) for x, layer in zip(xs, graph.layer)], reach)


def _abscissas(graph: Layering, rows: Rows, boxes: Sequence[Box]) -> list[float]:
    """Minimize the squared sideways run of the edges, one row at a time."""
    n = len(boxes)
    adjacent = [above + below for above, below in zip(graph.above, graph.below)]
    xs = [0.0] * len(adjacent)

    ends = {v: {path[0], path[-1]} for path in graph.paths for v in path[1:-1]}

    def room(u: int, v: int) -> float:
        if u >= n and v >= n:
            return _BOW_GAP if ends[u] == ends[v] else _WAYPOINT_GAP
        return max(_NODE_GAP + sum(boxes[w].half_width for w in (u, v) if w < n), _PITCH * (u < n and v < n))

    offsets = [list(accumulate((room(u, v) for u, v in pairwise(row)), initial=0.0)) for row in rows]
    for row, offset in zip(rows, offsets):
        for v, x in zip(row, offset):
            xs[v] = x - offset[-1] / 2
    sweep = list(zip(rows, offsets))
    for _ in range(min(60, 4 + 100_000 // len(xs))):
        before = xs[:]
        for row, offset in sweep:
            # Less its offset, a row must merely increase: isotonic regression, by pooling violators.
            pools: list[tuple[float, int, int]] = []
            for v, shift in zip(row, offset):
                weight, size = len(adjacent[v]) or 1, 1
                total = sum([xs[w] for w in adjacent[v]]) - weight * shift
                while pools and pools[-1][0] * weight > total * pools[-1][1]:
                    last = pools.pop()
                    total, weight, size = total + last[0], weight + last[1], size + last[2]
                pools.append((total, weight, size))
            means = [total / weight for total, weight, size in pools for _ in range(size)]
            for v, shift, mean in zip(row, offset, means):
                xs[v] = mean + shift
        sweep.reverse()
        if max(abs(x - old) for x, old in zip(xs, before)) < 0.05:
            break
    return xs
