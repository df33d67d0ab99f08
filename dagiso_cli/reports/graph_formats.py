"""Graphs in the formats of other tools. What is written here reads back as the same graph."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.models import digraph6
from dagiso_cli.models.dag import Dag
from dagiso_cli.models.latent import LatentDag
from dagiso_cli.readers.limits import MAX_BYTES
from dagiso_cli.reports.text import json_line

_DOT_KEYWORDS = ("node", "edge", "graph", "digraph", "subgraph", "strict")


def graph_text(graph: Dag | LatentDag, file_format: str) -> str:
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
    return writers[file_format](graph if isinstance(graph, LatentDag) else LatentDag(graph))


def _json(graph: LatentDag) -> str:
    marks = {"hidden": graph.hidden, "bidirected": graph.bidirected}
    record = {"nodes": graph.dag.nodes, "edges": graph.dag.edges}
    return json_line(record | {key: value for key, value in marks.items() if value})


def _dot(graph: LatentDag) -> str:
    return _statements(graph, "digraph", " [latent=true, style=dashed]", "{} -> {} [dir=both, style=dashed]")


def _dagitty(graph: LatentDag) -> str:
    return _statements(graph, "dag", " [latent]", "{} <-> {}")


def _statements(graph: LatentDag, keyword: str, latent: str, bidirected: str) -> str:
    ids = {name: _identifier(name) for name in graph.dag.nodes}
    hidden = set(graph.hidden)
    lines = [ids[name] + (latent if name in hidden else "") for name in ids]
    lines += [f"{ids[tail]} -> {ids[head]}" for tail, head in graph.dag.edges]
    lines += [bidirected.format(ids[a], ids[b]) for a, b in graph.bidirected]
    return "\n  ".join([f"{keyword} {{", *lines]) + "\n}"


def _identifier(name: str) -> str:
    if re.fullmatch("[A-Za-z_][A-Za-z_0-9]*|[0-9]+", name) and name.lower() not in _DOT_KEYWORDS:
        return name
    # Neither language has an escape for control characters, but Graphviz draws entities.
    text = re.sub(r"&(?=#?\w+;)", "&amp;", name).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(c if c.isprintable() else f"&#{ord(c)};" for c in text) + '"'


def _digraph6(graph: LatentDag) -> str:
    if graph.hidden or graph.bidirected:
        raise InputError("digraph6 cannot hold hidden nodes or bidirected edges; use json, dot or dagitty")
    if len(graph.dag.nodes) ** 2 // 6 > MAX_BYTES - 20:
        raise InputError(f"digraph6 of {len(graph.dag.nodes):,} nodes would be too large to read; use json")
    return digraph6.encode(graph.dag)
