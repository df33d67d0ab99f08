"""Covariance and correlation matrices: square or triangular, with or without row names, and Tetrad's."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.columns import name_keys
from dagiso_cli.fitting.sample import Sample, sample_of_covariance
from dagiso_cli.readers.data.numbers import Numbers
from dagiso_cli.readers.data.table import Row, Table, is_numeric

_EXTRA_ROWS = 4  # Statistics packages add rows of means, deviations and counts.
_PROBED = 50  # So many variables are plenty to tell a matrix from observations.


def most_matrix_rows(table: Table) -> int:
    """A file with more rows than this holds observations."""
    return 2 * len(table.labels) + _EXTRA_ROWS


def looks_like_matrix(table: Table, rows: list[Row]) -> bool:
    """Whether the rows are mostly symmetric or triangular, so that a typing error does not hide a matrix."""
    if not 0 < len(rows) <= most_matrix_rows(table):
        return False
    shift, extra = _shift(table, rows), 0
    if names := _row_names(table, rows):
        labels = set(name_keys(table.labels[i] for i in _variables(table, rows)))
        if labels == set(names) and len(labels) == len(rows) and not all(map(is_numeric, labels)):
            return True
        by_name = dict(zip(names, rows))
        chosen, columns = [by_name[key] for key in _node_keys(table)], table.used
    else:
        chosen, columns = rows, _variables(table, rows)
        extra = len(rows) - len(columns)
    if not 0 <= extra <= _EXTRA_ROWS:
        return False
    columns = columns[:_PROBED]
    grid = _grid(chosen[: len(columns)], [i + shift for i in columns])
    if any(line[i] == "0" for i, line in enumerate(grid)):
        return False
    pairs = [(grid[i][j], grid[j][i]) for i, j in combinations(range(len(grid)), 2)]
    mirrored = sum(a[:6] == b[:6] or not (is_numeric(a) and is_numeric(b)) for a, b in pairs)
    if extra:  # A few rows of small integers can be symmetric by chance.
        return mirrored == len(pairs) > 1 and not all(a.isdecimal() for a, _ in pairs)
    return 2 * mirrored > len(pairs)


def stated_samples(table: Table, rows: list[Row]) -> int | None:
    """The sample size that Tetrad writes on the line above the names of a matrix without row names."""
    above = [line.strip(' \t\r\n,;"') for line in table.preamble[:-1] if line.strip()]
    if above and above[-1].isdecimal() and len(above[-1]) < 20 and not _row_names(table, rows):
        return int(above[-1])
    return None


def read_matrix(
    table: Table, rows: list[Row], nodes: Sequence[str], samples: int, decimal: str | None
) -> Sample:
    """The nodes' block of the matrix."""
    chosen = _node_rows(table, rows)
    shift = _shift(table, rows)
    positions = [i + shift for i in table.used]
    last = _variables(table, rows)[-1] + shift
    if (
        shift
        and not _row_names(table, rows)
        and any(is_numeric(row.cells[0]) and not row.cells[0].isdecimal() for row in rows)
    ):
        wide = max(rows, key=lambda row: len(row.cells))
        raise InputError(f"line {wide.line} has more cells than the header; remove the extra one")
    for row, diagonal in zip(chosen, positions):
        # A lost or extra cell would move the row's other entries.
        end = max(i for i, cell in enumerate(row.cells) if cell.strip())
        if end != diagonal and len(row.cells) <= last:
            raise InputError(
                f"line {row.line}: the row ends neither on the diagonal nor in the last column; "
                "write the whole matrix or its lower triangle, with the diagonal"
            )
    # One scale must serve the whole matrix, so it is read as one column.
    p = len(nodes)
    cells = [cell for line in _grid(chosen, positions) for cell in line]
    numbers = Numbers([cells], lambda _, k: f"line {chosen[k // p].line}, column {nodes[k % p]}")
    matrix = numbers.values(numbers.decimal_mark(decimal, table.delimiter, rescalable=True)).reshape(p, p)
    return sample_of_covariance(nodes, np.where(np.isnan(matrix), matrix.T, matrix), samples)


def _node_rows(table: Table, rows: list[Row]) -> list[Row]:
    """Each node's row: by name, or else in the order of the columns."""
    if names := _row_names(table, rows):
        counts, by_name = Counter(names), dict(zip(names, rows))
        for key in _node_keys(table):
            if counts[key] > 1:
                raise InputError(f"line {by_name[key].line}: a second row for {key}; keep only one matrix")
        return [by_name[key] for key in _node_keys(table)]
    variables = _variables(table, rows)
    if len(rows) != len(variables):
        raise InputError(
            f"a covariance matrix with {len(variables)} columns needs as many rows, or a row named for "
            f"each node, but this has {len(rows)}; for observations, leave out --samples"
        )
    by_column = dict(zip(variables, rows))
    return [by_column[i] for i in table.used]


def _row_names(table: Table, rows: list[Row]) -> list[str] | None:
    """The cells of a leading or last column, if they name every node."""
    keys, shift = set(_node_keys(table)), _shift(table, rows)
    candidates = {0, 1, 2, len(table.labels) - 1 + shift} - {i + shift for i in table.used}
    for column in sorted(candidates):
        names = name_keys(cell for (cell,) in _grid(rows, [column]))
        # Numbers may equal nodes' names by chance, but hardly the whole header.
        header = set(name_keys(label for i, label in enumerate(table.labels, shift) if i != column))
        header.discard("")
        if keys <= set(names) and (set(names) == header or not all(map(is_numeric, keys))):
            return names
    return None


def _variables(table: Table, rows: list[Row]) -> list[int]:
    """The positions in the header of the matrix's columns: all that are named, but for one of row names."""
    named = [i for i, label in enumerate(table.labels) if label.strip()]
    first = [cell for (cell,) in _grid(rows, [named[0] + _shift(table, rows)])]
    is_index = named[0] not in table.used and len(rows) == len(named) - 1 and len(set(first)) == len(rows)
    return named[1:] if is_index else named


def _shift(table: Table, rows: list[Row]) -> int:
    """1 if the rows begin with a name that has no cell in the header, and else 0."""
    return int(any(cell.strip() for row in rows for cell in row.cells[len(table.labels) :]))


def _node_keys(table: Table) -> list[str]:
    return name_keys(table.labels[i] for i in table.used)


def _grid(rows: Sequence[Row], positions: Sequence[int]) -> list[list[str]]:
    return [[cells[i].strip() if i < len(cells) else "" for i in positions] for _, cells in rows]
