"""GML, as networkx, igraph, yEd and DoWhy's users write it."""

import re
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.attributes import Link, Node, attribute_mark, drawn_mark, is_true, named_graph
from dagiso_cli.readers.graphs.entities import decode_entities, html_text
from dagiso_cli.readers.graphs.tokens import Tokens
from dagiso_cli.readers.limits import MAX_DEPTH, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph

_TOKEN = re.compile(r'(?>\s++|#.*+)*+(?:(?P<word>[^\s\[\]"]++)|(?P<string>"[^"]*+")|(?P<other>.|\Z))')
_ARROWS = {"last": "->", "first": "<-", "both": "<->", "none": "--"}


class _Record(NamedTuple):
    values: dict[str, str]
    children: list[tuple[str, "_Record"]]
    line: int

    def all(self, key: str) -> list["_Record"]:
        return [child for name, child in self.children if name == key]


def parse(text: str) -> MarkedGraph:
    top = _record(Tokens(_TOKEN, text), 0)
    graphs = top.all("graph")
    if not graphs:
        raise InputError("no graph [ ... ] in this GML")
    if len(graphs) > 1:
        raise LineError(graphs[1].line, "a second graph starts here; give each its own file")
    values = graphs[0].values
    mark = "->" if is_true(values.get("directed", "")) else "--"
    # yEd's groups are frames around nodes.
    nodes = [_node(node) for node in graphs[0].all("node") if not is_true(node.values.get("isgroup", ""))]
    links = [_link(edge, mark) for edge in graphs[0].all("edge")]
    # networkx keeps a node's identity in `label`, and igraph in `name`.
    keys = ("name", "label") if "igraph" in top.values.get("creator", "") else ("label", "name")
    graph = named_graph(nodes, links, keys, ids_are_names=False)
    if "directed" not in values and graph.undirected:
        graph.notes.append("no `directed 1`, so the edges are undirected")
    return graph


def _record(tokens: Tokens, depth: int) -> _Record:
    check_limit(depth, MAX_DEPTH, "levels of nesting")
    record = _Record({}, [], tokens.line)
    closing = "]" if depth else ""
    while tokens.text != closing:
        if tokens.kind != "word" or not (tokens.text[0].isalpha() or tokens.text[0] == "_"):
            raise tokens.unexpected("a key or ]" if depth else "a key")
        key = tokens.take().lower()
        if tokens.accept("["):
            record.children.append((key, _record(tokens, depth + 1)))
            continue
        if tokens.kind == "other":
            raise tokens.unexpected(f"a value for {key}")
        if key in record.values and key in ("id", "source", "target", "directed"):
            raise LineError(tokens.line, f"{key} is given twice; keep one")
        record.values[key] = (
            decode_entities(tokens.take()[1:-1]) if tokens.kind == "string" else tokens.take()
        )
    tokens.take()
    return record


def _node(node: _Record) -> Node:
    if "id" not in node.values:
        raise LineError(node.line, "a node has no id")
    if node.values.get("label", "").lower().startswith("<html>"):
        node.values["label"] = html_text(node.values["label"])
    return Node(node.values["id"], node.values, node.line)


def _link(edge: _Record, mark: str) -> Link:
    if not {"source", "target"} <= edge.values.keys():
        raise LineError(edge.line, "an edge needs a source and a target")
    for graphics in edge.all("graphics"):
        drawn = graphics.values
        if "sourcearrow" in drawn or "targetarrow" in drawn:
            mark = drawn_mark(drawn.get("sourcearrow", "none"), drawn.get("targetarrow", "none"), edge.line)
        elif "arrow" in drawn:
            mark = _ARROWS.get(drawn["arrow"].lower(), mark)
    return Link(edge.values["source"], attribute_mark(edge.values, mark), edge.values["target"], edge.line)
