"""What `ideal`, `saturate` and `decompose` share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.graphs import graph_argument, reading_options
from dagiso_cli.commands.output import Command, emit, format_option

if TYPE_CHECKING:
    from dagiso_cli.algebra.budget import Budget


def relations_option(command: Command) -> Command:
    return click.option(
        "--relations",
        type=click.Choice(["sorted", "local", "global", "trek"]),
        default="sorted",
        show_default=True,
        help="sorted: one minor per non-edge, in a topological order. local: each node against its"
        " non-descendants. global: all d-separations, of sets too. trek: all trek separations.",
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
        click.option("--timeout", type=float, metavar="S", help="Give up after this many seconds."),
        click.option(
            "--script", is_flag=True, help="Print a standalone Macaulay2 program instead of running it."
        ),
        click.option("--correlation", is_flag=True, help="Set the diagonal of the covariance matrix to 1."),
        graph_argument("g"),
    ):
        command = decorate(command)
    return command


@contextmanager
def watched(timeout: float | None, memory: float | None, advice: str = "") -> Iterator[Budget]:
    """A budget that shows its progress on a terminal."""
    from dagiso_cli.algebra.budget import Budget
    from dagiso_cli.commands.watchdog import enforced
    from dagiso_cli.reports.progress import progress_line

    with progress_line() as progress, enforced(Budget(timeout, memory, progress, advice)) as budget:
        yield budget


def emit_script(nodes: Sequence[str], program: str, output_format: str) -> None:
    from dagiso_cli.reports.systems import legend

    if output_format not in ("text", "m2"):
        raise click.UsageError(
            f"--script prints a Macaulay2 program, so it takes no --format {output_format}."
        )
    emit([*legend("m2", nodes), program.rstrip()])
