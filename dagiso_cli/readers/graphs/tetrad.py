"""Tetrad's text graphs, which causal-learn and causal-cmd write too."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_NODES, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, excerpt

_SECTION = re.compile(
    r"(?im)^[ \t]*+(graph nodes|graph edges|graph (?:node |edge )?attributes|ambiguous triples"
    r"|(?:dotted )?underline triples)\b:?"
)
_EDGE = re.compile(r"(?:\d++[.)]\s++)?(\S.*?)\s([<o-]-[>o-])\s++(.*)")
# After an edge may come the shares of a bootstrap, and words that say how it was found.
_ANNOTATION = re.compile(r"\s(?:\[.*|(?:(?:dd|nl|pd|pl)(?:\s++|$)){1,4}$)")


def parse(text: str) -> MarkedGraph:
    sections: dict[str, tuple[str, int]] = {}
    before, *parts = _SECTION.split(text)
    line = before.count("\n") + 1
    for title, body in zip(parts[::2], parts[1::2]):
        if title.lower() in sections:
            raise LineError(line, "a second graph starts here; give each its own file")
        sections[title.lower()] = body, line
        line += body.count("\n")
    for title in "graph nodes", "graph edges":
        if title not in sections:
            raise InputError(f"no line `{title.title()}:`; is the file cut short?")
    graph = _nodes(*sections.pop("graph nodes"))
    _add_edges(graph, *sections.pop("graph edges"))
    for title, (body, line) in sections.items():
        if title == "ambiguous triples" and (triple := re.search("<[^<>\n]*+>", body)):
            raise LineError(line, f"{triple[0]} may or may not be a v-structure; decide, and delete the list")
    return graph


def _nodes(body: str, line: int) -> MarkedGraph:
    line += body.count("\n", 0, len(body) - len(body.lstrip()))
    # Tetrad has parted the names by semicolons, commas and spaces in turn.
    separator = "[;\n]" if ";" in body else "[,\n]" if "," in body else r"\s"
    graph = MarkedGraph()
    graph.nodes = []
    names = re.split(separator, body.strip(), maxsplit=MAX_NODES)
    check_limit(len(names), MAX_NODES, "nodes")
    for name in filter(None, map(str.strip, names)):
        if name[0] == "(" and name[-1] == ")":
            name = name[1:-1]
            graph.hidden[name] = line
        graph.nodes.append(name)
    return graph


def _add_edges(graph: MarkedGraph, body: str, first_line: int) -> None:
    names = {f"({name})": name for name in graph.hidden} | {name: name for name in graph.nodes or ()}
    for line, row in enumerate(map(str.strip, body.split("\n")), first_line):
        if not row or row[0] == "#":
            continue
        match = _EDGE.fullmatch(row)
        if not match:
            raise LineError(line, f"expected an edge such as `1. a --> b`, not {excerpt(row)}")
        left, arrow, right = match[1].strip(), match[2], match[3]
        if right not in names:
            right = _ANNOTATION.split(right, maxsplit=1)[0].strip()
        for name in left, right:
            if name not in names:
                raise LineError(line, f"node {name} is in an edge but not among the nodes")
        graph.add_edge(names[left], arrow_mark(arrow), names[right], line)
