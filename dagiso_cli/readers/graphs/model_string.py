"""bnlearn's model strings, such as `[a][c][b|a:c]`."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

_FAMILY = re.compile(r"\[([^\[\]|\n]*+)(?:\|([^\[\]|\n]*+))?\]")
_FAMILIES = re.compile(r"(?>\s*+\[[^\[\]|\n]*+(?:\|[^\[\]|\n]*+)?\])*+\s*+")
# Comments, and what R's console puts around a string.
_WRAPPING = re.compile(r"""^[ \t]*+(?:#.*|(?:\[1\] ++)?["'])|(?<=\])["']""", re.MULTILINE)
# Python's lists and the rows of a printed matrix are in brackets too.
_LIST = re.compile(r"[,;~]|->|<-|--|^[-\d.\s]{0,99}[\d.]\s++-?\d")


def parse(text: str) -> MarkedGraph:
    if not _FAMILIES.fullmatch(text):
        if re.fullmatch(r"""\s*+(?:\[1\] ++)?(["'])(?>(?!\1)(?s:.))*+""", text):
            raise InputError("the quote is never closed; is the file cut short?")
        text = _WRAPPING.sub("", text)
        if rest := _FAMILIES.sub("", text, count=1):
            line = text.count("\n", 0, len(text) - len(rest)) + 1
            raise LineError(line, f"expected [node] or [node|parent:parent], not {excerpt(rest)}")
    families = _FAMILY.findall(text)
    nodes = [child.strip() for child, _ in families]
    if "\n" in text.strip() and len(set(nodes)) < len(nodes):
        raise InputError("a node is declared twice; if each line is a graph, use `dagiso classify`")
    if families and "|" not in text and all(map(_LIST.search, nodes)):
        raise InputError(
            f"{excerpt(f'[{nodes[0]}]')} is a list, not a node of a model string; write a graph as"
            ' \'a->b, b->c\' or as JSON, [["a", "b"], ["b", "c"]]'
        )
    edges = [(p.strip(), v) for v, (_, above) in zip(nodes, families) if above for p in above.split(":")]
    return MarkedGraph(nodes, edges)


def is_wrapped(text: str) -> bool:
    """Whether the lines are one string broken up: no node comes twice, and a line needs another's nodes."""
    declared: set[str] = set()
    leans = False
    for line in re.finditer(".+", text):
        families = _FAMILY.findall(line[0])
        children = {child for child, _ in families}
        if not declared.isdisjoint(children):
            return False
        declared |= children
        leans |= any(parents and not children.issuperset(parents.split(":")) for _, parents in families)
    return leans
