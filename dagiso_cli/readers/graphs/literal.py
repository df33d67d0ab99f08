"""Arrow literals, such as `a -> b <- c, "blood pressure" -- d, e`."""

import json
import re
from collections.abc import Sequence

from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, excerpt

# A quoted name is matched only to keep the split out of it. An open quote takes the rest of the line.
_BETWEEN_NAMES = re.compile(r'("(?>[^"\\\n]++|\\.)*+"?|<-++>?|(?<!-)-++>|--++|[→←↔,;\n])')
_MARKS = {",": "", ";": "", "\n": "", "→": "->", "←": "<-", "↔": "<->", "->": "->"}
# Signs of other notations, which must never pass for parts of a name.
_FOREIGN = (
    r"[<>{}=|@`~˜\\–—\u2190-\u21ff\u223c\u22a5\u27c2-\u27ff\u2900-\u2bff“”‘’，；、\t\u200b\u2060\ufeff]"
    r"|(?:^| )[-+&#%*:.]+(?: |$)|^[-+*'#(\[](?!\d)|^\d+[.)] | [\[#]|//|:(?: |$)|\S[+*:] ?[\w(]|-\.$"
    r"|[(\[](?:(?i:latent|hidden|unobserved|unmeasured|selected)|-?\d*\.\d+)[)\]]|^(?:latent|hidden)s?\("
)
# What may join two names, or a name and its label.
_JOINT = r"\s+|[&/]|\.$|\[(?=[^\W\d])"
_MERMAID = re.compile(r"\s*(?:flowchart|graph)(?: +(?:TD|TB|BT|LR|RL))? *[;\n]")
_ONE_PARAMETER = re.compile(r"\D[^,]*+, *+[^\W\d]\w*+, *+\d++\s*+")
_EXAMPLE = "write a graph as 'a->b<-c, d'"


def parse(text: str) -> MarkedGraph:
    if "#" in text:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    if _MERMAID.match(text):
        raise LineError(0, "this is a Mermaid chart; delete its first line, and any labels in brackets")
    # A literal of one line needs no line number.
    line = int("\n" in text.strip())
    if (line or _ONE_PARAMETER.fullmatch(text)) and has_labels(text.split("\n")):
        raise LineError(0, "each arrow seems to be followed by a parameter, as in R's sem; keep the arrows")
    graph = MarkedGraph()
    nodes: dict[str, None] = {}
    doubtful: dict[str, int] = {}
    parts = _BETWEEN_NAMES.split(text + "\n")
    previous = mark = quoted = ""
    for bare, token in zip(parts[::2], parts[1::2]):
        name = bare.strip()
        if token[0] == '"' or quoted:
            if name or (quoted and token[0] == '"'):
                raise LineError(line, f"expected an arrow or a comma beside {excerpt(quoted or token)}")
            if not quoted:
                quoted = token
                continue
        following = _MARKS[token] if token in _MARKS else arrow_mark(token)
        if quoted:
            name, quoted = _unquoted(quoted, line), ""
        elif name and not name.isalnum():
            _check_bare(name, mark, token, line)
            doubtful.setdefault(name, line)
        elif name == "NA" and not (mark or following):
            doubtful.setdefault(name, line)
        if name:
            nodes[name] = None
            if mark:
                graph.add_edge(previous, mark, name, line)
        elif mark or following:
            place = f"after {previous} {mark}" if mark else f"before {token[:5]}"
            raise LineError(line, f"a node is missing {place}; {_EXAMPLE}")
        previous, mark = name, following
        if line and token == "\n":
            line += 1
    graph.nodes = list(nodes)
    if doubtful:
        _check_in_context(doubtful, graph)
    if not (graph.directed or graph.undirected or graph.bidirected) and _has_rows(parts[1::2]):
        raise LineError(0, f"these are rows of names with no arrow; save a table as a file, or {_EXAMPLE}")
    return graph


def has_labels(lines: Sequence[str]) -> bool:
    """Whether the lines are like `x -> m, b1`: an edge, and then a word that no edge has."""
    rows = [line.split(",") for line in lines if line.strip()]
    if not all(len(row) in (2, 3) and len(_BETWEEN_NAMES.findall(row[0])) == 1 for row in rows):
        return False
    ends = {name.strip() for row in rows for name in _BETWEEN_NAMES.split(row[0])}
    labels = [row[1].strip() for row in rows]
    return ends.isdisjoint(labels) and all(re.fullmatch(r"[\w.]+", label) for label in labels)


def is_foreign(name: str) -> bool:
    """Whether a bare name is more likely a piece of another notation."""
    unbalanced = name.count("(") != name.count(")") or name.count("[") != name.count("]")
    return unbalanced or re.search(_FOREIGN, name) is not None


def _has_rows(tokens: list[str]) -> bool:
    """Whether the separators are those of `a,b;b,c`."""
    return re.search(r",[;\n]+,", "".join(token for token in tokens if token in _MARKS)) is not None


def _check_bare(name: str, mark_before: str, token_after: str, line: int) -> None:
    """Refuse an unquoted name that is more likely a slip, or another tool's arrow."""
    words, dash_after = name.split(), token_after[0] == "-"
    if words[1:] and (
        "o-o" in words or (words[0] == "o" and mark_before) or (words[-1] == "o" and dash_after)
    ):
        drawn = f"{mark_before}{name}{token_after.strip(',;')}".strip()
        raise LineError(line, f"{excerpt(drawn)} has a circle mark; replace it by a tail or an arrowhead")
    if is_foreign(name) or (name[-1] == "+" and token_after == "--"):
        raise LineError(line, f"cannot read {excerpt(name)}; {_EXAMPLE}, with odd names in double quotes")
    if words[1:] and mark_before and token_after not in ",;\n":
        raise _one_name_or_two(name, line)
    if words[1:] and line and token_after == "\n" and not mark_before:
        raise LineError(line, f"{excerpt(name)} may be a title or a node; start it with #, or quote it")


def _check_in_context(lines: dict[str, int], graph: MarkedGraph) -> None:
    """Refuse a bare name that is made of other nodes' names, half an edge, or an edge's weight."""
    nodes, linked = set(graph.nodes), graph.linked()
    for name, line in lines.items():
        parts = re.split(_JOINT, name)
        if len(parts) > 1 and not (nodes.isdisjoint(parts) and (linked or len(nodes) == 1)):
            raise _one_name_or_two(name, line)
        ends = [end.strip() in nodes or not end for end in name.split("-")]
        if len(ends) > 1 and (all(ends) or (name not in linked and (any(ends) or not linked))):
            raise LineError(line, f"{excerpt(name)} may be a name or an edge; quote it, or write -> or --")
        if linked and name not in linked and re.fullmatch(r"NA|\d*\.\d+", name):
            raise LineError(line, f"{name} may be a node or a parameter's value; quote it, or delete it")


def _unquoted(token: str, line: int) -> str:
    try:
        name: str = json.loads(token, strict=False)
    except ValueError:
        name = ""
    if not name:
        raise LineError(line, f"{excerpt(token)} is not a name; close the quote, and write \\\\ for \\")
    return name


def _one_name_or_two(name: str, line: int) -> LineError:
    return LineError(line, f"{excerpt(name)} may be one name or several; quote it, or add a comma")
