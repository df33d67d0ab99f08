"""Covariance and correlation matrices: square or triangular, with or without row names, and Tetrad's."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.columns import name_keys
from dagiso_cli.fitting.sample import Sample, sample_of_covariance
from dagiso_cli.readers.data.header import Table, is_numeric
from dagiso_cli.readers.data.numbers import Numbers
from dagiso_cli.readers.marked import LineError
from dagiso_cli.readers.table import Row

_EXTRA_ROWS = 4  # Statistics packages add rows of means, deviations and counts.
_DEVIATION = r"(?i)s\.?d\.?|std|st(?:andard|d)?[. _]*dev[\w.]*"
_PROBED = 50  # So many variables are plenty to tell a matrix from observations.


def most_matrix_rows(table: Table) -> int:
    """A file with more rows than this holds observations."""
    return 2 * len(table.labels) + _EXTRA_ROWS


def looks_like_matrix(table: Table, rows: list[Row]) -> bool:
    """Whether the rows are mostly symmetric or triangular, so that a typing error does not hide a matrix."""
    if not rows:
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


def read_matrix(
    table: Table, rows: list[Row], nodes: Sequence[str], samples: int | None, decimal: str | None
) -> Sample:
    """The nodes' block of the matrix. Correlations with standard deviations beside them give covariances."""
    size, chosen, shift = _size(table, rows, samples), _node_rows(table, rows), _shift(table, rows)
    positions, last, p = [i + shift for i in table.used], _variables(table, rows)[-1] + shift, len(nodes)
    is_value = any(is_numeric(row.cells[0]) and not row.cells[0].isdecimal() for row in rows)
    if shift and is_value and not _row_names(table, rows):
        wide = max(rows, key=lambda row: row.width)
        raise InputError(f"line {wide.line} has more cells than the header; remove the extra one")
    grid = _grid(chosen, positions)
    # Only a table of correlations leaves its diagonal out.
    is_hollow = not any(line[v] for v, line in enumerate(grid))
    for v, (row, diagonal) in enumerate(zip(chosen, positions)):
        if is_hollow:
            grid[v][v] = "1"
        # A lost or extra cell would move the row's other entries.
        elif len(row.cells) != diagonal + 1 and row.width <= last:
            remedy = "write the whole matrix or its lower triangle, with the diagonal"
            raise LineError(
                row.line, f"the row ends neither on the diagonal nor in the last column; {remedy}"
            )
    others = [i + shift for i, label in enumerate(table.labels) if re.fullmatch(_DEVIATION, label)]
    deviations = [[line[0] for line in _grid(chosen, [i])] for i in others if i not in positions]
    deviations += _grid(
        [r for r in rows if re.fullmatch(_DEVIATION, r.cells[0]) and r not in chosen], positions
    )
    # One decimal mark must serve the whole matrix, so it is read as one column.
    cells = [cell for line in grid + deviations[:1] for cell in line]
    numbers = Numbers([cells], lambda _, k: f"line {chosen[k // p % p].line}, column {nodes[k % p]}")
    values = numbers.values(numbers.decimal_mark(decimal, table.delimiter, rescalable=True)).reshape(-1, p)
    matrix, scales = np.where(np.isnan(values[:p]), values[:p].T, values[:p]), values[p:]
    if (matrix.diagonal() < 1).all() and re.search(rb"\d\*", table.content):
        raise InputError("a starred table with no 1 on its diagonal may have reliabilities there; write 1")
    if scales.size and (matrix.diagonal() == 1).all():
        matrix = matrix * scales * scales.T
    return sample_of_covariance(nodes, matrix, size)


def _size(table: Table, rows: list[Row], samples: int | None) -> int:
    """Tetrad writes the sample size on the line above the names of a matrix without row names."""
    above = [line.strip(' \t\r\n,;"') for line in table.preamble[:-1] if line.strip()]
    is_stated = above and above[-1].isdecimal() and len(above[-1]) < 20 and not _row_names(table, rows)
    if is_stated and samples not in (None, int(above[-1])):
        raise InputError(f"the file states {above[-1]} samples, and --samples says {samples}; remove one")
    if samples is None and not is_stated:
        fault = "this is a covariance or correlation matrix, not observations"
        raise InputError(f"{fault}; give the number of rows behind it with --samples N")
    return int(above[-1]) if samples is None else samples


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
    named = [i for i, label in enumerate(table.labels) if label]
    first = [cell for (cell,) in _grid(rows, [named[0] + _shift(table, rows)])]
    is_index = named[0] not in table.used and len(rows) == len(named) - 1 and len(set(first)) == len(rows)
    return named[1:] if is_index else named


def _shift(table: Table, rows: list[Row]) -> int:
    """1 if the rows begin with a name that has no cell in the header, and else 0."""
    return int(any(len(row.cells) > len(table.labels) for row in rows))


def _node_keys(table: Table) -> list[str]:
    return name_keys(table.labels[i] for i in table.used)


def _grid(rows: Sequence[Row], positions: Sequence[int]) -> list[list[str]]:
    return [[cells[i] if i < len(cells) else "" for i in positions] for _, cells, _ in rows]
