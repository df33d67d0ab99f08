"""`dagiso fit`"""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import click

from dagiso_cli import api, commands, fitting, reports
from dagiso_cli.commands.data import DataReader, data_options
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    listed_names,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, timeout_option
from dagiso_cli.errors import EngineError, InputError, note


@click.command(short_help="Fit and test a model on data or on a covariance matrix.")
@graph_argument("g")
@click.argument("data", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--against",
    type=click.Path(readable=False, allow_dash=True),
    metavar="H",
    help="Compare with the model H, by AIC and BIC and, if they are nested, by the likelihood ratio.",
)
@click.option(
    "--effect",
    "effects",
    nargs=2,
    multiple=True,
    metavar="X Y",
    help="Estimate the total, direct and indirect effect of X on Y. May be repeated. By default these are the"
    " file's exposure and outcome.",
)
@click.option("--suggest", is_flag=True, help="Say which edge to add, by score tests.")
@click.option(
    "--alpha", type=float, default=0.05, show_default=True, metavar="A", help="The level of the test."
)
@data_options
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="K",
    help="List the K worst constraints, and the K best suggestions.",
)
@click.option(
    "--estimator", metavar="ML", help="Use plain maximum likelihood even if the model's script asks for more."
)
@timeout_option()
@format_option("latex", "svg", "tikz")
@hidden_option
@cyclic_option
@reading_options
def fit(
    g: str,
    data: str,
    against: str | None,
    effects: tuple[tuple[str, str], ...],
    suggest: bool,
    alpha: float,
    data_reader: DataReader,
    top: int | None,
    estimator: str | None,
    timeout: float | None,
    output_format: str,
    hidden: tuple[str, ...],
    cyclic: bool,
    reader: GraphReader,
) -> None:
    """Fit the Gaussian model of G to DATA by maximum likelihood, and test it.

    DATA is a table with a column named for each observed node, or - for standard input. Other columns are
    not read. G may have hidden nodes, bidirected edges, and fixed or tied parameters. With
    --undirected its -- edges are the entries of a concentration matrix.

    The likelihood-ratio test of the whole model decides: exit 1 if it rejects at level A, and else 0. For a
    DAG its p-value is exact for independent Gaussian rows, however few; for another model it is corrected
    for their number. A fit that does not converge, or that passes only with a negative variance or another
    improper value, has no verdict: exit 3.

    Then come the model's constraints (independences, tetrads and other minors), worst first and with Holm's
    adjustment, the fit indices, and the coefficients. One that the data cannot determine gets no number.

    \b
    Example:
      dagiso fit '1->2->3->4, 2->4' examples/example2.csv
    """
    if output_format in ("svg", "tikz") and (against or effects or suggest or top):
        raise click.UsageError("A drawing cannot show --against, --effect, --suggest or --top.")
    if [g, data, against].count("-") > 1:
        raise InputError("standard input can hold a graph or the data, not both")
    with commands.watchdog.watched(timeout) as budget:
        with warnings.catch_warnings(record=True) as notes:
            written = [reader.graph(source) for source in (g, against) if source is not None]
        # Constrained means are refused below, and the reader's note on them would say it twice.
        for each in () if any(graph.analysis.means for graph in written) else notes:
            note(str(each.message))
        known = {name for each in written for name in each.nodes}
        # A name is hidden in each graph that has it, and refused if neither has.
        graphs = [
            reader.hiding(
                each, [v for v in listed_names(hidden, each) if v in each.position or v not in known]
            )
            for each in written
        ]
        request = api.fitting.checked_request(graphs, cyclic, alpha, estimator, top, effects, suggest)
        budget.reach("reading the data")
        sample = data_reader.sample(data, graphs[0])
        result = api.fitting.answer(request, sample, budget)
        budget.reach("writing the result")
        lines = list(_lines(result, output_format, top))
    emit(lines)
    if output_format in ("svg", "tikz") and result.rejected:
        note(f"the drawing does not show that the model is {reports.fit_content.verdict(result, str)}")
    if result.rejected is None:
        raise EngineError(f"no verdict: {result.problems[0]}")
    if result.against and not result.against.fit.converged:
        raise EngineError(f"no comparison: H {result.against.fit.problems[0]}")
    if result.against and result.against.relation == "undecided":
        raise EngineError("no test of G against H: it is undecided whether one is nested in the other")
    if result.rejected:
        raise click.exceptions.Exit(1)


def _lines(result: fitting.results.Fit, output_format: str, top: int | None) -> Iterable[str]:
    if output_format == "json":
        return reports.fit.fit_json(result)
    if output_format == "svg":
        return [reports.drawing.svg.svg_fit(result)]
    if output_format == "tikz":
        return [reports.drawing.tikz.tikz_fit(result)]
    return (reports.fit.fit_text if output_format == "text" else reports.fit.fit_latex)(result, top)
