"""The graph formats, and telling them apart by content and by extension."""

import re
from importlib import import_module
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.marked import MarkedGraph


class Format(NamedTuple):
    module: str
    extensions: tuple[str, ...]
    opening: str = ""
    """How the text begins, after any comments."""


_NAME = r"""\s*+(?:"[^"\n]*+"|[\w.]++)?\s*+"""
# Openings are tried in this order.
FORMATS = {
    "json": Format("json_graph", ("json", "jsonl", "ndjson"), r"\{|\[\s*+[\[{\]]"),
    "d6": Format("digraph6", ("d6", "digraph6"), r">>digraph6<<|&[?-~]++\s*+(?:\n|$)"),
    "modelstring": Format("model_string", (), r"""(?:\[1\]\s++)?["']?\[[^\[\]\n]++\](?:\s*+\[|["']?\s*+$)"""),
    "dagitty": Format("dagitty", ("dagitty", "dag"), rf"(?:dag|pdag|mag|pag)\b{_NAME}\{{"),
    "dot": Format("dot", ("dot", "gv"), rf"(?:strict\s++)?(?:di)?graph\b{_NAME}(?:\{{|/[/*])"),
    "gml": Format("gml", ("gml",), r"(?:(?:creator|version)\s.*+\s*+){0,9}graph\s*+\["),
    "graphml": Format("graphml", ("graphml", "graphmlz"), r"(?=<)(?s:.{0,9999}?)<(?:\w+:)?graphml\b"),
    "xmlbif": Format("xmlbif", ("xmlbif", "bifxml", "xbif", "xml"), r"(?=<)(?s:.{0,9999}?)<bif\b"),
    "bif": Format("bif", ("bif",), r"(?:network|variable)\s[^{<>]{0,200}\{"),
    "hugin": Format(
        "hugin", ("net", "hugin", "oobn"), r"net\s*+\{|(?:class|(?:\w++\s++)?node)\s++\w++\s*+\{"
    ),
    "tetrad": Format("tetrad", ("tetrad",), r"(?:.*+\n){0,20}?\s*+graph nodes:"),
    "literal": Format("literal", ()),
    "csv": Format("table", ("csv", "tsv", "tab", "edgelist", "edges", "ncol")),
    "edges": Format("edge_list", ()),
    "matrix": Format("matrix", ()),
}
_ALIASES = {"digraph6": "d6", "bnlearn": "modelstring", "edgelist": "edges", "adjacency": "matrix"}
_BY_EXTENSION = {extension: name for name, entry in FORMATS.items() for extension in entry.extensions}
_PREAMBLE = re.compile(r"(?:\s++|(?:#|%|//).*+|/\*(?s:.*?)\*/)*+")
ARROW = re.compile("<-++>?|--++>?|->|[→←↔]| o-o ")
# An arrow that has a cell of its own is in a table's column of marks.
_MARK_CELL = re.compile(r'[,;][ "]*+[<o@-]-++[>o@]?[ "]*+(?:[,;]|$)', re.MULTILINE)


def format_named(name: str) -> str:
    """The format that `--from` means by `name`, which may also be an extension."""
    key = name.lower().lstrip(".")
    found = key if key in FORMATS else _ALIASES.get(key) or _BY_EXTENSION.get(key)
    if not found:
        raise InputError(f"unknown graph format {name!r}; choose one of {', '.join(FORMATS)}")
    return found


def format_by_extension(path: str) -> str | None:
    _, dot, extension = path.lower().removesuffix(".gz").rpartition(".")
    return _BY_EXTENSION.get(extension) if dot else None


def format_by_opening(text: str) -> str | None:
    preamble = _PREAMBLE.match(text)
    assert preamble
    for name, entry in FORMATS.items():
        if entry.opening and re.compile(entry.opening, re.IGNORECASE).match(text, preamble.end()):
            return name
    return None


def detect_format(text: str, path: str) -> str:
    """Content decides, since `.txt`, `.xml` and `.net` mean many things. A table may begin with anything."""
    named = format_by_extension(path)
    if named == "csv":
        return named
    if found := format_by_opening(text) or named:
        return found
    if text.lstrip().startswith("<"):
        return "graphml"
    body = re.sub(r"(?m)^#.*", "", text) if "#" in text else text
    return "literal" if ARROW.search(body) and not _is_table(body[:100_000]) else "csv"


def _is_table(head: str) -> bool:
    """Whether the arrows are in a table's column of marks, or inside the names in its cells."""
    if _MARK_CELL.search(head):
        return True
    lines = re.sub(r'"[^"\n]*+"', "x", head).strip("\n").split("\n")
    if len(lines) < 2 or (ARROW.search(lines[0]) and not re.search(r"[,;\t]0(?:\.0)?$", lines[1])):
        return False
    for separator in ",;\t":
        counts = {line.strip().rstrip(separator).count(separator) for line in lines[1:20]}
        if len(counts) == 1 and 0 < lines[0].rstrip(separator).count(separator) in counts:
            return True
    return False


def parse_as(file_format: str, text: str) -> MarkedGraph:
    """Run one format's parser, which is imported only now."""
    graph: MarkedGraph = import_module(f"dagiso_cli.readers.{FORMATS[file_format].module}").parse(text)
    return graph
