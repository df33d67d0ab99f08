"""`dagiso iso`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.graphs import GraphReader, graph_argument, reading_options
from dagiso_cli.commands.output import emit, format_option

if TYPE_CHECKING:
    from dagiso_cli.isomorphism.verdict import Method


@click.command(short_help="Say whether two DAGs are the same model up to relabelling, and why.")
@graph_argument("g")
@graph_argument("h")
@click.option(
    "--method",
    type=click.Choice(["random", "exact", "ideal"]),
    default="random",
    show_default=True,
    help="random: the GF(p) test, confirmed exactly; it hands large or very symmetric graphs to exact."
    " exact: canonical forms of the CPDAGs. ideal: the vanishing ideals, in Macaulay2, for small graphs.",
)
@click.option("--keep-labels", is_flag=True, help="Ask only whether G and H are equivalent as labelled.")
@click.option("--seed", type=int, default=0, metavar="N", help="The seed of the random point.")
@click.option("--prime", type=int, metavar="P", help="The size of its field; 2^31 - 1 by default.")
@format_option("latex")
@reading_options
def iso(
    g: str,
    h: str,
    method: Method,
    keep_labels: bool,
    seed: int,
    prime: int | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Say whether G and H are the same DAG, equivalent as labelled, isomorphic, or none of these.

    A yes (exit 0) gives the relabelling, and the edges to reverse after it to turn G into H. A no (exit 1)
    gives the simplest difference. If the node names agree but the models do not, an independence that holds
    in only one is given too. Every answer is exact: no seed or prime changes the output.

    \b
    Example:
      dagiso iso '1->2->3->4, 2->4' 'a->b->c->d, a->c'
    """
    from dagiso_cli.isomorphism.verdict import compare
    from dagiso_cli.models.points import DEFAULT_PRIME
    from dagiso_cli.reports.verdicts import verdict_json, verdict_text

    if g == h == "-":
        raise click.UsageError("Standard input can hold only one of the two graphs.")
    first, second = reader.dag(g), reader.dag(h)
    prime = DEFAULT_PRIME if prime is None else prime
    verdict = compare(first, second, method=method, keep_labels=keep_labels, seed=seed, prime=prime)
    if output_format == "latex":
        from dagiso_cli.reports.models_latex import verdict_latex

        emit(verdict_latex(verdict))
    else:
        emit([verdict_json(verdict)] if output_format == "json" else verdict_text(verdict))
    if not verdict:
        raise click.exceptions.Exit(1)
