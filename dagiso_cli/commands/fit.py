"""`dagiso fit`"""

import os
from typing import Literal

import click

from dagiso_cli.commands.graphs import GraphReader, graph_argument, reading_options
from dagiso_cli.commands.output import emit, format_option
from dagiso_cli.errors import InputError


@click.command(short_help="Test a model on data or on a covariance matrix.")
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
@click.option("--top", type=click.IntRange(min=1), metavar="K", help="List only the K worst independences.")
@format_option("latex")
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
    reader: GraphReader,
) -> None:
    """Test the Gaussian model of the DAG G on DATA.

    DATA is a table with a column named for each node, or - for standard input. Other columns are ignored.

    The likelihood-ratio test of the whole model decides: exit 1 if it rejects at level A, and else 0. Its
    p-value is exact for independent Gaussian rows, however few, and is the same for equivalent DAGs. Each
    independence that G imposes, one per missing edge, then gets a t-test with Holm's adjustment, worst first.

    Every node must be observed: a graph with hidden variables is refused.

    \b
    Example:
      dagiso fit '1->2->3->4, 2->4' examples/example2.csv
    """
    # The matrices are small: threads in BLAS cost more than they save, and make the last digits vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from dagiso_cli.fitting import likelihood
    from dagiso_cli.readers.data.samples import read_data
    from dagiso_cli.reports.fit import fit_json, fit_latex, fit_text

    likelihood.check_alpha(alpha)
    if g == data == "-":
        raise InputError("standard input can hold the graph or the data, not both")
    dag = reader.dag(g)
    sample = read_data(data, dag, samples=samples, decimal=decimal, drop_incomplete=drop_incomplete)
    result = likelihood.fit(dag, sample, alpha=alpha)
    if empty := sample.empty_lines:
        click.echo(
            f"dagiso: rows with no values, skipped: {len(empty)}, the first on line {empty[0]}", err=True
        )
    emit({"text": fit_text, "json": fit_json, "latex": fit_latex}[output_format](result, top))
    if result.rejected:
        raise click.exceptions.Exit(1)
