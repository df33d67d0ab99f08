"""The graph formats, and telling them apart by content and by extension."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple, cast

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_DELIMITERS, check_limit
from dagiso_cli.readers.marked import MarkedGraph


class Format(NamedTuple):
    module: str
    extensions: tuple[str, ...]
    delimiters: str
    """Counting these is quick, and so refuses a file that is too large before any parser runs."""
    opening: str = ""
    """How the text begins, after any comments."""


_NAME = r"""\s*+(?:"[^"\n]*+"|[\w.]++)?\s*+"""
# Openings are tried in this order.
FORMATS = {
    "json": Format("json_graph", ("json", "jsonl", "ndjson"), ",[{", r"\{|\[\s*+[\[{\]]"),
    "d6": Format("digraph6", ("d6", "digraph6"), "", r">>digraph6<<|&[?-~]++\s*+(?:\n|$)"),
    "modelstring": Format(
        "model_string", (), "\n[:", r"""(?:\[1\]\s++)?["']?\[[^\[\]\n]++\](?:\s*+\[|["']?\s*+$)"""
    ),
    "dagitty": Format("dagitty", ("dagitty", "dag"), "\n;,-[{", rf"(?:dag|pdag|mag|pag)\b{_NAME}\{{"),
    "dot": Format("dot", ("dot", "gv"), "\n;,-[{", rf"(?:strict\s++)?(?:di)?graph\b{_NAME}(?:\{{|/[/*])"),
    "gml": Format("gml", ("gml",), "\n[", r"(?:(?:creator|version)\s.*+\s*+){0,9}graph\s*+\["),
    "graphml": Format("graphml", ("graphml", "graphmlz"), "<", r"(?=<)(?s:.{0,9999}?)<(?:\w+:)?graphml\b"),
    "xmlbif": Format("xmlbif", ("xmlbif", "bifxml", "xbif", "xml"), "<", r"(?=<)(?s:.{0,9999}?)<bif\b"),
    "bif": Format("bif", ("bif",), '{"/', r"(?:network|variable)\s[^{<>]{0,200}\{"),
    "hugin": Format(
        "hugin", ("net", "hugin", "oobn"), '{"%', r"net\s*+\{|(?:class|(?:\w++\s++)?node)\s++\w++\s*+\{"
    ),
    "tetrad": Format("tetrad", ("tetrad",), "\n;,", r"(?:.*+\n){0,20}?\s*+graph nodes:"),
    "literal": Format("literal", (), '\n;,-"→←↔'),
    "csv": Format("table", ("csv", "tsv", "tab", "edgelist", "edges", "ncol"), "\n"),
    "edges": Format("edge_list", (), "\n"),
    "matrix": Format("matrix", (), "\n"),
}
_HEAD = 2_000_000
_ALIASES = {"digraph6": "d6", "bnlearn": "modelstring", "edgelist": "edges", "adjacency": "matrix"}
_BY_EXTENSION = {extension: name for name, entry in FORMATS.items() for extension in entry.extensions}
_PREAMBLE = re.compile(r"(?>\s++|(?:#|%|//).*+|/\*(?s:.*?)\*/)*+")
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
        if entry.opening and _compiled(entry.opening).match(text, preamble.end()):
            return name
    return None


@cache
def _compiled(opening: str) -> re.Pattern[str]:
    return re.compile(opening, re.IGNORECASE)


def detect_format(text: str, path: str) -> str:
    """Content decides, since `.txt`, `.xml` and `.net` mean many things. A table may begin with anything."""
    text = text[:_HEAD]
    named = format_by_extension(path)
    if named == "csv":
        return named
    if found := format_by_opening(text) or named:
        return found
    title, _, rest = text.lstrip().partition("\n")
    if title.startswith("<"):
        return "graphml"
    # The format's own parser is the one to complain of a title.
    if not ARROW.search(title) and (found := format_by_opening(rest)):
        return found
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
    if len(text) > MAX_DELIMITERS:
        for delimiter in FORMATS[file_format].delimiters:
            check_limit(text.count(delimiter), MAX_DELIMITERS, f"of the character {delimiter!r}")
    return _parser(file_format)(text)


@cache
def _parser(file_format: str) -> Callable[[str], MarkedGraph]:
    module = import_module(f"dagiso_cli.readers.graphs.{FORMATS[file_format].module}")
    return cast(Callable[[str], MarkedGraph], module.parse)
