"""A graph from a file, standard input or a literal."""

import gc
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from dagiso_cli.errors import InputError
from dagiso_cli.models.dag import Dag
from dagiso_cli.models.latent import LatentDag
from dagiso_cli.readers import formats
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt
from dagiso_cli.readers.source import read_text
from dagiso_cli.readers.validation import to_dag, to_latent_dag

Source = str | os.PathLike[str]
Model = TypeVar("Model", Dag, LatentDag)


def read_graph(
    source: Source, file_format: str | None = None, *, transpose: bool = False, pdag: bool = False
) -> Dag:
    """The DAG in a file of any known format, on standard input (`-`) or in a literal.

    A partly directed graph gives one DAG of its model. An adjacency matrix is read as row -> column,
    or the other way with `transpose`. With `pdag`, opposite arrows are an undirected edge.

    >>> read_graph("1->2->3->4, 2->4").edges
    (('1', '2'), ('2', '3'), ('2', '4'), ('3', '4'))
    """
    return read_document(open_document(source, file_format, transpose, pdag), to_dag)


def read_latent_graph(
    source: Source, file_format: str | None = None, *, transpose: bool = False, pdag: bool = False
) -> LatentDag:
    """As `read_graph`, but keeping the graph's latent nodes and bidirected edges.

    >>> read_latent_graph("1->2->3->4, 2<->4").bidirected
    (('2', '4'),)
    """
    return read_document(open_document(source, file_format, transpose, pdag), to_latent_dag)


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


def read_document(
    document: Document,
    validate: Callable[[MarkedGraph], Model],
    note: Callable[[str], None] | None = None,
) -> Model:
    """Parse and validate. `note` is told, in one line, of the choices made in reading."""
    # A parser makes many small objects and next to no garbage, so collecting only slows it down.
    collecting = gc.isenabled()
    gc.disable()
    try:
        graph = formats.parse_as(document.file_format, document.text)
        graph.apply_options(document.transpose, document.pdag)
        model = validate(graph)
    except InputError as error:
        raise placed(error, document.place) from None
    finally:
        if collecting:
            gc.enable()
    if note and graph.notes:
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
