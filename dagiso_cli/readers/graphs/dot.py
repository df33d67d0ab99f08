"""Graphviz's DOT. An edge means what it looks like when drawn."""

import re
from operator import itemgetter

from dagiso_cli.readers.graphs.entities import decode_entities
from dagiso_cli.readers.graphs.statements import Dialect, Statements, token_pattern
from dagiso_cli.readers.marked import LineError, MarkedGraph


def _unquote(text: str) -> str:
    return decode_entities(re.sub(r'\\(?:([\\"])|\n)', r"\1", text) if "\\" in text else text)


# dagitty reads `digraph` too, so its arrows turn up here.
_ARROW = r"->|--|<->|<-(?![^<>\n]{0,99}[^-]>)"
_PATTERN = token_pattern("(?i:node|edge|graph|subgraph)", _ARROW, r'"(?>[^"\\]++|\\(?s:.))*+"')
_DOT = Dialect(("digraph", "graph"), True, _PATTERN, _unquote)
_LAYOUT = "is invisible; delete it if it only serves the layout"


def parse(text: str) -> MarkedGraph:
    statements = Statements(text, _DOT)
    # causal-learn, known by these two settings, draws a latent node as a square.
    squares_hide = statements.settings.get("fontsize") == "18" and "dpi" in statements.settings
    for name, attributes, line in filter(itemgetter(1), statements.nodes.values()):
        if "invis" in attributes.get("style", ""):
            raise LineError(line, f"node {name} {_LAYOUT}")
        if "\\" in (label := attributes.get("label", "")):
            # In a label \N is the node's id, and \n, \l and \r break the line.
            label = "" if label == "\\N" else re.sub(r"\\[nlr]", " ", label).replace("\\N", name).strip()
            statements.nodes[name] = name, attributes | {"label": label}, line
        elif squares_hide and name.isdecimal() and attributes.get("shape") == "square":
            statements.nodes[name] = name, {"latent": "true"} | attributes, line
    for tail, mark, head, attributes, line in filter(itemgetter(3), statements.links):
        if "invis" in attributes.get("style", "") or attributes.get("color") in ("invis", "transparent"):
            raise LineError(line, f"{tail} {mark} {head} {_LAYOUT}")
    return statements.graph("name", "label")
