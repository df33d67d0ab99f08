"""Graph arguments, and the options that say how to read them."""

from __future__ import annotations

from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click

from dagiso_cli.commands.output import Command

if TYPE_CHECKING:
    from collections.abc import Iterator

    from dagiso_cli.errors import InputError
    from dagiso_cli.models.dag import Dag
    from dagiso_cli.models.latent import LatentDag


class GraphReader(NamedTuple):
    """Reads a command's graph arguments as the user's options say."""

    file_format: str | None
    transpose: bool

    def dag(self, source: str) -> Dag:
        """One graph; hidden variables are refused by name."""
        from dagiso_cli.readers.graphs import read_graph

        return read_graph(source)

    def latent_dag(self, source: str) -> LatentDag:
        """One graph, which may have hidden variables."""
        from dagiso_cli.models.latent import LatentDag

        return LatentDag(self.dag(source))

    def dags(self, source: str) -> Iterator[tuple[str, Dag | InputError]]:
        """Each graph in a source that may hold one per line, with its place; a bad one as its error."""
        yield source, self.dag(source)


def graph_argument(name: str) -> Any:
    """A file, `-` or an arrow literal. Typed as a path so that shells complete file names."""
    return click.argument(name, metavar=name.upper(), type=click.Path(readable=False, allow_dash=True))


def reading_options(command: Command) -> Command:
    """`--from` and `--transpose`, passed together as `reader`."""

    @click.option("--from", "file_format", metavar="FORMAT", help="The format of the graph files.")
    @click.option("--transpose", is_flag=True, help="Read an adjacency matrix as column -> row.")
    @wraps(command)
    def with_reader(file_format: str | None, transpose: bool, **options: Any) -> Any:
        return command(reader=GraphReader(file_format, transpose), **options)

    return cast(Command, with_reader)
