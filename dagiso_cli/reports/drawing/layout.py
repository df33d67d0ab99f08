"""From a graph to a picture: each component gets the method that suits it, and they are packed in rows."""

from collections.abc import Callable, Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from dagiso_cli.reports.drawing.compact import MAX_COMPACT_NODES, compact_points
from dagiso_cli.reports.drawing.coordinates import placement
from dagiso_cli.reports.drawing.diagram import Drawable, Kind, Link, connected_parts, diagram
from dagiso_cli.reports.drawing.geometry import Bend, Box, bounds
from dagiso_cli.reports.drawing.labels import label_lines, outlines
from dagiso_cli.reports.drawing.layers import layering, ranks
from dagiso_cli.reports.drawing.limits import MAX_DRAWN_EDGES, MAX_DRAWN_NODES, check_size
from dagiso_cli.reports.drawing.ordering import ordered_rows
from dagiso_cli.reports.drawing.packing import shelved
from dagiso_cli.reports.drawing.routing import Router
from dagiso_cli.reports.drawing.trees import MAX_RADIAL_NODES, radial_points, rooted_rows
from dagiso_cli.reports.text import printable

_EDGE_LENGTH = 50
_COMPONENT_GAP = 18


class Node(NamedTuple):
    lines: list[str]
    centre: complex
    box: Box
    hidden: bool


class Stroke(NamedTuple):
    link: Link
    bends: tuple[Bend, ...]


class Picture(NamedTuple):
    """Nodes in the graph's order and a stroke for each edge, all between 0 and `size`."""

    nodes: list[Node]
    strokes: list[Stroke]
    size: complex


class _Part(NamedTuple):
    points: Sequence[complex]
    routes: Sequence[tuple[Bend, ...]]


def layout(graph: Drawable, shown: Callable[[str], str] = str) -> Picture:
    """The picture of `graph`. `shown` gives the text that the reader will see for a line of a name."""
    names, links, hidden = diagram(graph)
    check_size(len(names), MAX_DRAWN_NODES, "nodes")
    check_size(len(links), MAX_DRAWN_EDGES, "edges")
    labels = [label_lines(printable(name)) for name in names]
    boxes = outlines([[shown(line) for line in lines] for lines in labels])
    pieces = connected_parts(len(names), links)
    parts = [_connected([boxes[v] for v in members], inner) for members, inner in pieces]
    frames = [bounds(_extremes(part, [boxes[v] for v in piece[0]])) for part, piece in zip(parts, pieces)]
    sizes = [size for _, size in frames]
    area = sum((size.real + _COMPONENT_GAP) * (size.imag + _COMPONENT_GAP) for size in sizes)
    corners, size = shelved(sizes, max(4 * _EDGE_LENGTH, sqrt(2 * area)), _COMPONENT_GAP)
    nodes = {}
    strokes = []
    for (members, inner), part, (origin, _), corner in zip(pieces, parts, frames, corners):
        shift = corner - origin
        for v, point in zip(members, part.points):
            nodes[v] = Node(labels[v], point + shift, boxes[v], names[v] in hidden)
        for (u, v, kind), bends in zip(inner, part.routes):
            strokes.append(Stroke(Link(members[u], members[v], kind), tuple(b.moved(shift) for b in bends)))
    return Picture([nodes[v] for v in range(len(names))], strokes, size)


def _connected(boxes: Sequence[Box], links: Sequence[Link]) -> _Part:
    n = len(boxes)
    is_tree = len(links) == n - 1
    if all(box.is_circle for box in boxes) and all(link.kind != Kind.BIDIRECTED for link in links):
        method, most = (radial_points, MAX_RADIAL_NODES) if is_tree else (compact_points, MAX_COMPACT_NODES)
        if n <= most:
            return _Part([point * _EDGE_LENGTH for point in method(n, links)], [()] * len(links))
    graph = layering(n, links, ranks(n, links))
    rows, crossings = ordered_rows(graph)
    if is_tree and (crossings or len(graph.layer) > n):
        # Some trees have no layered drawing in which all arrows point down and no edges cross.
        rows = rooted_rows(n, links)
        depth = {v: d for d, row in enumerate(rows) for v in row}
        graph = layering(n, links, [depth[v] for v in range(n)])
    placed = placement(graph, rows, boxes)
    return _Part(placed.points[:n], Router(graph, rows, placed, boxes).routes())


def _extremes(part: _Part, boxes: Sequence[Box]) -> Iterator[complex]:
    for point, box in zip(part.points, boxes):
        yield point - complex(box.half_width, box.half_height)
        yield point + complex(box.half_width, box.half_height)
    for bends in part.routes:
        for bend in bends:
            yield from bend.polyline()
