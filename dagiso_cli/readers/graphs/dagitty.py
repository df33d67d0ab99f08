"""dagitty's model code, such as `dag { u [latent]; x <- u -> y }`."""

import re

from dagiso_cli.readers.graphs.attributes import Node, named_graph
from dagiso_cli.readers.graphs.entities import decode_entities
from dagiso_cli.readers.graphs.statements import Dialect, parse_statements, token_pattern
from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, listed


def _unquote(text: str) -> str:
    # A backslash stands for itself, except before a quote or a line end.
    text = text.replace("\\\n", "").replace('\\"', '"')
    return re.sub(r"&#\d+;", lambda entity: decode_entities(entity[0]), text) if "&" in text else text


_DAGITTY = Dialect(
    graph_types=("dag", "pdag", "mag", "pag", "digraph", "graph"),
    is_dot=False,
    pattern=token_pattern("@-[>@-]|<-[>@]?|--@|->|--", r'"(?>[^"\\\n]++|\\["\n]?+)*+"'),
    unquote=_unquote,
)


def parse(text: str) -> MarkedGraph:
    statements = parse_statements(text, _DAGITTY)
    links = [link._replace(mark=arrow_mark(link.mark)) for link, _ in statements.edges]
    if statements.graph_type in ("mag", "pag"):
        for source, mark, target, line in links:
            if mark == "--":
                raise LineError(
                    line,
                    f"{source} -- {target} in a {statements.graph_type} means selection, which no DAG"
                    " on these nodes models; for a CPDAG, write pdag",
                )
    nodes = statements.nodes
    graph = named_graph(list(map(_with_marks, nodes)), links, ())
    if selected := [node.id for node in nodes if {"s", "selected"} & node.attributes.keys()]:
        graph.notes.append(f"selection on {listed(selected)} is not modelled")
    return graph


def _with_marks(node: Node) -> Node:
    """dagitty takes any of these keys as the mark, whatever its value."""
    latent = not node.attributes.keys().isdisjoint(("latent", "l", "unobserved", "u"))
    return node._replace(attributes={"latent": "true"}) if latent else node
