"""Arrow literals, such as `a -> b <- c, "blood pressure" -- d, e`."""

import json
import re
from functools import lru_cache
from itertools import chain

from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, excerpt

# A quoted name is matched only to keep the split out of it. An open quote takes the rest of the line.
_BETWEEN_NAMES = re.compile(r'("(?>[^"\\\n]++|\\.)*+"?|<-++>?|(?<!-)-++>|--++|[→←↔,;\n])')
_UNICODE_ARROWS = {"→": "->", "←": "<-", "↔": "<->"}
_SEPARATORS = (",", ";", "\n")
_NEEDS_QUOTES = re.compile(
    r"[<>{}=|@`–—⇒⟶“”‘’，；、\t\u200b\u2060\ufeff]|(?:^| )[-+&~#%]+(?: |$)|^['#]|^\d+[.)] | \[|//|: "
)
# What may join two names, or a name and its label.
_JOINT = re.compile(r"\s+|[+:](?=\w)|\[(?=[^\W\d])")
_MERMAID = re.compile(r"\s*(?:flowchart|graph)(?: +(?:TD|TB|BT|LR|RL))? *[;\n]")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_EXAMPLE = "write a graph as 'a->b<-c, d'"


def parse(text: str) -> MarkedGraph:
    if "#" in text:
        text = _COMMENT.sub("", text)
    if _MERMAID.match(text):
        raise LineError(0, "this is a Mermaid chart; delete its first line, and any labels in brackets")
    graph = MarkedGraph()
    nodes: dict[str, None] = {}
    compound: dict[str, int] = {}
    parts = _BETWEEN_NAMES.split(text + "\n")
    # A literal of one line needs no line number.
    line = int("\n" in text.strip())
    previous = mark = quoted = ""
    for bare, token in zip(parts[::2], parts[1::2]):
        name = bare.strip()
        if token[0] == '"' or quoted:
            if name or (quoted and token[0] == '"'):
                raise LineError(line, f"expected an arrow or a comma beside {excerpt(quoted or token)}")
            if not quoted:
                quoted = token
                continue
            name, quoted = _unquoted(quoted, line), ""
        elif name and not name.isalnum():
            _check_bare(name, mark, token, line)
            compound.setdefault(name, line)
        if name:
            nodes[name] = None
            if mark:
                graph.add_edge(previous, mark, name, line)
        elif mark or token not in _SEPARATORS:
            place = f"after {previous} {mark}" if mark else f"before {token[:5]}"
            raise LineError(line, f"a node is missing {place}; {_EXAMPLE}")
        previous, mark = name, _mark(token)
        if line and token == "\n":
            line += 1
    graph.nodes = list(nodes)
    if compound:
        _check_compounds(compound, graph)
    return graph


def _check_compounds(lines: dict[str, int], graph: MarkedGraph) -> None:
    """Refuse a bare name that is made of other nodes' names, or that is likely an edge with half an arrow."""
    nodes = set(graph.nodes or ())
    linked = set(chain(*graph.directed, *graph.undirected, *graph.bidirected))
    for name, line in lines.items():
        parts = _JOINT.split(name)
        if len(parts) > 1 and not nodes.isdisjoint(parts):
            raise _one_name_or_two(name, line)
        ends = [end.strip() in nodes for end in name.split("-")]
        if len(ends) > 1 and (all(ends) or (name not in linked and (any(ends) or not linked))):
            raise LineError(line, f"{excerpt(name)} may be a name or an edge; quote it, or write -> or --")


@lru_cache(maxsize=32)
def _mark(token: str) -> str:
    return "" if token in _SEPARATORS else _UNICODE_ARROWS.get(token) or arrow_mark(token)


def _unquoted(token: str, line: int) -> str:
    try:
        name: str = json.loads(token, strict=False)
    except ValueError:
        name = ""
    if not name:
        raise LineError(line, f"{excerpt(token)} is not a name; close the quote, and write \\\\ for \\")
    return name


def _check_bare(name: str, mark_before: str, token_after: str, line: int) -> None:
    """Refuse an unquoted name that is more likely a slip, or another tool's arrow."""
    words = name.split()
    if len(words) > 1 and (
        "o-o" in words or (words[0] == "o" and mark_before) or (words[-1] == "o" and token_after[0] == "-")
    ):
        drawn = f"{mark_before}{name}{token_after.strip(',;')}".strip()
        raise LineError(line, f"{excerpt(drawn)} has a circle mark; replace it by a tail or an arrowhead")
    if _NEEDS_QUOTES.search(name):
        raise LineError(line, f"cannot read {excerpt(name)}; {_EXAMPLE}, with odd names in double quotes")
    if len(words) > 1 and mark_before and _mark(token_after):
        raise _one_name_or_two(name, line)
    if len(words) > 1 and line and token_after == "\n" and not mark_before:
        raise LineError(line, f"{excerpt(name)} may be a title or a node; start it with #, or quote it")


def _one_name_or_two(name: str, line: int) -> LineError:
    return LineError(
        line, f"{excerpt(name)} may be one name or several; put it in double quotes, or add a comma"
    )
