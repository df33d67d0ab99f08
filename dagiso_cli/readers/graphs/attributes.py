"""What attributes say about nodes and edges, in the formats that have no syntax for marks."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, edge_mark, excerpt

Attributes = Mapping[str, str]
"""Keys are in lower case."""

MARK_KEYS = ("type", "edge_type", "edgetype", "edge type", "kind", "mark", "edge", "e", "arrow", "direction",
             "interaction", "relation")  # fmt: skip
_HIDING_KEYS = ("latent", "hidden", "unobserved")
_ROLE_KEYS = ("type", "kind", "role", "node_type", "nodetype")
MARKING_KEYS = frozenset(
    (
        *MARK_KEYS,
        *_HIDING_KEYS,
        *_ROLE_KEYS,
        "observed",
        "bidirected",
        "undirected",
        "directed",
        "description",
    )
)
"""Every key that this module looks at, so that a parser may discard the rest."""
_WORDS = {"directed": "->", "undirected": "--", "bidirected": "<->", "bidirectional": "<->",
          "→": "->", "←": "<-", "↔": "<->", "~~": "<->"}  # fmt: skip
_DOUBTFUL = re.compile(
    r"(?i)confound(?:ed|ing)|covariance|correlat(?:ed|ion)|latent|both|mutual|reversed?|backward"
    r"|(?:non|partially)[-_ ]?(?:directed|oriented)|unoriented|reversible"
)
_ARROW = re.compile(r"[<o@]-+[>o@]?|-+[->o@]")
_NO = ("false", "0", "0.0", "no", "n", "f", "", "nan", "na", "none")
_SERIAL_ID = re.compile(r"(?:n|v|node)?_?\d+(?:::n\d+)*")


def is_true(value: str) -> bool:
    return value.strip().lower() not in _NO


def spelled_mark(value: str) -> str | None:
    """The mark that a value such as `<->` or `undirected` spells, if any."""
    value = value.strip().lower()
    return arrow_mark(value) if _ARROW.fullmatch(value) else _WORDS.get(value.replace("i-d", "id"))


def attribute_mark(attributes: Attributes, mark: str) -> str:
    """An edge's mark, which is `mark` unless its attributes say otherwise."""
    if not attributes:
        return mark
    for key in MARK_KEYS:
        # `type=directed` must not undo what the syntax says, such as dir=back.
        if (
            key in attributes
            and (spelled := spelled_mark(attributes[key]))
            and (spelled, mark) != ("->", "<-")
        ):
            return spelled
        if mark == "->" and _DOUBTFUL.fullmatch(attributes.get(key, "")):
            raise InputError(
                f"an edge whose {key} is {attributes[key]!r} may or may not be an arrow;"
                " write directed, undirected or bidirected"
            )
    # The R package causaleffect describes each half of a bidirected edge as U.
    if is_true(attributes.get("bidirected", "")) or attributes.get("description") == "U":
        return "<->"
    if is_true(attributes.get("undirected", "")):
        return "--"
    if attributes.get("directed"):
        return "->" if is_true(attributes["directed"]) else "--"
    return mark


def drawn_mark(source: str, target: str, line: int) -> str:
    """The mark of an edge drawn with these two arrowheads, by their Graphviz or yEd names."""
    return edge_mark(_drawn_end(source, line), _drawn_end(target, line))


def _drawn_end(shape: str, line: int) -> str:
    shape = shape.lower()
    if shape == "none":
        return "tail"
    if re.search("dot|circle", shape):
        return "circle"
    if re.search("normal|vee|open|empty|standard|delta|plain|concave|convex|short|arrow", shape):
        return "head"
    raise LineError(line, f"an edge ends in {excerpt(shape)}, which is neither an arrowhead nor a tail")


def is_hidden(attributes: Attributes) -> bool:
    """Whether a node's attributes mark it as not observed."""
    return bool(attributes) and (
        any(is_true(attributes.get(key, "")) for key in _HIDING_KEYS)
        or attributes.get("observed", "").lower() in ("no", "false", "0")
        or any(attributes.get(key, "").lower() in _HIDING_KEYS for key in _ROLE_KEYS)
    )


class Node(NamedTuple):
    id: str
    attributes: Attributes
    line: int = 0


class Link(NamedTuple):
    source: str
    mark: str
    target: str
    line: int = 0


def named_graph(
    nodes: Sequence[Node], links: Iterable[Link], name_keys: Sequence[str], ids_are_names: bool = True
) -> MarkedGraph:
    """The graph on the nodes' names: the first of `name_keys` in use, unless the ids are names already.

    Ids that only count the nodes, such as 0 and n1, never are.
    """
    names: dict[str, str] = {}
    for node in nodes:
        if node.id in names:
            raise LineError(node.line, f"node {node.id} is declared twice")
        names[node.id] = node.id
    graph = MarkedGraph()
    if not ids_are_names or all(map(_SERIAL_ID.fullmatch, names)):
        for key in name_keys:
            if any(node.attributes.get(key) for node in nodes):
                names = _labels(nodes, key, graph.notes)
                break
    graph.nodes = list(names.values())
    graph.hidden = {names[node.id]: node.line for node in nodes if is_hidden(node.attributes)}
    for source, mark, target, line in links:
        for end in source, target:
            if end not in names:
                raise LineError(line, f"node {end} is in an edge but not among the nodes")
        graph.add_edge(names[source], mark, names[target], line)
    return graph


def _labels(nodes: Sequence[Node], key: str, notes: list[str]) -> dict[str, str]:
    """Nodes that share a label are still different nodes, so each gets its id too."""
    labels = {node.id: node.attributes.get(key) or node.id for node in nodes}
    counts = Counter(labels.values())
    shared = {node_id: f"{label} ({node_id})" for node_id, label in labels.items() if counts[label] > 1}
    if shared:
        notes.append(
            f"{len(shared)} nodes share a label and have their ids added, as in {min(shared.values())}"
        )
    return labels | shared
