"""Graphviz's DOT. An edge means what it looks like when drawn."""

import re

from dagiso_cli.readers.graphs.attributes import (
    Attributes,
    Link,
    Node,
    attribute_mark,
    drawn_mark,
    named_graph,
)
from dagiso_cli.readers.graphs.entities import decode_entities
from dagiso_cli.readers.graphs.statements import Dialect, parse_statements, token_pattern
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt


def _unquote(text: str) -> str:
    return decode_entities(re.sub(r'\\(?:([\\"])|\n)', r"\1", text) if "\\" in text else text)


_DOT = Dialect(
    graph_types=("digraph", "graph"),
    is_dot=True,
    # dagitty reads `digraph` too, so its arrows turn up here.
    pattern=token_pattern(r"->|--|<->|<-(?![^<>\n]{0,99}[^-]>)", r'"(?>[^"\\]++|\\(?s:.))*+"'),
    unquote=_unquote,
)
_DIRECTIONS = {"->": "forward", "--": "none", "<-": "back", "<->": "both"}


def parse(text: str) -> MarkedGraph:
    statements = parse_statements(text, _DOT)
    for node in statements.nodes:
        if "invis" in node.attributes.get("style", ""):
            raise LineError(node.line, f"node {node.id} is invisible; delete it if it only serves the layout")
    links = [_drawn(link, attributes) if attributes else link for link, attributes in statements.edges]
    return named_graph(list(map(_labelled, statements.nodes)), links, ("name", "label"))


def _labelled(node: Node) -> Node:
    label = node.attributes.get("label", "")
    if "\\" not in label:
        return node
    # In a label \N is the node's id, and \n, \l and \r break the line.
    label = "" if label == "\\N" else re.sub(r"\\[nlr]", " ", label).replace("\\N", node.id).strip()
    return node._replace(attributes={**node.attributes, "label": label})


def _drawn(link: Link, attributes: Attributes) -> Link:
    if "invis" in attributes.get("style", ""):
        edge = f"{link.source} {link.mark} {link.target}"
        raise LineError(link.line, f"{edge} is invisible; delete it if it only serves the layout")
    direction = attributes.get("dir", "").lower() or _DIRECTIONS[link.mark]
    if direction not in _DIRECTIONS.values():
        raise LineError(link.line, f"dir is forward, back, both or none, not {excerpt(direction)}")
    tail = attributes.get("arrowtail") or "normal" if direction in ("back", "both") else "none"
    head = attributes.get("arrowhead") or "normal" if direction in ("forward", "both") else "none"
    return link._replace(mark=attribute_mark(attributes, drawn_mark(tail, head, link.line)))
