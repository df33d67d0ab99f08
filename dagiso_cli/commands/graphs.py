"""Graph arguments, and the options that say how to read them."""

from __future__ import annotations

from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from dagiso_cli.commands.output import Command

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from dagiso_cli.errors import InputError
    from dagiso_cli.models.dag import Dag
    from dagiso_cli.models.latent import LatentDag


class GraphReader(NamedTuple):
    """Reads a command's graph arguments as the user's options say."""

    file_format: str | None
    transpose: bool
    pdag: bool = False

    def dag(self, source: str) -> Dag:
        """One graph; hidden variables are refused by name."""
        from dagiso_cli.readers.graphs import open_document, read_document
        from dagiso_cli.readers.validation import to_dag

        return read_document(open_document(source, *self), to_dag, _note)

    def latent_dag(self, source: str) -> LatentDag:
        """One graph, which may have hidden variables."""
        from dagiso_cli.readers.graphs import open_document, read_document
        from dagiso_cli.readers.validation import to_latent_dag

        return read_document(open_document(source, *self), to_latent_dag, _note)

    def dags(self, source: str) -> Iterator[tuple[str, Dag | InputError]]:
        """Each graph in a source that may hold one per line, with its place; a bad one as its error."""
        from dagiso_cli.readers.batches import read_graphs

        return read_graphs(source, self.file_format, transpose=self.transpose, pdag=self.pdag, note=_note)


def _note(message: str) -> None:
    from dagiso_cli.reports.text import printable

    click.echo(f"dagiso: {printable(message)}", err=True)


def _known_format(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    from dagiso_cli.readers.formats import format_named

    return format_named(name)


def graph_argument(name: str) -> Callable[[Command], Command]:
    """A file, `-` or an arrow literal. Typed as a path so that shells complete file names."""
    return click.argument(name, metavar=name.upper(), type=click.Path(readable=False, allow_dash=True))


def reading_options(command: Command) -> Command:
    """`--from`, `--transpose` and `--pdag`, passed together as `reader`."""

    @click.option(
        "--from",
        "file_format",
        metavar="FORMAT",
        callback=_known_format,
        help="The format of the graph files, if content and extension do not show it: json, csv, edges,"
        " matrix, dagitty, modelstring, tetrad, dot, graphml, gml, d6, bif, xmlbif, hugin or literal.",
    )
    @click.option("--transpose", is_flag=True, help="Read an adjacency matrix as column -> row.")
    @click.option("--pdag", is_flag=True, help="Read two opposite arrows as one undirected edge.")
    @wraps(command)
    def with_reader(file_format: str | None, transpose: bool, pdag: bool, **options: Any) -> Any:
        return command(reader=GraphReader(file_format, transpose, pdag), **options)

    return cast(Command, with_reader)
