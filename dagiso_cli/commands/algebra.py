"""What `ideal`, `saturate` and `decompose` share."""

from __future__ import annotations

from dataclasses import replace

import click

from dagiso_cli import models, reports
from dagiso_cli.commands.graphs import cyclic_option, graph_argument, hidden_option, reading_options
from dagiso_cli.commands.output import Command, format_option, stream, timeout_option


def relations_options(command: Command) -> Command:
    click.option(
        "--order",
        multiple=True,
        metavar="A,B",
        help="The topological order of the sorted relations; by default it takes the first name that it can.",
    )(command)
    return click.option(
        "--relations",
        type=click.Choice(["sorted", "local", "global", "trek"]),
        default="sorted",
        show_default=True,
        help="sorted: each node against the earlier ones, given its parents. local: each node against its"
        " non-descendants. global: all d-separations, of sets too. trek: all trek separations."
        " Only the last two take hidden variables and feedback loops.",
    )(command)


def algebra_options(command: Command) -> Command:
    for decorate in (
        reading_options,
        format_option("latex", "m2", "singular", "sympy"),
        click.option(
            "--memory",
            type=float,
            metavar="GB",
            help="Cap the memory of each process; half of the machine's by default.",
        ),
        timeout_option(),
        click.option(
            "--script", is_flag=True, help="Print a standalone Macaulay2 program instead of running it."
        ),
        click.option("--correlation", is_flag=True, help="Set the diagonal of the covariance matrix to 1."),
        cyclic_option,
        hidden_option,
        graph_argument("g"),
    ):
        command = decorate(command)
    return command


def check_format(output_format: str, script: bool, model: models.model.AnyModel, correlation: bool) -> None:
    """Before any work."""
    if script and output_format not in ("text", "m2"):
        raise click.UsageError(
            f"--script prints a Macaulay2 program, so it takes no --format {output_format}."
        )
    if script or output_format in ("m2", "singular"):
        reports.systems.check_ring(
            "m2" if script else output_format, replace(model.ring, correlation=correlation)
        )


def emit_script(numbers: dict[str, int], program: str) -> None:
    """A program, after a legend of the numbers that it gives to the nodes."""
    stream([*reports.systems.legend("m2", numbers), program.rstrip()])
