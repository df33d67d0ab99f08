"""Adjacency matrices, with or without names for the rows and the columns."""

import re
from collections import Counter
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.cells import Row, loosely, number, split_table, without_margin
from dagiso_cli.readers.limits import MAX_EDGES, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph, edge_mark, excerpt

_MOST_TITLES = 10
_COUNTER = re.compile(r"[VX]?([0-9]{1,9})")
_INDEX_TITLES = ("", "index", "id", "row", "x", "unnamed: 0", "...1")
_NOT_APPLICABLE = ("", "-", "–", "—", "na", "nan")
# Matrices that give each end of an edge: the codes, and whether cell (a, b) is the end at a.
_END_CODINGS = {
    "causal-learn": ({-1.0: "tail", 1.0: "head", 2.0: "circle"}, True),
    "pcalg's amat.pag": ({1.0: "circle", 2.0: "head", 3.0: "tail"}, False),
}


class _Square(NamedTuple):
    nodes: list[str]
    """In the order of the columns."""
    rows: list[tuple[int, Row]]
    """Each row's node, and its cells without its name."""


def parse(text: str) -> MarkedGraph:
    return matrix_graph(split_table(text).rows)


def matrix_graph(rows: list[Row]) -> MarkedGraph:
    square = _find_square(rows)
    entries = _entries(square)
    lines = {v: row.line for v, row in square.rows}
    nodes = square.nodes
    graph = MarkedGraph(nodes)
    coding = _end_coding(entries)
    for (i, j), value in entries.items():
        opposite = entries.get((j, i))
        line = lines[i]
        if opposite is None:
            graph.directed.append((nodes[i], nodes[j]))
        elif coding and i < j:
            ends, at_row = _END_CODINGS[coding]
            here, there = (value, opposite) if at_row else (opposite, value)
            graph.add_edge(nodes[i], edge_mark(ends[here], ends[there]), nodes[j], line)
        elif not coding and value != opposite:
            cycle = f"{nodes[i]} -> {nodes[j]} -> {nodes[i]}"
            raise LineError(line, f"not acyclic: {cycle}, with weights {value:g} and {opposite:g}")
        elif i < j:
            graph.add_edge(nodes[i], "--", nodes[j], line)
    if coding:
        reading = f"matrix read as the ends of edges, as {coding} codes them"
        graph.readings = reading, f"transposed {reading}"
    else:
        graph.readings = "adjacency matrix read as row -> column", "adjacency matrix read as column -> row"
    return graph


def _end_coding(entries: dict[tuple[int, int], float]) -> str | None:
    """Read as weights, these matrices would be nothing but two-cycles, so the codes cannot be mistaken."""
    values = set(entries.values())
    if values <= {1.0} or any((j, i) not in entries for i, j in entries):
        return None
    if values == {2.0}:
        raise InputError(
            "2 is an arrowhead in pcalg but a circle mark in causal-learn; write the edges in JSON"
        )
    # With only 1 and 2, either coding has a circle mark.
    name = "causal-learn" if -1.0 in values else "pcalg's amat.pag"
    return name if values <= _END_CODINGS[name][0].keys() else None


def _entries(square: _Square) -> dict[tuple[int, int], float]:
    """The cells that are not zero."""
    values: dict[str, float | None] = {}
    for _, row in square.rows:
        values.update((cell, number(cell)) for cell in set(row.cells).difference(values))
    zeros = {cell for cell, value in values.items() if value == 0}
    # People who leave cells empty for "no edge" write no zeros; among zeros, a gap is a missing value.
    sparse = not zeros
    n = len(square.nodes)
    entries = {}
    for i, row in square.rows:
        cells = row.cells + [""] * (n - len(row.cells))
        for j in [j for j, cell in enumerate(cells) if cell not in zeros and (cell or not sparse)]:
            value = values.get(cells[j])
            if i == j and value:
                raise LineError(row.line, f"self-loop: {square.nodes[i]} -> {square.nodes[i]}")
            if value:
                entries[i, j] = value
            elif i != j or cells[j].lower() not in _NOT_APPLICABLE:
                found = excerpt(cells[j]) if cells[j] else "empty"
                raise LineError(row.line, f"column {square.nodes[j]} is {found}; write 0 for no edge, or 1")
        check_limit(len(entries), MAX_EDGES, "edges")
    return entries


def _find_square(rows: list[Row]) -> _Square:
    """The matrix between any titles and footnotes."""
    start, end = 0, len(rows)
    widest = max(len(row.cells) for row in rows)
    while start < min(_MOST_TITLES, end - 1) and _is_title(rows[start], rows[start + 1], widest):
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
    header_follows = number(below.cells[-1]) is None and len(below.cells) > 1
    return (header_follows and len(row.cells) < len(below.cells)) or (
        row.is_title and len(row.cells) < widest
    )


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
    if len(rows) == width and rest and (has_text or (distinct and _is_index(rest))):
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
    raise InputError(
        f"{len(rows)} rows of {width} cells are not a square adjacency matrix;"
        " an edge list needs a header such as from,to"
    )


def _is_index(rows: list[Row]) -> bool:
    return len({row.cells[0] for row in rows}) == len(rows)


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
    if _counts(names) and corner.lower() in _INDEX_TITLES:
        return _Square(columns, list(enumerate(body)))
    if (_counts(columns) and not any(map(_COUNTER.fullmatch, names))) or all(
        map(_is_same_name, names, columns)
    ):
        return _Square(names, list(enumerate(body)))
    seen = set()
    for name, row in zip(names, rows):
        if name in seen or name not in position:
            fault = "comes twice" if name in seen else "names no column"
            raise LineError(row.line, f"the row name {excerpt(name)} {fault}; rows and columns must match")
        seen.add(name)
    raise AssertionError("distinct row names that all name columns were matched above")


def _counts(labels: list[str]) -> bool:
    """Whether these are labels that a program made up: 0, 1, 2 or V1, V2, V3."""
    numbers = [int(match[1]) for match in map(_COUNTER.fullmatch, labels) if match]
    return numbers in (list(range(len(labels))), list(range(1, len(labels) + 1)))


def _is_same_name(name: str, column: str) -> bool:
    """A data frame in R keeps row names as they are, but makes column names into identifiers."""
    name = loosely(name)
    dotted = loosely(re.sub(r"[^\w.]", ".", name))
    return loosely(column) in (name, dotted, "x" + dotted)
