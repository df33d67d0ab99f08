"""The first step of a layered drawing (Sugiyama's method): each node's layer, and each edge's waypoints."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dagiso_cli.graphs.graph import Adjacency, Arc, Dag
from dagiso_cli.reports.drawing.diagram import Kind, Link, centres, distances, neighbours
from dagiso_cli.reports.drawing.limits import MAX_EDGE_SPAN, check_size


class Layering(NamedTuple):
    """Vertices are the graph's nodes, then waypoints. Only vertices in consecutive layers are joined."""

    layer: list[int]
    above: list[list[int]]
    below: list[list[int]]
    paths: list[list[int]]
    """The vertices of each link, from tail to head."""


def ranks(n: int, links: Sequence[Link]) -> list[int]:
    """Layers in which arrows point down and edges are short."""
    arrows = {(u, v) for u, v, kind in links if kind == Kind.DIRECTED}
    arcs = [*arrows, *_outward(n, [(u, v) for u, v, kind in links if kind == Kind.UNDIRECTED])]
    bidirected = [(u, v) for u, v, kind in links if kind == Kind.BIDIRECTED]
    for extra, (u, v) in enumerate(bidirected, n):
        # A common parent holds the ends together. Beside an arrow, a node between makes room for two edges.
        arcs += [
            (u, extra) if (u, v) in arrows else (extra, u),
            (v, extra) if (v, u) in arrows else (extra, v),
        ]
    dag = Dag.from_arcs(n + len(bidirected), arcs)
    rank = [0] * len(dag.nodes)
    for v in dag.order:
        rank[v] = max((rank[p] + 1 for p in dag.parents[v]), default=0)
    for _ in range(8):
        lowered = _shorten(rank, dag.order[::-1], dag.children, dag.parents, 1)
        if not _shorten(rank, dag.order, dag.parents, dag.children, -1) and not lowered:
            break
    return rank[:n]


def _outward(n: int, edges: Sequence[Arc]) -> list[Arc]:
    """Undirected edges pointed away from a centre. A CPDAG is a chain graph, so this makes no cycle."""
    adjacent = neighbours(n, edges)
    turn: dict[int, tuple[int, int, int]] = {}
    for start, _ in edges:
        if start not in turn:
            centre = max(centres(adjacent, start), key=lambda v: len(adjacent[v]))
            turn.update((v, (d, -len(adjacent[v]), v)) for v, d in distances(adjacent, centre).items())
    return [(u, v) if turn[u] < turn[v] else (v, u) for u, v in edges]


def _shorten(rank: list[int], order: Sequence[int], ahead: Adjacency, behind: Adjacency, step: int) -> bool:
    """Move each node by `step`s, with all that it pushes, if the edges get shorter in sum."""
    moved = False
    for start in order:
        # Pushing a node also frees those that hang on it, so take along any that gain by following.
        block = [start]
        inside = {start}
        for v in block:
            if len(block) > 60:
                break
            pushed = [w for w in ahead[v] if rank[w] == rank[v] + step]
            drawn = [w for w in behind[v] if rank[w] == rank[v] - step and len(ahead[w]) == 1]
            block += [w for w in pushed + drawn if w not in inside]
            inside.update(pushed, drawn)
        else:
            if sum(len(ahead[v]) - len(behind[v]) for v in block) > 0:
                slack = min(abs(rank[w] - rank[v]) for v in block for w in ahead[v] if w not in inside) - 1
                for v in block:
                    rank[v] += step * slack
                moved = True
    return moved


def layering(n: int, links: Sequence[Link], rank: Sequence[int]) -> Layering:
    """Put a waypoint wherever a link passes a layer. A link within a layer arches through the one above."""
    check_size(sum(abs(rank[u] - rank[v]) for u, v, _ in links), MAX_EDGE_SPAN, "layers descended by edges")
    layer = list(rank)
    paths = []
    for u, v, _ in links:
        step = 1 if rank[u] < rank[v] else -1
        passed = [rank[u] - 1] if rank[u] == rank[v] else range(rank[u] + step, rank[v], step)
        paths.append([u, *range(len(layer), len(layer) + len(passed)), v])
        layer += passed
    top = min(layer)
    layer = [r - top for r in layer]
    adjacent = neighbours(len(layer), (pair for path in paths for pair in pairwise(path)))
    above = [[w for w in near if layer[w] < layer[v]] for v, near in enumerate(adjacent)]
    below = [[w for w in near if layer[w] > layer[v]] for v, near in enumerate(adjacent)]
    return Layering(layer, above, below, paths)
