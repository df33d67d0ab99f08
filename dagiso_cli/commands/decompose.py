"""`dagiso decompose`"""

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


@click.command(short_help="Split the ideal of a graph's relations into primary components.")
@relations_options
@algebra_options
def decompose(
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
    """Print the primary components of I_G over QQ, the model's first.

    A component that does not contain the model is spurious, and the principal minors that vanish on it are
    named. The ideal of an embedded component is one choice among many.

    Graphs of 5 nodes take about a second. From 6 on some take very long, so set a --timeout.

    \b
    Example:
      dagiso decompose '1->2->3->4, 2->4'
    """
    with commands.watchdog.watched(timeout, memory) as budget:
        model = models.kinds.model_of(reader.graph(g, hidden), cyclic)
        check_format(output_format, script, model, correlation)
        ideals.linear.decomposition.check_reach(model)
        budget.reach("finding the relations")
        found = ideals.linear.relations.find_relations(
            model, relations, correlation, listed_names(order, model.graph) if order else None, budget
        )
        components = [] if script else ideals.linear.decomposition.primary_decomposition(found, budget)
    if script:
        emit_script(found.numbers, ideals.linear.decomposition.decomposition_program(found, standalone=True))
    else:
        emit(reports.ideals.decomposition_lines(output_format, components))
