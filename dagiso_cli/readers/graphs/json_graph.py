"""JSON: the native form, `arcs`, and networkx's node-link and adjacency forms."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.attributes import (
    Link,
    Node,
    attribute_mark,
    is_true,
    named_graph,
    spelled_mark,
)
from dagiso_cli.readers.limits import MAX_DELIMITERS
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

FORMAT_VERSION = 1

_EDGE_KEYS = {
    "edges": "->",
    "arcs": "->",
    "links": "->",
    "directed": "->",
    "directed_edges": "->",
    "undirected": "--",
    "undirected_edges": "--",
    "bidirected": "<->",
    "bidirected_edges": "<->",
}
_HIDDEN_KEYS = ("hidden", "latent", "latents", "unobserved")
_END_KEYS = (("source", "target"), ("from", "to"), ("parent", "child"), ("cause", "effect"), ("tail", "head"))
# The keys of dagiso's own output, none of which changes the graph.
_PLAIN_KEYS = {"nodes", "edges", "id", "members", "cpdag", "dimension", "equivalent_dags", "symmetries"}
_KNOWN_KEYS = {*_PLAIN_KEYS, *_EDGE_KEYS, *_HIDDEN_KEYS}
_ABOUT_HIDING = re.compile("(?i)hid+e?n|laten|observ|measured")
_SHAPE = 'expected {"nodes": ["a", "b"], "edges": [["a", "b"]]}'


def parse(text: str) -> MarkedGraph:
    record = _load(text)
    return _plain(record) or _general(record)


def is_one_value(text: str) -> bool:
    """Whether `text` is a single well-formed JSON value, of no more than one graph's size."""
    if len(text) > MAX_DELIMITERS and max(map(text.count, ",[{")) > MAX_DELIMITERS:
        return False
    try:
        _load(text)
    except InputError:
        return False
    return True


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"the key {excerpt(key)} appears twice in one object; keep one")
            seen.add(key)
    return record


# Numbers stay text: as names they must survive exactly, and as weights they are not read.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_int=str, parse_float=str)


def _load(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text[error.pos] in "{[":
            raise LineError(error.lineno, "a second graph starts here; give this command one") from None
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        raise LineError(error.lineno, f"malformed JSON at column {error.colno}: {fault}") from None
    except RecursionError:
        raise InputError("JSON nested too deeply to be a graph") from None


def _plain(record: Any) -> MarkedGraph | None:
    """The native form without marks, checked in bulk because `classify` reads it by the 100,000."""
    if type(record) is dict and record.keys() <= _PLAIN_KEYS:
        nodes, edges = record.get("nodes"), record.get("edges")
        if (
            type(nodes) is type(edges) is list
            and set(map(type, edges)) <= {list}
            and set(map(len, edges)) <= {2}
            and set(map(type, chain(nodes, *edges))) == {str}
        ):
            return MarkedGraph(nodes, list(map(tuple, edges)))
    return None


def _general(record: Any) -> MarkedGraph:
    if isinstance(record, list):
        if _is_matrix(record):
            return _matrix(record)
        record = {"edges": record}
    if not isinstance(record, dict):
        raise InputError(f"not a graph; {_SHAPE}")
    if _is_adjacency_map(record):
        return _adjacency_map(record)
    fields = _object([(key.lower(), value) for key, value in record.items()])
    if fields.get("format_version", str(FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"format_version {_shown(fields['format_version'])} needs a newer dagiso")
    edge_keys = [key for key in _EDGE_KEYS if isinstance(fields.get(key), list)]
    for key in "edges", "arcs", "links", "undirected", "bidirected":
        if key not in edge_keys and fields.get(key) not in (None, {}, False):
            raise InputError(f'"{key}" is not a list; {_SHAPE}')
    if not (edge_keys or "adjacency" in fields or fields.keys() <= {"nodes", "edges", *_HIDDEN_KEYS}):
        raise InputError(f'no list of "edges" among the keys {excerpt(", ".join(record))}; {_SHAPE}')

    directed = fields.get("directed", True)
    arrow = "->" if isinstance(directed, list) or is_true(str(directed)) else "--"
    links = [
        _link(edge, arrow if _EDGE_KEYS[key] == "->" else _EDGE_KEYS[key], key, number)
        for key in edge_keys
        for number, edge in enumerate(fields[key], 1)
    ]
    hidden = [_name(name, f'"{key}"') for key in _HIDDEN_KEYS for name in _list(fields, key)]
    if fields.get("nodes") is None:
        ends = (end for link in links for end in (link.source, link.target))
        nodes = [Node(name, {}) for name in dict.fromkeys(ends)]
        _check_spellings([node.id for node in nodes])
    else:
        nodes = [_node(node, number) for number, node in enumerate(_list(fields, "nodes"))]
    if "adjacency" in fields:
        links += _adjacency(nodes, _list(fields, "adjacency"), arrow)
    elif all(isinstance(node, dict) and "id" not in node for node in _list(fields, "nodes")):
        links = _by_position(links, nodes)
    links += _relatives(nodes, _list(fields, "nodes"))
    graph = named_graph(nodes, links, ("name", "label"))
    graph.hidden.update(dict.fromkeys(hidden, 0))
    _refuse_unread(fields, {node.id for node in nodes}, set(graph.hidden))
    return graph


def _check_spellings(names: list[str]) -> None:
    """Where nothing declares the nodes, a stray space or a number written as a float makes a new one."""
    known = set(names)
    for name in names:
        if name != (plain := name.strip().removesuffix(".0")) and plain in known:
            raise InputError(
                f'{excerpt(plain)} and {excerpt(name)} may be one node or two; mend one, or list the "nodes"'
            )


def _is_matrix(rows: list[Any]) -> bool:
    """Two rows of two are also a pair of edges, but then one of them is a loop or they are opposed."""
    if not (rows and all(isinstance(row, list) and len(row) == len(rows) for row in rows)):
        return False
    if len(rows) == 2:
        return all(cell in ("0", "1", "0.0", "1.0") for row in rows for cell in row)
    return all(row[v] in ("0", "0.0", "-0.0", False) for v, row in enumerate(rows))


def _matrix(rows: list[list[Any]]) -> MarkedGraph:
    from dagiso_cli.readers.cells import Row
    from dagiso_cli.readers.graphs.matrix import matrix_graph

    header = Row(0, [str(v + 1) for v in range(len(rows))], len(rows))
    return matrix_graph([header, *(Row(0, list(map(str, row)), len(row)) for row in rows)])


def _is_adjacency_map(record: dict[str, Any]) -> bool:
    """networkx's dict of lists or of dicts, in which every node is a key."""
    return bool(record) and all(
        key.lower() not in ("nodes", *_EDGE_KEYS)
        and isinstance(others, list | dict)
        and all(isinstance(name, str) and name in record for name in others)
        for key, others in record.items()
    )


def _adjacency_map(record: dict[str, Any]) -> MarkedGraph:
    graph = MarkedGraph(list(record))
    for name, others in record.items():
        for other in others:
            data = others[other] if isinstance(others, dict) else None
            graph.add_edge(
                name, attribute_mark(_attributes(data), "->") if isinstance(data, dict) else "->", other
            )
    graph.readings = "read as each node's children", "read as each node's parents"
    return graph


def _shown(value: Any) -> str:
    return excerpt(json.dumps(value, ensure_ascii=False))[1:-1]


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key) or []
    # R's jsonlite writes a vector of one as its element.
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list):
        raise InputError(f'"{key}" is not a list; {_SHAPE}')
    return value


def _name(value: Any, place: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{place}: a node's name must be a string or a number, not {_shown(value)}")
    return value


def _attributes(record: dict[str, Any]) -> dict[str, str]:
    return {key.lower(): str(value) for key, value in record.items() if isinstance(value, str | bool)}


def _node(node: Any, index: int) -> Node:
    if not isinstance(node, dict):
        return Node(_name(node, f"node {index + 1}"), {})
    name = next((node[key] for key in ("id", "name", "label") if key in node), node)
    return Node(_name(name, f"node {index + 1}"), _attributes(node))


def _link(edge: Any, mark: str, key: str, number: int) -> Link:
    place = f'entry {number} of "{key}"'
    if isinstance(edge, dict):
        fields = {field.lower(): value for field, value in edge.items()}
        for source, target in _END_KEYS:
            if source in fields and target in fields:
                mark = attribute_mark(_attributes(edge), mark)
                return Link(_name(fields[source], place), mark, _name(fields[target], place))
    elif isinstance(edge, list) and len(edge) in (2, 3):
        third = _third_mark(edge[2], mark) if len(edge) == 3 else mark
        if third:
            return Link(_name(edge[0], place), third, _name(edge[1], place))
    raise InputError(f'{place} is {_shown(edge)}, not an edge such as ["a", "b"]')


def _third_mark(third: Any, mark: str) -> str | None:
    """An edge may end in its attributes, its mark or a decimal weight, but not in a third node."""
    if isinstance(third, dict):
        return attribute_mark(_attributes(third), mark)
    if not isinstance(third, str):
        return None
    return mark if "." in third and third.strip("-+.e0123456789") == "" else spelled_mark(third)


def _adjacency(nodes: list[Node], rows: list[Any], mark: str) -> Iterator[Link]:
    if len(rows) != len(nodes):
        raise InputError(f'"adjacency" has {len(rows)} lists for {len(nodes)} nodes')
    for node, row in zip(nodes, rows):
        if not (isinstance(row, list) and all(isinstance(entry, dict) and "id" in entry for entry in row)):
            raise InputError(f'the "adjacency" of node {node.id} is not a list such as [{{"id": "b"}}]')
        for entry in row:
            yield Link(node.id, attribute_mark(_attributes(entry), mark), _name(entry["id"], '"adjacency"'))


def _by_position(links: list[Link], nodes: list[Node]) -> list[Link]:
    """D3's links give positions in `nodes`, from 0, when the nodes are objects with no id."""
    ends = {end for link in links for end in (link.source, link.target)}
    ids = {str(position): node.id for position, node in enumerate(nodes)}
    if ends <= set(ids.values()) or not ends <= ids.keys():
        return links
    return [Link(ids[link.source], link.mark, ids[link.target]) for link in links]


def _relatives(nodes: list[Node], entries: list[Any]) -> Iterator[Link]:
    """The edges that nodes list under `parents` and `children`."""
    for node, entry in zip(nodes, entries):
        if isinstance(entry, dict):
            fields = {key.lower(): value for key, value in entry.items()}
            for key, mark in ("parents", "<-"), ("children", "->"):
                for other in _list(fields, key):
                    yield Link(node.id, mark, _name(other, f'the "{key}" of node {node.id}'))


def _refuse_unread(fields: dict[str, Any], ids: set[str], hidden: set[str]) -> None:
    """Unknown keys are skipped, unless they seem to hold a part of the graph."""
    unread = [(key, value) for key, value in fields.items() if key not in _KNOWN_KEYS]
    if isinstance(fields.get("graph"), dict):  # networkx keeps a graph's own attributes here.
        unread += [(f"graph.{key}", value) for key, value in fields["graph"].items()]
    for key, value in unread:
        if not (isinstance(value, list) and value):
            continue
        if _is_edge(value[0], ids):
            raise InputError(
                f'{excerpt(key)} holds edges of no known kind; use "edges", "undirected" or "bidirected"'
            )
        names = {name for name in value if isinstance(name, str)}
        if names & ids and _ABOUT_HIDING.search(key):
            says_observed = re.search("(?i)(?<!un)(?:observ|measured)", key)
            if names != (ids - hidden if says_observed else hidden):
                raise InputError(f'{excerpt(key)} is not read; list the nodes not observed under "hidden"')
        elif fields.get("nodes") is None and ids and names > ids:
            raise InputError(f'{excerpt(key)} has nodes that no edge has; call it "nodes"')


def _is_edge(entry: Any, ids: set[str]) -> bool:
    if isinstance(entry, dict):
        return any(str(entry.get(a)) in ids and str(entry.get(b)) in ids for a, b in _END_KEYS)
    return isinstance(entry, list) and [str(end) in ids for end in entry] in ([True] * 2, [True, True, False])
