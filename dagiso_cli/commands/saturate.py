"""`dagiso saturate`"""

from __future__ import annotations

import click

from dagiso_cli import commands, ideals, models, reports
from dagiso_cli.budget import Unfinished
from dagiso_cli.commands.algebra import algebra_options, check_format, emit_script
from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.commands.output import emit


@click.command(short_help="Compute the equations of a graph's model.")
@click.option(
    "--max-degree", type=int, metavar="D", help="Only the generators up to this degree; far faster."
)
@click.option("--hilbert", is_flag=True, help="Add the degree of the variety and its Hilbert series.")
@click.option("--explain", is_flag=True, help="Choose generators that are minors, and say why each vanishes.")
@click.option(
    "--all", "whole", is_flag=True, help="List every generator in the text, however many there are."
)
@click.option(
    "--method",
    type=click.Choice(["elimination", "saturation"]),
    default="elimination",
    show_default=True,
    help="saturation is Theorem 1 as it stands: the same ideal, more slowly.",
)
@algebra_options
def saturate(
    g: str,
    max_degree: int | None,
    hidden: tuple[str, ...],
    cyclic: bool,
    explain: bool,
    hilbert: bool,
    whole: bool,
    method: ideals.vanishing.Method,
    correlation: bool,
    script: bool,
    timeout: float | None,
    memory: float | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Print minimal generators over QQ of p_G, the ideal of all polynomials that vanish on G's model.

    With hidden nodes or bidirected edges it is the ideal of the observed covariances. Every result is exact.
    If time or memory runs out, it prints the generators proved so far, marked as partial, and exits 3.
    Past 40 generators the text describes them, mostly as bounds on ranks, and --all lists them.

    \b
    Examples:
      dagiso saturate '1->2->3->4, 2->4' --explain
      dagiso saturate 'a<-h->b, c<-h->d' --hidden h
    """
    if script and (explain or hilbert):
        option = "--explain" if explain else "--hilbert"
        raise click.UsageError(f"{option} is not all done in Macaulay2, so --script cannot show it.")
    try:
        with commands.watchdog.watched(timeout, memory) as budget:
            model = models.kinds.any_model(reader.graph(g, hidden), cyclic)
            check_format(output_format, script, model, correlation)
            budget.reach("choosing a method")
            if script:
                emit_script(*ideals.vanishing.vanishing_script(model, correlation, max_degree, method))
                return
            result = ideals.vanishing.vanishing_ideal(
                model,
                correlation=correlation,
                max_degree=max_degree,
                explain=explain,
                hilbert=hilbert,
                method=method,
                budget=budget,
            )
    except Unfinished as stop:
        if stop.partial:
            emit(reports.ideals.vanishing_lines(output_format, stop.partial, whole))
        raise
    emit(reports.ideals.vanishing_lines(output_format, result, whole))
