"""Users' names and statements as plain text and as JSON."""

import json
from collections.abc import Iterable, Sequence

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.literal import node_text as node_text


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def nodes_text(nodes: Sequence[str], positions: Iterable[int]) -> str:
    return ", ".join(node_text(nodes[v]) for v in positions)


def independence_text(nodes: Sequence[str], statement: Independence[int]) -> str:
    """`a ⊥ c | b`"""
    a, b, given = (nodes_text(nodes, part) for part in statement)
    return f"{a} ⊥ {b} | {given}" if given else f"{a} ⊥ {b}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 node`, `2 nodes`"""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def json_line(record: object) -> str:
    """One line of ASCII, which is safe in any terminal and locale."""
    return json.dumps(record, allow_nan=False)
