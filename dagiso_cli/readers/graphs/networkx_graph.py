"""networkx graphs, whose attributes mean what they do in a file."""

from typing import Any

from dagiso_cli import lazy
from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.attributes import flattened, mark_listed, named_graph
from dagiso_cli.readers.marked import MarkedGraph


def convert(graph: Any) -> MarkedGraph:
    if not isinstance(graph, lazy.networkx.DiGraph):
        kind = f"{type(graph).__module__.partition('.')[0]}.{type(graph).__name__}".removeprefix("builtins.")
        raise InputError(f"expected a literal, a path, a Graph or a networkx DiGraph, not {kind}")
    # Graphviz's `node [...]` and `edge [...]`, and GraphML's defaults, stay on the graph.
    defaults = (graph.graph.get(kind) or graph.graph.get(f"{kind}_default") for kind in ("node", "edge"))
    node, edge = (found if isinstance(found, dict) else {} for found in defaults)
    nodes = [(str(v), flattened(node | data), 0) for v, data in graph.nodes(data=True)]
    # A multigraph may tell its parallel edges apart by keys such as "bidirected".
    edges = graph.edges(keys=True, data=True) if graph.is_multigraph() else graph.edges(data=True)
    links = [
        (str(u), "->", str(v), flattened(dict(zip(["key"], key)) | edge | data), 0)
        for u, v, *key, data in edges
    ]
    marked = named_graph(nodes, links)
    # pgmpy's graphs keep a set of their own.
    mark_listed(marked, {"latent nodes": getattr(graph, "latents", ()), **graph.graph})
    return marked
