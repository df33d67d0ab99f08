"""Reading a graph for a question that the CPDAG answers only when every variable is observed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.errors import InputError

if TYPE_CHECKING:
    from dagiso_cli.models.dag import Dag


def observed_dag(reader: GraphReader, source: str, command: str) -> Dag:
    """The graph, unless it has hidden nodes or bidirected edges."""
    graph = reader.latent_dag(source)
    if graph.hidden or graph.bidirected:
        mark = (
            f"{graph.hidden[0]} is hidden" if graph.hidden else "has {} <-> {}".format(*graph.bidirected[0])
        )
        raise InputError(
            f"{'standard input' if source == '-' else source[:200]}: {mark}, and {command} works on CPDAGs,"
            " which do not describe models with hidden variables; `dagiso saturate` gives their equations,"
            " and `dagiso show --format svg` draws them"
        )
    return graph.dag
