"""`dagiso decompose`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.algebra import algebra_options, emit_script, relations_option, watched
from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.commands.output import emit

if TYPE_CHECKING:
    from dagiso_cli.algebra.relations import Relations


@click.command(short_help="Split the ideal of a DAG's relations into primary components.")
@relations_option
@algebra_options
def decompose(
    g: str,
    relations: Relations,
    correlation: bool,
    script: bool,
    timeout: float | None,
    memory: float | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Print the primary components of I_G over QQ, the model's first.

    Every other component is spurious: some principal minors vanish on it, and they are named. The ideal of
    an embedded component is one choice among many.

    Graphs of 5 nodes take about a second. From 6 on some take very long, so set a --timeout.

    \b
    Example:
      dagiso decompose '1->2->3->4, 2->4'
    """
    from dagiso_cli.algebra.decomposition import decomposition_script, primary_decomposition
    from dagiso_cli.reports.ideals import decomposition_lines

    dag = reader.dag(g)
    if script:
        emit_script(dag.nodes, decomposition_script(dag, relations, correlation), output_format)
        return
    with watched(timeout, memory, "`dagiso saturate` gives the model's component alone") as budget:
        components = primary_decomposition(dag, relations, correlation=correlation, budget=budget)
    emit(decomposition_lines(output_format, components))
