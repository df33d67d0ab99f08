"""`dagiso identify`"""

import click

from dagiso_cli import commands, identifiability, reports
from dagiso_cli.budget import Unfinished
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, timeout_option


@click.command(short_help="Say which edges and effects the covariances determine.")
@graph_argument("g")
@click.option(
    "--effect",
    "effects",
    nargs=2,
    multiple=True,
    metavar="X Y",
    help="Decide the total, direct and indirect effect of X on Y. May be repeated. By default these are the"
    " file's exposure and outcome.",
)
@click.option("--formulas", is_flag=True, help="Give a formula for each edge that has one value.")
@hidden_option
@cyclic_option
@timeout_option(
    "Work for up to this many seconds, and then print what is known and exit 3. Without it, a count"
    " that stalls is left partial after a second."
)
@click.option("--seed", type=int, default=0, metavar="N", help="The seed of the random points.")
@format_option("latex")
@reading_options
def identify(
    g: str,
    effects: tuple[tuple[str, str], ...],
    formulas: bool,
    hidden: tuple[str, ...],
    cyclic: bool,
    timeout: float | None,
    seed: int,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Count the values of each edge of G that give one generic covariance matrix: one, several or infinitely
    many. Give the model's dimension, and its degree, which counts the values of all parameters together.

    An effect with one value gets a formula, and one with infinitely many gets what would mend that. The
    model is linear and Gaussian. The answer is complete, where the half-trek criterion is only sufficient.
    A hidden node has the scale that the file gives it, or else one edge out of it is taken as 1.

    \b
    Examples:
      dagiso identify 'z->x->y, x<->y' --formulas
      dagiso identify 'x->m->y, x->y, m<->y' --effect x y
    """
    try:
        with commands.watchdog.watched(timeout) as budget:
            graph = reader.graph(g, hidden)
            budget.reach("solving for the parameters")
            found = identifiability.answer.answer(graph, cyclic, effects, formulas, seed, budget)
    except Unfinished as stop:
        if stop.partial:
            emit(reports.identification.identification_lines(stop.partial, output_format))
        raise
    emit(reports.identification.identification_lines(found, output_format))
