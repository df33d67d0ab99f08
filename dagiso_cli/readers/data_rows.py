"""Tables with a row per observation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.sample import Sample, sample_of_columns
from dagiso_cli.readers.data_numbers import Numbers
from dagiso_cli.readers.data_table import Row, Table, is_numeric

BULK_BYTES = 1 << 19  # From about here, Arrow's speed repays its import.
_LAYOUT_ROWS = 100

_MEAN_LABEL = re.compile(rb"(?im)^\W*(mean|average|avg)s?\b")


def read_rows(table: Table, nodes: Sequence[str], decimal: str | None, drop_incomplete: bool) -> Sample:
    """The nodes' columns."""
    head = table.first_rows(_LAYOUT_ROWS)
    if not head:
        return sample_of_columns(nodes, np.empty((len(nodes), 0)), str, drop_incomplete)
    width, positions = _layout(table, head)
    lines: Sequence[int]
    empty: list[int] = []
    columns = _try_bulk(table, head, nodes, decimal) if len(table.content) >= BULK_BYTES else None
    if columns is not None:
        lines = range(len(table.preamble) + 1, len(table.preamble) + 1 + columns.shape[1])
    else:
        rows = []
        for row in table.rows():
            if row.is_empty:
                empty.append(row.line)
            else:
                rows.append(_selected(row, width, positions))
        lines = [row.line for row in rows]
        numbers = _numbers(rows, nodes)
        del rows
        columns = numbers.values(numbers.decimal_mark(decimal, table.delimiter, rescalable=True))
    _refuse_summary(table, columns, lines)
    sample = sample_of_columns(nodes, columns, lambda row: f"line {lines[row]}", drop_incomplete)
    return replace(sample, empty_lines=tuple(line for line in empty if lines[0] < line < lines[-1]))


def _layout(table: Table, head: list[Row]) -> tuple[int, list[int]]:
    """The number of cells in a row, and the position among them of each node."""
    width = Counter(len(row.cells) for row in head).most_common(1)[0][0]
    typical = [row for row in head if len(row.cells) == width]
    named = max(i for i, label in enumerate(table.labels) if label.strip()) + 1
    overflows = any(cell.strip() for row in typical for cell in row.cells[len(table.labels) :])
    shifted = width == len(table.labels) + 1 and _are_row_names(table, typical)
    if shifted and overflows:
        return width, [i + 1 for i in table.used]
    # An empty last cell is a closing separator, unless it could be an unused column behind row names.
    if width >= named and not overflows and not (shifted and len(table.labels) - 1 not in table.used):
        return width, table.used
    raise InputError(
        f"line {typical[0].line} has {width} cells, but the header has {len(table.labels)}; "
        "give every column a name, and quote any cell that holds the separator"
    )


def _are_row_names(table: Table, rows: list[Row]) -> bool:
    """R and pandas leave the column of row names out of the header. A column of measurements is not one."""
    names = [row.cells[0].strip() for row in rows]
    if len(set(names)) < len(names):
        return False
    if not any(map(is_numeric, names)) or table.content.find(b'"', table.body_offset) == table.body_offset:
        return True
    counts = [int(name) for name in names if name.isdecimal() and len(name) < 20]
    return len(counts) == len(names) and all(a < b for a, b in pairwise(counts))


def _selected(row: Row, width: int, positions: list[int]) -> Row:
    if len(row.cells) != width:
        raise InputError(
            f"line {row.line}: expected {width} cells like the other rows, found {len(row.cells)}; "
            "complete it, quote any cell that holds the separator, or delete it if it is not data"
        )
    return Row(row.line, [row.cells[i] for i in positions])


def _numbers(rows: list[Row], nodes: Sequence[str]) -> Numbers:
    lines = [row.line for row in rows]
    columns = list(zip(*(row.cells for row in rows)))
    return Numbers(columns, lambda column, row: f"line {lines[row]}, column {nodes[column]}")


def _try_bulk(table: Table, head: list[Row], nodes: Sequence[str], decimal: str | None) -> Floats | None:
    """Arrow's reading, if the first rows settle the decimal mark and it fits the whole file."""
    from dagiso_cli.readers.data_bulk import read_bulk

    width, positions = _layout(table, head)
    numbers = _numbers([_selected(row, width, positions) for row in head], nodes)
    try:
        mark = numbers.decimal_mark(decimal, table.delimiter, rescalable=False)
    except InputError:
        return None  # Later rows may settle it.
    columns = read_bulk(table, width, positions, mark)
    if columns is not None and not (decimal or numbers.has_marks or table.delimiter == ","):
        # The first rows are whole numbers, and say nothing about a later 1.234.
        return columns if table.content.find(b".", table.body_offset) < 0 else None
    return columns


def _refuse_summary(table: Table, columns: Floats, lines: Sequence[int]) -> None:
    """A spreadsheet's closing row of totals or means is no observation."""
    size = columns.shape[1]
    labelled = _MEAN_LABEL.search(table.content[-100 * len(table.labels) :]) is not None
    for row in range(max(size - 4, 4), size):
        with np.errstate(all="ignore"):
            totals = all(abs(x[row] - np.nansum(x[:row])) <= 1e-3 * abs(x[row]) for x in columns) and any(
                abs(x[row]) > 2 * np.fmax.reduce(abs(x[:row])) for x in columns
            )
            means = labelled and all(abs(x[row] - x[:row].mean()) <= 0.1 * x[:row].std() for x in columns)
        if len(columns) > 1 and (totals or means):
            raise InputError(
                f"line {lines[row]} holds the {'totals' if totals else 'means'} of the rows above it, "
                "and is no observation; delete it"
            )
