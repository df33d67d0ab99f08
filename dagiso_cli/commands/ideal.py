"""`dagiso ideal`"""

from __future__ import annotations

import click

from dagiso_cli import commands, ideals, models, reports
from dagiso_cli.commands.algebra import (
    algebra_options,
    check_format,
    emit_script,
    relations_options,
)
from dagiso_cli.commands.graphs import GraphReader, listed_names
from dagiso_cli.commands.output import emit


@click.command(short_help="Print the minors that a graph's independences impose.")
@relations_options
@algebra_options
def ideal(
    g: str,
    relations: ideals.linear.relations.Kind,
    order: tuple[str, ...],
    hidden: tuple[str, ...],
    cyclic: bool,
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
    with commands.watchdog.watched(timeout, memory) as budget:
        model = models.kinds.model_of(reader.graph(g, hidden), cyclic)
        check_format(output_format, script, model, correlation)
        chosen = listed_names(order, model.graph) if order else None
        budget.reach("finding the relations")
        found = ideals.linear.relations.find_relations(model, relations, correlation, chosen, budget)
        result = None if script else ideals.linear.relations.relations_ideal(found, budget)
    if result is None:
        emit_script(found.numbers, found.program("ideal", standalone=True))
        return
    default = [found.named.nodes[v] for v in found.named.dag.order] if found.named.dag else []
    emit(reports.ideals.relations_lines(output_format, result, relations, chosen or default))
