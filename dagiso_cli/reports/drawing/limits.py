"""How much is drawn. Past these limits nobody could read the result, and it would take minutes."""

from collections.abc import Sequence

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.reports.drawing.links import links_of

MAX_DRAWN_CLASSES = 10_000
MAX_ORDERED_CLASSES = 150
MAX_DRAWN_NODES = 2_000
MAX_DRAWN_EDGES = 5_000
MAX_EDGE_SPAN = 50_000
"""The layers that the edges of a connected graph descend, summed. The work of a layout follows it."""
MAX_SHEET_EDGES = 150_000
MAX_SHEET_NETWORK_EDGES = 25_000
"""In graphs of more than a dozen nodes, where each edge costs several times as much."""
MAX_SHEET_NODES = 120_000
MAX_TIKZ_POINTS = 8_000
"""TeX has no length over 16,383 pt, and TikZ adds two coordinates."""


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"too large to draw: {count:,} {what}, and the limit is {limit:,}; "
            "draw a part, or use --format json"
        )


def check_sheet(graphs: Sequence[Graph]) -> None:
    """Refuse a sheet before any of it is laid out."""
    check_size(len(graphs), MAX_DRAWN_CLASSES, "classes")
    nodes, edges = [len(graph.nodes) for graph in graphs], [len(links_of(graph)) for graph in graphs]
    check_size(max(nodes, default=0), MAX_DRAWN_NODES, "nodes in one graph")
    check_size(max(edges, default=0), MAX_DRAWN_EDGES, "edges in one graph")
    check_size(sum(nodes), MAX_SHEET_NODES, "nodes in all")
    check_size(sum(edges), MAX_SHEET_EDGES, "edges in all")
    in_networks = sum(count for count, n in zip(edges, nodes) if n > 12)
    check_size(in_networks, MAX_SHEET_NETWORK_EDGES, "edges in graphs of more than 12 nodes")
