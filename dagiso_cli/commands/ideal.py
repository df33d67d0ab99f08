"""`dagiso ideal`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.algebra import algebra_options, emit_script, relations_option, watched
from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.commands.output import emit

if TYPE_CHECKING:
    from dagiso_cli.algebra.relations import Relations


@click.command(short_help="Print the minors that a DAG's independences impose.")
@relations_option
@algebra_options
def ideal(
    g: str,
    relations: Relations,
    correlation: bool,
    script: bool,
    timeout: float | None,
    memory: float | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Print I_G: the minors of the covariance matrix that G's relations impose, each beside its statement.

    They vanish on the model, but may also vanish on spurious singular matrices. `saturate` removes those.

    \b
    Example:
      dagiso ideal '1->2->3->4, 2->4'
    """
    from dagiso_cli.algebra.relations import relations_ideal, relations_script
    from dagiso_cli.reports.ideals import relations_lines

    dag = reader.dag(g)
    if script:
        emit_script(dag.nodes, relations_script(dag, relations, correlation), output_format)
        return
    with watched(timeout, memory) as budget:
        result = relations_ideal(dag, relations, correlation=correlation, budget=budget)
    emit(relations_lines(output_format, result, relations, [dag.nodes[v] for v in dag.order]))
