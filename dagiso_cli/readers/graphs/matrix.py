"""Adjacency matrices, with or without names for the rows and the columns."""

import re
from collections import Counter
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.cells import MOST_TITLES, Table, loosely, number, split_table, without_margin
from dagiso_cli.readers.limits import MAX_EDGES, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph, arrow_mark, excerpt
from dagiso_cli.readers.table import Row

_COUNTER = re.compile(r"[VX]?([0-9]{1,9})")
_INDEX_TITLES = ("", "index", "id", "row", "unnamed: 0", "...1")
_NOT_APPLICABLE = ("", "-", "–", "—", "na", "nan")
# What cell (a, b) codes: in causal-learn the ends at a, of up to two edges, and in pcalg the end at b.
_CAUSAL_LEARN = {-1.0: "-", 1.0: ">", 2.0: "o", 4.0: "->", 5.0: ">>"}
_PCALG = {1.0: "o", 2.0: ">", 3.0: "-"}


class _Square(NamedTuple):
    nodes: list[str]
    """In the order of the columns."""
    rows: list[tuple[int, Row]]
    """Each row's node, and its cells without its name."""


def parse(text: str) -> MarkedGraph:
    return matrix_graph(split_table(text))


def matrix_graph(table: Table) -> MarkedGraph:
    return _graph(_find_square(table.rows))


def unnamed(rows: list[list[object]]) -> MarkedGraph:
    cells = [Row(0, list(map(str, row)), len(row)) for row in rows]
    return _graph(_Square([str(v + 1) for v in range(len(rows))], list(enumerate(cells))))


def _graph(square: _Square) -> MarkedGraph:
    nodes, entries, lines = square.nodes, _entries(square), {v: row.line for v, row in square.rows}
    graph = MarkedGraph(nodes)
    graph.ordered, graph.named = True, nodes[0][:1] == "X" or not _counts(nodes)
    pairs = {(i, j): (value, entries[j, i]) for (i, j), value in entries.items() if (j, i) in entries}
    values, is_full = set(entries.values()), len(pairs) == len(entries)
    if is_full and values == {2}:
        raise InputError("2 is an arrowhead in pcalg but a circle mark in causal-learn; write it in JSON")
    # Read as weights, these matrices would be nothing but two-cycles. With 1 and 2, either has a circle.
    coding = _CAUSAL_LEARN if values & {-1, 4} else _PCALG
    if is_full and {1} < values | {1} <= coding.keys():
        for (i, j), (here, there) in pairs.items():
            at_i, at_j = (coding[here], coding[there])[:: 1 if coding is _CAUSAL_LEARN else -1]
            if len(at_i) != len(at_j):
                raise LineError(lines[i], f"the codes {here:g} and {there:g} are no pair of causal-learn's")
            for left, right in zip(at_i, at_j) if i < j else ():
                graph.add_edge(nodes[i], arrow_mark(left + right), nodes[j], lines[i])
        reading = "matrix read as the ends of edges, as {} codes them"
        reading = reading.format("causal-learn" if coding is _CAUSAL_LEARN else "pcalg's amat.pag")
        graph.readings = reading, f"transposed {reading}"
        return graph
    # R's ggm adds up 1 for an arrow, 10 for an undirected edge and 100 for a bidirected one.
    for (i, j), both in pairs.items() if values <= {1, 10, 100, 101} else ():
        if min(both) >= 100 or both == (10, 10):
            graph.add_edge(nodes[i], "--" if both[0] == 10 else "<->", nodes[j], lines[i])
            entries[i, j] %= 10
    graph.directed = [(nodes[i], nodes[j]) for (i, j), value in entries.items() if value]
    # Equal weights among arrows may as well be a covariance or a loop.
    graph.paired = all(a == b and (a == 1 or is_full) for a, b in pairs.values())
    graph.readings = "adjacency matrix read as row -> column", "adjacency matrix read as column -> row"
    return graph


def _entries(square: _Square) -> dict[tuple[int, int], float]:
    """The cells that are not zero."""
    values = {cell: number(cell) for cell in set().union(*(row.cells for _, row in square.rows))}
    # People who leave cells empty for "no edge" write no zeros; among zeros, a gap is a missing value.
    zeros = {cell for cell, value in values.items() if value == 0} or {""}
    entries = {}
    for i, row in square.rows:
        cells = row.padded(len(square.nodes))
        for j in [j for j, cell in enumerate(cells) if cell not in zeros]:
            if value := values.get(cells[j]):
                entries[i, j] = value
            elif i != j or cells[j].lower() not in _NOT_APPLICABLE:
                found = excerpt(cells[j]) if cells[j] else "empty"
                raise LineError(row.line, f"column {square.nodes[j]} is {found}; write 0 for no edge, or 1")
        if (i, i) in entries:
            raise LineError(row.line, f"self-loop: {square.nodes[i]} -> {square.nodes[i]}")
        check_limit(len(entries), MAX_EDGES, "edges")
    return entries


def _find_square(rows: list[Row]) -> _Square:
    """The matrix between any titles and footnotes."""
    start, end = 0, len(rows)
    widest = max(len(row.cells) for row in rows)
    while start < min(MOST_TITLES, end - 1) and _is_title(rows[start], rows[start + 1], widest):
        start += 1
    labels = set(rows[start].cells)
    while end - start > 2 and _is_footnote(rows[end - 1], labels):
        end -= 1
    return _square(without_margin(rows[start:end]))


def _is_footnote(row: Row, labels: set[str]) -> bool:
    return row.is_title and row.cells[0] not in labels and number(row.cells[-1]) is None


def _is_title(row: Row, below: Row, widest: int) -> bool:
    if number(row.cells[-1]) is not None and number(row.cells[0]) is not None:
        return False
    if len(row.cells) == 1:
        return widest > 1
    # Text of several cells is a title only above the header, lest a short header be taken for one.
    header_follows = number(below.cells[-1]) is None and len(row.cells) < len(below.cells)
    return header_follows or (row.is_title and len(row.cells) < widest)


def _square(rows: list[Row]) -> _Square:
    first, *rest = rows
    width = max(len(row.cells) for row in rows)
    has_text = any(number(cell) is None and cell.lower() not in _NOT_APPLICABLE for cell in first.cells[1:])
    distinct = len(set(first.cells)) == len(first.cells)
    if len(rows) == width + 1 and distinct and first.cells[0]:
        # numpy.savetxt writes a header as a comment.
        header = [first.cells[0].removeprefix("# "), *first.cells[1:]]
        _check_widths(rest, len(header))
        return _Square(header, list(enumerate(rest)))
    has_index = distinct and len({row.cells[0] for row in rest}) == len(rest)
    if len(rows) == width and rest and (has_text or has_index):
        # R's write.table leaves the corner out.
        columns = first.cells[1:] if len(first.cells) == width else first.cells
        _check_widths(rest, len(columns) + 1)
        corner = first.cells[0] if len(first.cells) == width else ""
        if has_text or number(corner) is None:
            return _with_row_names(columns, rest, corner)
    if len(rows) == width and not has_text:
        _check_widths(rows, width)
        return _Square([str(v + 1) for v in range(width)], list(enumerate(rows)))
    if len(rows) == width - 1 and not has_text and all(number(row.cells[0]) is None for row in rows):
        _check_widths(rows, width)
        return _with_row_names([row.cells[0] for row in rows], rows, "")
    _check_widths(rest, Counter(row.width for row in rows).most_common(1)[0][0])
    remedy = "is the file cut short? An edge list needs a header such as from,to"
    raise InputError(f"{len(rows)} rows of {width} cells are not a square adjacency matrix; {remedy}")


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if len(row.cells) > width or row.width < width:
            raise LineError(row.line, f"{row.width} cells where {width} are expected; mend or delete the row")


def _with_row_names(columns: list[str], rows: list[Row], corner: str) -> _Square:
    names = [row.cells[0] for row in rows]
    body = [Row(row.line, row.cells[1:], row.width - 1) for row in rows]
    if len(columns) != len(names):
        raise InputError(f"{len(names)} rows under {len(columns)} column names; a matrix must be square")
    position = {name: v for v, name in enumerate(columns)}
    if position.keys() == set(names) and len(position) == len(names):
        return _Square(columns, [(position[name], row) for name, row in zip(names, body)])
    # R calls a column of row numbers X, and counts from 1.
    if _counts(names) and (corner.lower() in _INDEX_TITLES or (corner, names[0]) == ("X", "1")):
        return _Square(columns, list(enumerate(body)))
    is_counted = _counts(columns) and not any(map(_COUNTER.fullmatch, names))
    if is_counted or all(map(_is_same_name, names, columns)):
        return _Square(names, list(enumerate(body)))
    counts = Counter(names)
    name, row = next(x for x in zip(names[::-1], rows[::-1]) if counts[x[0]] > 1 or x[0] not in position)
    fault = "comes twice" if counts[name] > 1 else "names no column"
    raise LineError(row.line, f"the row name {excerpt(name)} {fault}; rows and columns must match")


def _counts(labels: list[str]) -> bool:
    """Whether these are labels that a program made up: 0, 1, 2 or V1, V2, V3."""
    numbers = [int(match[1]) for match in map(_COUNTER.fullmatch, labels) if match]
    return numbers in (list(range(len(labels))), list(range(1, len(labels) + 1)))


def _is_same_name(name: str, column: str) -> bool:
    """A data frame in R keeps row names as they are, but makes column names into identifiers."""
    name = loosely(name)
    dotted = loosely(re.sub(r"[^\w.]", ".", name))
    return loosely(column) in (name, dotted, "x" + dotted)
