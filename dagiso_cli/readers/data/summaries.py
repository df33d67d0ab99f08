"""Rows that have the shape of observations but are none: statistics, matrices and comments."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.sample import are_stacked_matrices
from dagiso_cli.readers.data.header import Layout, Table

_CLOSING_ROWS = 10
_LABEL_COLUMNS = 3  # Stacked matrices may have a group, a kind of row and a name in front.
# Each statistic, the labels of its row, and how to compute it.
_STATISTICS: dict[str, tuple[bytes, Callable[[Floats], Any]]] = {
    "means": (rb"means?|averages?|avg", np.mean),
    "medians": (rb"medians?", np.median),
    "standard deviations": (rb"sd|std|st(?:andard|d)?[. _]*dev\w*", partial(np.std, ddof=1)),
    "variances": (rb"var|variances?", partial(np.var, ddof=1)),
    "minima": (rb"min|minimum", np.min),
    "maxima": (rb"max|maximum", np.max),
    "counts": (rb"n|count", len),
}


def refuse_non_observations(table: Table, layout: Layout, columns: Floats, lines: NDArray[np.int_]) -> None:
    """`columns` has a line per node, and `lines` the line in the file of each row."""
    for skip in range(min(_LABEL_COLUMNS, *layout.positions) + 1):
        if are_stacked_matrices(columns, [i - skip for i in layout.positions], layout.width - skip):
            raise InputError("these are several covariance matrices; keep one, and give --samples N")
    _refuse_statistics(table, columns, lines)
    if 0 not in layout.positions:
        _refuse_comments(table, lines)


def _refuse_statistics(table: Table, columns: Floats, lines: NDArray[np.int_]) -> None:
    """A label alone proves nothing, since Max is a name and SD a state, so the values must bear it out."""
    end = table.content[max(table.body_offset, len(table.content) - 40 * _CLOSING_ROWS * len(table.labels)) :]
    labelled = {
        name: compute
        for name, (label, compute) in _STATISTICS.items()
        if re.search(rb"(?im)^[^\w\n]*(?:%b)\b" % label, end)
    }
    for row in range(max(len(lines) - _CLOSING_ROWS, 4), len(lines)):
        if len(columns) > 1 and (name := _statistic_in(columns, row, labelled)):
            raise InputError(f"line {lines[row]} holds the {name} of the rows above it; delete it")
    if "means" in labelled and len(labelled) > 2:
        raise InputError(f"this table has rows of {', '.join(labelled)}; give the observations alone")


def _statistic_in(columns: Floats, row: int, labelled: dict[str, Callable[[Floats], Any]]) -> str | None:
    with np.errstate(all="ignore"):
        if all(abs(x[row] - np.nansum(x[:row])) <= 1e-3 * abs(x[row]) for x in columns) and any(
            abs(x[row]) > 2 * np.fmax.reduce(abs(x[:row])) for x in columns
        ):
            return "totals"
        for name, compute in labelled.items():
            pairs = ((x[row], x[:row][~np.isnan(x[:row])]) for x in columns)
            if all(len(above) > 1 and abs(x - compute(above)) <= 0.1 * above.std() for x, above in pairs):
                return name
    return None


def _refuse_comments(table: Table, lines: NDArray[np.int_]) -> None:
    """A # in front of a row's name leaves its numbers readable."""
    if table.content.find(b"#", table.body_offset) < 0:
        return
    body = enumerate(table.content[table.body_offset :].splitlines(), len(table.preamble) + 1)
    marked = lines[np.isin(lines, [number for number, line in body if line.startswith(b"#")])]
    if 0 < len(marked) < len(lines):
        raise InputError(f"line {marked[0]} may be a comment or an observation; delete the line, or its #")
