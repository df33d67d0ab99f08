"""Graphs in the formats of other tools. What is written here reads back as the same graph."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.graphs import digraph6
from dagiso_cli.graphs.graph import Dag, Edge, Graph
from dagiso_cli.readers.limits import MAX_BYTES
from dagiso_cli.reports.text import json_line

_BARE = re.compile("[A-Za-z_][A-Za-z_0-9]*|[0-9]+")
_DOT_KEYWORDS = ("node", "edge", "graph", "digraph", "subgraph", "strict")


def graph_text(graph: Graph, file_format: str) -> str:
    """The graph as `json`, `dot`, `dagitty` or `d6`, without a final line end.

    >>> print(graph_text(Dag([("a", "blood pressure")]), "dagitty"))
    dag {
      a
      "blood pressure"
      a -> "blood pressure"
    }
    """
    writers = {"json": _json, "dot": _dot, "dagitty": _dagitty, "d6": _digraph6}
    if file_format not in writers:
        raise InputError(f"cannot write a graph as {file_format!r}; choose one of {', '.join(writers)}")
    return writers[file_format](_parts(graph))


class _Parts(NamedTuple):
    """The keys of the native JSON."""

    nodes: Sequence[str]
    edges: Sequence[Edge]
    undirected: Sequence[Edge] = ()
    bidirected: Sequence[Edge] = ()
    hidden: Sequence[str] = ()


def _parts(graph: Graph) -> _Parts:
    return _Parts(graph.nodes, graph.edges, graph.undirected, graph.bidirected, graph.hidden)


def _json(graph: _Parts) -> str:
    return json_line({key: value for key, value in graph._asdict().items() if value or key == "edges"})


def _dot(graph: _Parts) -> str:
    marks = " [latent=true, style=dashed]", "{} -> {} [dir=none]", "{} -> {} [dir=both, style=dashed]"
    return _statements(graph, "digraph", _dot_name, *marks)


def _dagitty(graph: _Parts) -> str:
    keyword = "pdag" if graph.undirected else "dag"
    return _statements(graph, keyword, _dagitty_name, " [latent]", "{} -- {}", "{} <-> {}")


def _statements(
    graph: _Parts, keyword: str, spell: Callable[[str], str], latent: str, undirected: str, bidirected: str
) -> str:
    ids = {name: spell(name) for name in graph.nodes}
    hidden = set(graph.hidden)
    lines = [ids[name] + (latent if name in hidden else "") for name in ids]
    for form, edges in (
        ("{} -> {}", graph.edges),
        (undirected, graph.undirected),
        (bidirected, graph.bidirected),
    ):
        lines += [form.format(ids[a], ids[b]) for a, b in edges]
    return "\n  ".join([f"{keyword} {{", *lines]) + "\n}"


def _dot_name(name: str) -> str:
    if _BARE.fullmatch(name) and name.lower() not in _DOT_KEYWORDS:
        return name
    return _quoted(re.sub(r"&(?=#?\w+;)", "&amp;", name).replace("\\", "\\\\"))


def _dagitty_name(name: str) -> str:
    # dagitty has no way to spell a final backslash, nor a node called graph or node.
    text = re.sub(r"&(?=#\d+;)|\\\Z|^(?=(?:graph|node)\Z).", lambda c: f"&#{ord(c[0])};", name)
    return text if _BARE.fullmatch(text) else _quoted(text)


def _quoted(text: str) -> str:
    # Neither language has an escape for control characters, but Graphviz draws entities.
    return '"' + "".join(c if c.isprintable() else f"&#{ord(c)};" for c in text).replace('"', '\\"') + '"'


def _digraph6(graph: _Parts) -> str:
    if graph.hidden or graph.bidirected or graph.undirected:
        raise InputError("digraph6 holds only arrows between observed nodes; use dot or dagitty")
    if len(graph.nodes) ** 2 // 6 > MAX_BYTES - 20:
        raise InputError(f"digraph6 of {len(graph.nodes):,} nodes would be too large to read; use json")
    return digraph6.encode(Dag(graph.edges, graph.nodes))
