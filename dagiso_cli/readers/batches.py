"""Many graphs from one source: one on each line, or else one in the whole file."""

import re
from collections.abc import Iterator
from itertools import islice

from dagiso_cli.errors import InputError, note
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.readers import formats
from dagiso_cli.readers.graphs import json_graph, model_string
from dagiso_cli.readers.sources import Document, Source, open_document, placed, read_document
from dagiso_cli.readers.validation import to_graph

_LINE = re.compile(r"[^\s].*")
_SAMPLE = 20


def read_graphs(
    source: Source,
    file_format: str | None = None,
    *,
    transpose: bool = False,
    pdag: bool = False,
) -> Iterator[tuple[str, Graph | InputError]]:
    """Each graph with its place, `file` or `file:line`. A bad one comes as its error, and reading goes on.

    >>> [(place, len(dag.nodes)) for place, dag in read_graphs("1->2->3->4, 2->4")]
    [('1->2->3->4, 2->4', 4)]
    """
    try:
        document = open_document(source, file_format, transpose, pdag)
        if not _has_a_graph_per_line(document, chosen=bool(file_format) or source == "-"):
            yield document.place, read_document(document)
            return
    except InputError as error:
        yield str(source), error
        return
    prefix = "stdin" if source == "-" else document.place
    noted = set()
    for number, line in _lines(document.text):
        result: Graph | InputError
        try:
            graph = formats.parse_as(_line_format(line), line)
            graph.apply_options(transpose, pdag)
            result = to_graph(graph, f"{document.place}: line {number}", _line_format(line) != "literal")
            if graph.readings and graph.readings not in noted:
                noted.add(graph.readings)
                note(f"{document.place}: {graph.notes[0]}")
        except InputError as error:
            result = placed(error, document.place, number)
        yield f"{prefix}:{number}", result


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    number, counted = 1, 0
    for match in _LINE.finditer(text):
        number += text.count("\n", counted, match.start())
        counted = match.end()
        if match[0][0] != "#":
            yield number, match[0].rstrip()


def _line_format(line: str) -> str:
    if line[0] in "{&":
        return "json" if line[0] == "{" else "d6"
    if ("{" in line or "[" in line or line[0] == ">") and (found := formats.format_by_opening(line)):
        return found
    if line[0] == "[":
        return "modelstring"
    if not (formats.ARROW.search(line) or "," in line or line[0] == '"'):
        raise InputError("not a graph; expected JSON, digraph6, a model string or a literal such as a->b")
    return "literal"


def _is_whole_graph(line: str) -> bool:
    """Whether the line, which is not a literal, could hardly be part of a larger graph."""
    found = formats.format_by_opening(line)
    if found == "json":
        return bool(re.search(r'^\[\[|"(?:nodes|edges|arcs)"', line)) and json_graph.is_one_value(line)
    return found in ("d6", "modelstring") or (found in ("dagitty", "dot") and line.endswith("}"))


def _has_a_graph_per_line(document: Document, chosen: bool) -> bool:
    """Judged on several lines, so that a bad first line does not spoil the rest."""
    lines = [line for _, line in islice(_lines(document.text), _SAMPLE)]
    if len(lines) < 2:
        return False
    match document.file_format:
        case "d6":
            return True
        case "modelstring":
            return not model_string.is_wrapped(document.text)
        case "json":
            literals = (line for line in lines if '"' not in line and formats.ARROW.search(line))
            has_graphs = any(map(_is_whole_graph, lines)) or any(literals)
            return has_graphs and not json_graph.is_one_value(document.text)
        case "dagitty" | "dot" | "csv":
            return any(map(_is_whole_graph, lines))
        case "literal":
            if all(line.endswith((",", ";")) for line in lines[:-1]):
                return False
            if chosen or any(_is_whole_graph(x) or "," in x or formats.ARROW.findall(x)[1:] for x in lines):
                return True
            raise InputError(
                f"{document.place}: each line may be an edge or a whole graph; end the lines with"
                " commas for one graph, or add --from literal for many"
            )
    return False
