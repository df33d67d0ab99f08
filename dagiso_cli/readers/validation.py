"""The one place where what a parser found is checked and becomes a Graph."""

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.readers.limits import MAX_EDGES, MAX_NODES, check_limit
from dagiso_cli.readers.marked import MarkedGraph


def to_graph(marked: MarkedGraph, source: str, ordered: bool) -> Graph:
    check_limit(len(marked.nodes or ()), MAX_NODES, "nodes")
    check_limit(len(marked.directed), MAX_EDGES, "edges")
    if marked.pdag:
        _merge_opposite_arrows(marked)
    graph = Graph(
        marked.directed,
        marked.nodes,
        bidirected=marked.bidirected,
        undirected=marked.undirected,
        hidden=marked.hidden,
        ordered=ordered and marked.nodes is not None,
        source=source,
    )
    check_limit(len(graph.nodes), MAX_NODES, "nodes")
    try:
        "".join(graph.nodes).encode()
    except UnicodeEncodeError:
        raise InputError("a node's name is not valid Unicode; write the graph in UTF-8") from None
    return graph


def _merge_opposite_arrows(graph: MarkedGraph) -> None:
    arrows = set(graph.directed)
    opposed = {(a, b) for a, b in arrows if a != b and (b, a) in arrows}
    if opposed:
        graph.undirected.update((edge, 0) for edge in graph.directed if edge in opposed)
        graph.directed = [edge for edge in graph.directed if edge not in opposed]
        graph.notes.append("opposite arrows read as undirected edges")
