"""Tetrad's text graphs, which causal-learn and causal-cmd write too."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_NODES
from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, cut_short, excerpt, second_graph

_SECTION = re.compile(
    r"(?im)^[ \t]*+(graph nodes|graph edges|graph (?:node |edge )?attributes|ambiguous triples"
    r"|(?:dotted )?underline triples)\b:?"
)
_EDGE = re.compile(r"(?:\d++[.)]\s++)?(\S.*?)\s([<o-]-[>o-]|\.\.\.)\s++(.*)")
# After an edge may come the shares of a bootstrap, and words that say how it was found.
_ANNOTATION = re.compile(r"\s(?:\[.*|(?:(?:dd|nl|pd|pl)(?:\s++|$)){1,4}$)")


def parse(text: str) -> MarkedGraph:
    sections: dict[str, tuple[str, int]] = {}
    before, *parts = _SECTION.split(text)
    line = before.count("\n") + 1
    for title, body in zip(map(str.lower, parts[::2]), parts[1::2]):
        if title in sections:
            raise second_graph(line)
        if title == "ambiguous triples" and (triple := re.search("<[^<>\n]*+>", body)):
            raise LineError(line, f"{triple[0]} may or may not be a v-structure; decide, and delete the list")
        sections[title] = body, line
        line += body.count("\n")
    for title in "graph nodes", "graph edges":
        if title not in sections:
            raise InputError(f"no line `{title.title()}:`; is the file cut short?")
    graph = MarkedGraph()
    graph.ordered = True
    _add_edges(graph, _add_nodes(graph, *sections["graph nodes"]), *sections["graph edges"])
    return graph


def _add_nodes(graph: MarkedGraph, body: str, line: int) -> dict[str, str]:
    """Returns the name for each way to write one: (L) is latent, and [S] selected."""
    # Tetrad has parted the names by semicolons, commas and spaces in turn.
    separator = "[;\n]" if ";" in body else "[,\n]" if "," in body else r"\s"
    names = {}
    for written in filter(None, map(str.strip, re.split(separator, body.strip(), maxsplit=MAX_NODES))):
        marked = {"()": graph.hidden, "[]": graph.selected}.get(written[0] + written[-1])
        name = written if marked is None else written[1:-1].strip()
        if marked is not None:
            marked[name] = line
        names[written] = names[name] = name
        graph.nodes.append(name)
    return names


def _add_edges(graph: MarkedGraph, names: dict[str, str], body: str, first_line: int) -> None:
    rows = body.split("\n")
    for line, row in enumerate(map(str.strip, rows), first_line):
        if not row or row[0] == "#":
            continue
        if not (match := _EDGE.fullmatch(row)):
            raise LineError(line, f"expected an edge such as `1. a --> b`, not {excerpt(row)}")
        left, arrow, rest = match[1].strip(), match[2], match[3]
        right = rest if rest in names else _ANNOTATION.split(rest, maxsplit=1)[0].strip()
        if line == first_line + len(rows) - 1 and (
            rest.count("[") > rest.count("]") or any(name.startswith(rest) and name != rest for name in names)
        ):
            raise cut_short(line, row)
        for name in left, right:
            if name not in names:
                raise LineError(line, f"node {name} is in an edge but not among the nodes")
        if arrow != "...":  # A bootstrap's row for a pair that it leaves without an edge
            graph.add_edge(names[left], arrow_mark(arrow), names[right], line)
    if rows == [""]:
        raise cut_short(first_line, "Graph Edges:")
