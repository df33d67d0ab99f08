"""Reading, writing and describing graphs."""

from __future__ import annotations

from collections.abc import Iterator

from dagiso_cli import graphs, reports
from dagiso_cli.graphs.directed import as_dag, directed, unselected
from dagiso_cli.graphs.graph import Dag, Graph, LatentDag
from dagiso_cli.readers.sources import GraphLike, Source, as_graph, read_source


def read_graph(
    source: Source,
    file_format: str | None = None,
    *,
    transpose: bool = False,
    pdag: bool = False,
    cyclic: bool = False,
) -> Graph:
    return directed(read_source(source, file_format, transpose, pdag), cyclic)


def read_latent_graph(
    source: Source, file_format: str | None = None, *, transpose: bool = False, pdag: bool = False
) -> LatentDag:
    return LatentDag.of(read_graph(source, file_format, transpose=transpose, pdag=pdag))


def graph_text(graph: GraphLike, file_format: str) -> str:
    return reports.graph_formats.graph_text(as_graph(graph), file_format)


def model_id(graph: GraphLike) -> str:
    return graphs.canonical.model_id(as_dag(as_graph(graph), "model_id"))


def members(graph: GraphLike) -> Iterator[Dag]:
    return graphs.members.members(as_dag(as_graph(graph), "members"))


def implied_independences(graph: GraphLike) -> Iterator[graphs.independence.Independence[str]]:
    named = directed(unselected(as_graph(graph))).sorted()
    return (statement.named(named.nodes) for statement in graphs.separation.implied_independences(named))
