"""`dagiso holds`"""

import re

import click

from dagiso_cli import api, commands, readers, reports
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, timeout_option


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A polynomial may begin with a minus sign, and is no option for that."""
        marked = [f" {word}" if re.fullmatch("(?s)-[^-].*", word) and word != "-h" else word for word in args]
        return super().parse_args(ctx, marked)


@click.command(cls=_Command, short_help="Decide whether an independence or an equation holds in a model.")
@graph_argument("g")
@click.argument("claim")
@hidden_option
@cyclic_option
@click.option("--correlation", is_flag=True, help="Take the claim to be about the correlations.")
@timeout_option()
@format_option()
@reading_options
def holds(
    g: str,
    claim: str,
    hidden: tuple[str, ...],
    cyclic: bool,
    correlation: bool,
    timeout: float | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Decide whether CLAIM is true on all of G's model: exit 0 if it is, and 1 if not. No ideal is computed.

    CLAIM is an independence, 'a _||_ b, c | d', or an equation in the covariances, or - for standard input.
    Write a covariance as cov(a,b), s[a,b], s13 or in any way that dagiso prints it, a correlation as
    cor(a,b), and a minor as det S[a,b; c,d]. Quote a name that is not one word: cov("a b", c).
    With --discrete, write a cell as p_1_2_1, a margin as p_1_+_1, or either as P(a=1, c=1) or P(a=1 | c=1).

    \b
    Examples:
      dagiso holds '1->2->3->4, 2->4' '1 _||_ 3, 4 | 2'
      dagiso holds 'a<-h->b, c<-h->d' 'cov(a,b)*cov(c,d) = cov(a,c)*cov(b,d)' --hidden h
      dagiso holds 'a->b->c' 'P(c=1 | a=1, b=2) = P(c=1 | b=2)' --discrete
    """
    if g == claim == "-":
        raise click.UsageError("Standard input can hold the graph or the claim, but not both.")
    with commands.watchdog.watched(timeout) as budget:
        graph = reader.graph(g, hidden)
        text = readers.source.read_text("-") if claim == "-" else claim
        decision = api.claims.holds(graph, text, cyclic=cyclic, correlation=correlation, budget=budget)
    emit(reports.claims.decision_lines(output_format, decision))
    if not decision:
        raise click.exceptions.Exit(1)
