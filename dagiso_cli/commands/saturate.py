"""`dagiso saturate`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.algebra import algebra_options, emit_script, watched
from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.commands.output import emit

if TYPE_CHECKING:
    from dagiso_cli.algebra.problem import Method


@click.command(short_help="Compute the equations of a DAG's model.")
@click.option(
    "--max-degree", type=int, metavar="D", help="Only the generators up to this degree; far faster."
)
@click.option("--hidden", multiple=True, metavar="A,B", help="Nodes that are not observed. May be repeated.")
@click.option("--explain", is_flag=True, help="Choose generators that are minors, and say why each vanishes.")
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
    explain: bool,
    method: Method,
    correlation: bool,
    script: bool,
    timeout: float | None,
    memory: float | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Print minimal generators over QQ of p_G, the ideal of all polynomials that vanish on G's model.

    With hidden nodes or bidirected edges it is the ideal of the observed covariances. Every result is exact.

    \b
    Examples:
      dagiso saturate '1->2->3->4, 2->4' --explain
      dagiso saturate 'a<-h->b, c<-h->d' --hidden h
    """
    from dagiso_cli.algebra.problem import pose
    from dagiso_cli.algebra.vanishing import vanishing_ideal, vanishing_script
    from dagiso_cli.reports.ideals import vanishing_lines

    graph = reader.graph(g)
    names = _hidden_names(hidden, graph.nodes)
    if script:
        if explain:
            raise click.UsageError("--explain does not run in Macaulay2, so --script cannot show it.")
        problem = pose(graph, names, correlation, max_degree, method)
        emit_script(problem.dag.nodes, vanishing_script(problem), output_format)
        return
    with watched(timeout, memory, _advice(max_degree, correlation, method)) as budget:
        result = vanishing_ideal(
            graph,
            hidden=names,
            correlation=correlation,
            max_degree=max_degree,
            explain=explain,
            method=method,
            budget=budget,
        )
    emit(vanishing_lines(output_format, result))


def _hidden_names(words: tuple[str, ...], nodes: tuple[str, ...]) -> list[str]:
    """Each word is one node's name, commas and all, or else a list of names."""
    lists = ([word] if word in nodes else map(str.strip, word.split(",")) for word in words)
    return [name for names in lists for name in names if name]


def _advice(max_degree: int | None, correlation: bool, method: Method) -> str:
    if method == "saturation":
        return "the default --method is far faster"
    if correlation:
        return "it is faster without --correlation, and faster still with --max-degree 2 or 3"
    return (
        "try a lower --max-degree" if max_degree else "--max-degree 2 or 3 gives the generators of low degree"
    )
