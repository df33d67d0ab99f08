"""GML, as networkx, igraph, yEd and DoWhy's users write it."""

import re
from collections.abc import Iterator

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.attributes import Attributes, Node, edge_mark, mark_listed, named_graph
from dagiso_cli.readers.graphs.entities import decode_entities, html_text
from dagiso_cli.readers.limits import MAX_DEPTH, MAX_ITEMS, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt, second_graph

_GAP = r"(?>\s++|#.*+)*+"
_PAIR = re.compile(rf'{_GAP}(?:([^\W\d][^\s\[\]"]*+){_GAP}(\[|"[^"]*+"|[^\s\[\]"]++)|(\]|\S++|\Z))')
_MARKS = {"1": "->", "true": "->", "0": "--", "false": "--", "": ""}
_LIST_START = "_networkx_list_start"
_SINGLE = ("id", "source", "target", "directed")


def parse(text: str) -> MarkedGraph:
    nodes: list[Node] = []
    edges: list[tuple[str, str, Attributes, int]] = []
    settings = None
    for path, values, line in _records(text):
        if path == "graph":
            if settings is not None:
                raise second_graph(line)
            settings = values
        elif path == "graph.edge" or ("source" in values and "target" in values):
            if "source" not in values or "target" not in values:
                raise LineError(line, "an edge needs a source and a target")
            edges.append((values.pop("source"), values.pop("target"), values, line))
        # yEd's groups are frames around nodes.
        elif path == "graph.node" and values.get("isgroup", "0") == "0":
            if "id" not in values:
                raise LineError(line, "a node has no id")
            if values.get("label", "")[:6].lower() == "<html>":
                values["label"] = html_text(values["label"])
            nodes.append((values.pop("id"), values, line))
    if settings is None:
        raise InputError("no graph [ ... ] in this GML")
    if (mark := _MARKS.get(settings.get("directed", "").lower())) is None:
        raise InputError("`directed` is 1 or 0")
    # The format's default is undirected, but people who type GML mean arrows.
    for source, target, data, line in () if mark else edges:
        if not edge_mark(source, "", target, data, line):
            remedy = "add `directed 1` to the graph for arrows, or `directed 0` for undirected edges"
            raise LineError(line, f"the edges may be directed or undirected; {remedy}")
    links = [(source, mark, target, data, line) for source, target, data, line in edges]
    # networkx keeps a node's identity in `label`, and igraph in `name`.
    keys = ("name", "label") if "igraph" in values.get("creator", "") else ("label", "name")
    graph = named_graph(nodes, links, keys, ids_are_names=False)
    mark_listed(graph, settings)
    return graph


def _records(text: str) -> Iterator[tuple[str, Attributes, int]]:
    """Each record as it closes, with its path and line. One inside a node or an edge is merged into that."""
    stack: list[tuple[str, Attributes, int]] = []
    path, line, counted = "", 1, 0
    values: Attributes = {}
    for count, match in enumerate(_PAIR.finditer(text)):
        key, value, other = match.groups()
        if key and value != "[":
            if (key := key.lower()) in values and key in _SINGLE:
                raise LineError(text.count("\n", 0, match.end()) + 1, f"{key} is given twice; keep one")
            value = decode_entities(value[1:-1]) if value[0] == '"' else value
            # networkx writes a list by repeating its key.
            goes_on = path == "graph" and values.get(key, _LIST_START) != _LIST_START
            values[key] = f"{values[key]}, {value}" if goes_on else value
            continue
        line, counted = line + text.count("\n", counted, match.end()), match.end()
        if key:
            check_limit(len(stack) + 1, MAX_DEPTH, "levels of nesting")
            check_limit(2 * count, MAX_ITEMS, "tokens")
            stack.append((path, values, line))
            path, values = f"{path}.{key.lower()}".lstrip("."), {}
        elif other == "]" and stack:
            closed, inner = path, values
            path, values, opened = stack.pop()
            if len(stack) < 2:
                yield closed, inner, opened
            else:
                values |= {k: inner[k] for k in inner.keys() - {*_SINGLE, "label", "name"} if k not in values}
        elif other or stack:
            found = f"not {excerpt(other)}" if other else "but the text ends"
            raise LineError(line, f"expected a key and its value, or ], {found}")
    yield "", values, 0
