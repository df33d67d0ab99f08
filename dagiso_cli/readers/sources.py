"""A graph from a file, standard input or a literal."""

import gc
import os
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

from dagiso_cli.errors import InputError, note
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.readers import formats
from dagiso_cli.readers.marked import LineError, excerpt
from dagiso_cli.readers.source import read_text
from dagiso_cli.readers.validation import to_graph

Source: TypeAlias = str | os.PathLike[str]
# networkx has no types of its own, and importing it only to name DiGraph would cost 100 ms.
GraphLike: TypeAlias = Graph | Source | Any


def as_graph(graph: GraphLike) -> Graph:
    """A Graph as it is; a literal, a file or a networkx graph read. Each public function starts here."""
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, str | os.PathLike):
        return read_source(graph)
    if not (hasattr(graph, "is_directed") and graph.is_directed()):
        raise InputError(
            f"expected a literal, a path, a Graph or a networkx DiGraph, not {type(graph).__name__}"
        )
    return Graph(
        [(str(tail), str(head)) for tail, head in graph.edges()], map(str, graph.nodes), ordered=False
    )


def read_source(
    source: Source, file_format: str | None = None, transpose: bool = False, pdag: bool = False
) -> Graph:
    """The graph in a file, on standard input (`-`) or in a literal, as it is written."""
    return read_document(open_document(source, file_format, transpose, pdag))


@dataclass(frozen=True)
class Document:
    """Text, where it came from and how to read it."""

    place: str
    text: str
    file_format: str
    transpose: bool
    pdag: bool


def open_document(source: Source, file_format: str | None, transpose: bool, pdag: bool) -> Document:
    """Fetch the text and settle its format. A literal always shows its own."""
    chosen = file_format and formats.format_named(file_format)
    path = os.fspath(source)
    if isinstance(source, str) and _is_literal(source):
        place = source if len(source) <= 60 and source.isprintable() else excerpt(source)
        return Document(place, source, formats.format_by_opening(source) or "literal", transpose, pdag)
    place = "standard input" if path == "-" else path or "''"
    try:
        if path != "-" and not os.path.lexists(path):
            hint = "" if re.search(r"[./]", path) else "; a graph may also be a quoted literal such as 'a->b'"
            raise InputError(f"no such file{hint}")
        text = read_text(path)
        if not text or text.isspace():
            raise InputError("empty; expected a graph")
    except InputError as error:
        raise placed(error, place) from None
    return Document(place, text, chosen or formats.detect_format(text, path), transpose, pdag)


def read_document(document: Document) -> Graph:
    """Parse and check, with a note of the choices made in reading."""
    # A parser makes many small objects and next to no garbage, so collecting only slows it down.
    collecting = gc.isenabled()
    gc.disable()
    try:
        graph = formats.parse_as(document.file_format, document.text)
        graph.apply_options(document.transpose, document.pdag)
        model = to_graph(graph, document.place, document.file_format != "literal")
    except InputError as error:
        raise placed(error, document.place) from None
    finally:
        if collecting:
            gc.enable()
    if graph.notes:
        note(f"{document.place}: {'; '.join(graph.notes)}")
    return model


def placed(error: InputError, place: str, line: int = 0) -> InputError:
    """The error with its file and line in front."""
    line = line or (error.line if isinstance(error, LineError) else 0)
    return InputError(f"{place}: line {line}: {error}" if line else f"{place}: {error}")


def _is_literal(source: str) -> bool:
    """A mistyped file name must never pass for a graph, so a literal has to show that it is one."""
    if source == "-" or os.path.lexists(source):
        return False
    if formats.format_by_opening(source):
        return True
    if formats.format_by_extension(source) or source.lower().endswith((".txt", ".gz", ".dat", ".xlsx")):
        return False
    if source.startswith('"') or re.search("->|<-|[→←↔]", source):
        return True
    return not re.search(r"[/\\]", source) and bool(formats.ARROW.search(source) or "," in source)
