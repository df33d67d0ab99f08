"""`dagiso fit`"""

import os
from typing import Literal

import click

from dagiso_cli import api, readers, reports
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option
from dagiso_cli.errors import EngineError, InputError, note


@click.command(short_help="Fit and test a model on data or on a covariance matrix.")
@graph_argument("g")
@click.argument("data", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--alpha", type=float, default=0.05, show_default=True, metavar="A", help="The level of the test."
)
@click.option(
    "--samples", type=int, metavar="N", help="DATA is the covariance or correlation matrix of N rows."
)
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, for numbers like 1,234."
)
@click.option("--drop-incomplete", is_flag=True, help="Leave out rows with missing values, and say how many.")
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="List the K worst constraints.")
@format_option("latex")
@hidden_option
@cyclic_option
@reading_options
def fit(
    g: str,
    data: str,
    alpha: float,
    samples: int | None,
    decimal: Literal["point", "comma"] | None,
    drop_incomplete: bool,
    top: int | None,
    output_format: str,
    hidden: tuple[str, ...],
    cyclic: bool,
    reader: GraphReader,
) -> None:
    """Fit the Gaussian model of G to DATA by maximum likelihood, and test it.

    DATA is a table with a column named for each observed node, or - for standard input. Other columns are
    ignored. G may have hidden nodes and bidirected edges.

    The likelihood-ratio test of the whole model decides: exit 1 if it rejects at level A, and else 0. For a
    DAG its p-value is exact for independent Gaussian rows, however few; with hidden variables it is corrected
    for their number. A fit that does not converge, or that passes only with a negative variance or another
    improper value, has no verdict: exit 3.

    Then come the model's constraints (independences, tetrads and other minors), worst first and with Holm's
    adjustment, the fit indices, and the coefficients. One that the data cannot determine gets no number.

    \b
    Example:
      dagiso fit '1->2->3->4, 2->4' examples/example2.csv
    """
    # The matrices are small: threads in BLAS cost more than they save, and make the last digits vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if g == data == "-":
        raise InputError("standard input can hold the graph or the data, not both")
    graph = reader.graph(g, hidden)
    models = api.fitting.models_to_fit(graph, None, cyclic, alpha)
    sample = readers.data.samples.read_data(
        data, graph.sorted(), samples=samples, decimal=decimal, drop_incomplete=drop_incomplete
    )
    result = api.fitting.fit_models(graph, models, sample, alpha, top, None)
    if empty := sample.empty_lines:
        note(f"rows with no values, skipped: {len(empty)}, the first on line {empty[0]}")
    if output_format == "json":
        emit(reports.fit.fit_json(result))
    else:
        emit((reports.fit.fit_text if output_format == "text" else reports.fit.fit_latex)(result, top))
    if result.rejected is None:
        raise EngineError(f"no verdict: {result.problems[0]}")
    if result.rejected:
        raise click.exceptions.Exit(1)
