"""`dagiso iso`"""

from __future__ import annotations

import click

from dagiso_cli import commands, equivalence, exact, reports
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    listed_names,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, timeout_option
from dagiso_cli.errors import InputError


@click.command(short_help="Say whether two graphs are the same model up to relabelling, and why.")
@graph_argument("g")
@graph_argument("h")
@click.option("--keep-labels", is_flag=True, help="Ask only whether G and H are equivalent as labelled.")
@hidden_option
@cyclic_option
@click.option(
    "--method",
    type=click.Choice(["random", "exact", "ideal"]),
    default="random",
    show_default=True,
    help="random: the GF(p) test; it hands large or very symmetric DAGs to exact. exact: canonical forms of"
    " two DAGs or undirected graphs. ideal: the vanishing ideals, in Macaulay2, for small graphs.",
)
@timeout_option()
@click.option("--seed", type=int, default=0, metavar="N", help="The seed of the random points.")
@click.option("--prime", type=int, metavar="P", help="The size of their field for DAGs; 2^31 - 1 by default.")
@format_option("latex")
@reading_options
def iso(
    g: str,
    h: str,
    keep_labels: bool,
    hidden: tuple[str, ...],
    cyclic: bool,
    method: equivalence.verdict.Method,
    timeout: float | None,
    seed: int,
    prime: int | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Say whether G and H are the same graph, equivalent as labelled, isomorphic, or none of these.

    A yes (exit 0) gives the relabelling, and for DAGs the edges to reverse after it to turn G into H. A no
    (exit 1) gives the simplest difference. If the node names agree but the models do not, it also gives an
    equation that holds in only one, and says whether one model lies inside the other.

    For DAGs every answer is exact. With hidden variables, cycles, or fixed or tied parameters, the models are
    linear and Gaussian and the verdict is on their equations; one that is not proved is wrong with a chance
    below 1e-12. A yes then says whether the distributions are the same too, or gives a covariance matrix
    that only one model has, or says that this is open.

    With --undirected, either graph may have undirected edges, so a chordal graph can match a DAG. With
    --discrete, a relabelling must keep each node's number of states.

    --hidden hides a name in each graph that has it.

    \b
    Examples:
      dagiso iso '1->2->3->4, 2->4' 'a->b->c->d, a->c'
      dagiso iso 'u->a, u->b, a->c' 'a<->b, a->c' --hidden u
      dagiso iso 'b ~ k*a; c ~ k*b' 'a->b->c'
      dagiso iso 'a--b--c--d--a' 'a->b->c<-d<-a' --undirected
    """
    if g == h == "-":
        raise click.UsageError("Standard input can hold only one of the two graphs.")
    with commands.watchdog.watched(timeout) as budget:
        graphs = reader.graph(g), reader.graph(h)
        names = [name for word in hidden for name in min((listed_names([word], x) for x in graphs), key=len)]
        for name in names:
            if not any(name in graph.position for graph in graphs):
                raise InputError(
                    f"--hidden: {name} is in neither graph; give exact names, separated by commas"
                )
        marked = [
            reader.hiding(graph, [name for name in names if name in graph.position]) for graph in graphs
        ]
        first, second = equivalence.choice.models_to_compare(marked, cyclic)
        budget.reach("comparing the models")
        verdict = equivalence.verdict.compare(
            first,
            second,
            method=method,
            keep_labels=keep_labels,
            seed=seed,
            prime=exact.matrices.DEFAULT_PRIME if prime is None else prime,
            budget=budget,
        )
        # This is inside the budget, since the distributions are compared only when a report asks.
        budget.reach("comparing the distributions")
        report = reports.verdicts
        if output_format == "json":
            lines = [report.verdict_json(verdict)]
        else:
            lines = list((report.verdict_latex if output_format == "latex" else report.verdict_text)(verdict))
    emit(lines)
    if not verdict:
        raise click.exceptions.Exit(1)
