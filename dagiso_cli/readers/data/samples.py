"""Data for a graph's nodes from a file: observations, or a covariance matrix."""

import os
import sys
from collections.abc import Sequence
from mmap import ACCESS_READ, mmap
from typing import Literal

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.sample import Sample, check_node_count
from dagiso_cli.readers.data.matrix import looks_like_matrix, most_matrix_rows, read_matrix, stated_samples
from dagiso_cli.readers.data.rows import BULK_BYTES, read_rows
from dagiso_cli.readers.data.table import Content, find_table
from dagiso_cli.readers.source import GZIP_MAGIC, decompress
from dagiso_cli.readers.sources import GraphLike, as_graph

_MARKS = {None: None, "point": ".", "comma": ","}


def read_data(
    source: str | os.PathLike[str],
    graph: GraphLike,
    *,
    samples: int | None = None,
    decimal: Literal["point", "comma"] | None = None,
    drop_incomplete: bool = False,
) -> Sample:
    """Read the columns named like the graph's nodes from a file, or `-` for standard input, for `fit`.

    The file has a row per observation or, with `samples`, the covariance or correlation matrix of that
    many rows. Tetrad's covariance files state their own. `decimal` settles numbers such as 1,234.

    >>> from dagiso_cli.graphs.graph import Dag
    >>> g = Dag([("1", "2"), ("2", "3"), ("3", "4"), ("2", "4")])
    >>> read_data("examples/example2.csv", g).size
    200
    """
    nodes = as_graph(graph).observed
    check_node_count(len(nodes))
    if decimal not in _MARKS:
        raise InputError(f"decimal must be 'point' or 'comma', not {decimal!r}")
    name = "standard input" if source == "-" else os.fspath(source)
    if source == "-" and sys.stdin is None:
        raise InputError(f"{name}: closed; pipe the data in, or name a file")
    try:
        content = sys.stdin.buffer.read() if source == "-" else _content(source)
    except OSError as error:
        raise InputError(f"{name}: cannot read the data: {error.strerror}") from None
    try:
        if content[:2] == GZIP_MAGIC:
            content = decompress(content[:])
        return _parse(content, nodes, samples, _MARKS[decimal], drop_incomplete)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _content(path: str | os.PathLike[str]) -> Content:
    with open(path, "rb") as file:
        # Mapping saves copying a large file. A pipe reports no size, and is read.
        is_large = os.fstat(file.fileno()).st_size >= BULK_BYTES
        return mmap(file.fileno(), 0, access=ACCESS_READ) if is_large else file.read()


def _parse(
    content: Content, nodes: Sequence[str], samples: int | None, mark: str | None, drop_incomplete: bool
) -> Sample:
    table = find_table(content, nodes)
    head = table.first_rows(most_matrix_rows(table) + 1)
    if samples is None and not looks_like_matrix(table, head):
        return read_rows(table, nodes, mark, drop_incomplete)
    if len(head) > most_matrix_rows(table):
        raise InputError("too many rows for a covariance matrix; for observations, leave out --samples")
    stated = stated_samples(table, head)
    if samples is None:
        samples = stated
    if samples is None:
        raise InputError(
            "this is a covariance or correlation matrix, not observations; "
            "give the number of rows behind it with --samples N"
        )
    if stated not in (None, samples):
        raise InputError(
            f"the file states {stated} samples, and --samples says {samples}; remove one of them"
        )
    return read_matrix(table, head, nodes, samples, mark)
