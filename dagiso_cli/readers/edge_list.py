"""Edge lists: a row for each edge, with or without a header."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from dagiso_cli.errors import InputError
from dagiso_cli.readers.attributes import attribute_mark, spelled_mark
from dagiso_cli.readers.cells import Row, Table, loosely, number, split_table, without_margin
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt, listed

# In order of preference, since a column `source` beside `from` and `to` cites the literature.
_TAILS = ("from", "source", "src", "parent", "cause", "tail", "start", "origin", "regulator")
_HEADS = ("to", "target", "dst", "dest", "destination", "child", "effect", "head", "end")
_FILLER = re.compile(r"node|vertex|variable|var|name|id$|[\W_]")
_NUMBERED = re.compile(r"(\D*?)[ _.]?[01ab],\1[ _.]?[12b]")
_WEIGHTS = ("weight", "value", "freq", "edge", "strength")
_MOST_TITLES = 10
_ADD_HEADER = "start the table with the header from,to"


class Columns(NamedTuple):
    tail: int
    head: int
    titles: list[str]
    """In lower case; empty if there is no header."""


def parse(text: str) -> MarkedGraph:
    return edge_list_graph(split_table(text))


def edge_list_graph(table: Table) -> MarkedGraph:
    found = find_header(table.rows)
    columns, rows = found or _guess_columns(table.rows)
    tail, head, titles = columns
    graph = MarkedGraph()
    # bnlearn's arcs() lists an undirected edge in both directions.
    graph.pdag = bool(found) and (titles[tail], titles[head]) == ("from", "to")
    if titles and not found:
        graph.notes.append(f"edge list read as column {titles[tail]} -> column {titles[head]}")
    if not titles and rows[0].cells == ["0", "1"] and table.separator != " ":
        graph.notes.append(f"line {rows[0].line} read as the edge 0 -> 1, not as pandas' header")
    width = len(titles) or max(len(row.cells) for row in rows)
    others = [(i, title) for i, title in enumerate(titles or ["value"] * width) if i not in (tail, head)]
    nodes: dict[str, None] = {}
    for row in rows:
        cells = row.cells + [""] * (width - len(row.cells))
        source, target = cells[tail], cells[head]
        _check_row(row, source, target, columns, table)
        nodes[source] = nodes[target] = None
        if source and target:
            mark = (
                _mark({title: cells[i] for i, title in others}, source, target, row.line) if others else "->"
            )
            graph.add_edge(source, mark, target, row.line)
    graph.nodes = list(filter(None, nodes))
    _check_last_row(rows)
    _check_names(graph.nodes, graph, table)
    return graph


def find_header(rows: list[Row]) -> tuple[Columns, list[Row]] | None:
    """The columns and the rows below them, if a header says which column is which."""
    for index, row in enumerate(rows[:_MOST_TITLES]):
        titles = [cell.lower() for cell in row.cells] + [""] * (row.width - len(row.cells))
        words = [_FILLER.sub("", title) for title in titles]
        tail, head = _first(_TAILS, words), _first(_HEADS, words)
        if ["v", "w", "e"] in (titles[:3], titles[1:4]):  # dagitty's edges()
            tail, head = titles.index("v"), titles.index("w")
        if tail is not None and head is not None:
            body = rows[index + 1 :]
            usual = words[tail] in ("from", "source") and words[head] in ("to", "target")
            if not usual:
                _check_not_an_edge(rows[: index + 1], {row.cells[tail], row.cells[head]}, body)
            # R's write.table has no title for its column of row numbers.
            if body and all(len(below.cells) == len(titles) + 1 for below in body) and _are_row_numbers(body):
                return Columns(tail + 1, head + 1, ["", *titles]), body
            return Columns(tail, head, titles), body
    return None


def _first(wanted: Sequence[str], words: list[str]) -> int | None:
    return next((words.index(word) for word in wanted if word in words), None)


def _check_not_an_edge(top: list[Row], titles: set[str], body: list[Row]) -> None:
    """Words such as `cause` and `effect` may be nodes too."""
    if not all(row.is_title for row in top[:-1]) or any(titles.intersection(row.cells) for row in body):
        raise _header_or_edge(top[-1])


def _header_or_edge(row: Row) -> LineError:
    return LineError(row.line, f"{excerpt(','.join(row.cells))} may be a header or an edge; {_ADD_HEADER}")


def _are_row_numbers(rows: list[Row]) -> bool:
    numbers = [row.cells[0] for row in rows]
    return all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)


def _guess_columns(rows: list[Row]) -> tuple[Columns, list[Row]]:
    """Without telling titles, only two columns of nodes will do, with at most a mark or a weight."""
    start = 0
    while start < len(rows) - 1 and rows[start].is_title:
        start += 1
    titles, rows = rows[:start], without_margin(rows[start:])
    first, *rest = rows
    # pandas and R write an index under an empty title.
    offset = int(bool(rest) and not first.cells[0] and _are_row_numbers(rest))
    sample = (rest or rows)[0].cells[offset:]
    head = offset + (2 if len(sample) == 3 and spelled_mark(sample[1]) else 1)
    extras = {tuple(map(_kind, row.cells[offset + 2 :])) for row in rest or rows}
    if head == offset + 2:
        clear = all(len(row.cells) == head + 1 and spelled_mark(row.cells[head - 1]) for row in rest or rows)
    else:
        clear = extras in ({()}, {("number",)}, {("mark",)}, {("dict",)})
    if not (clear and "" not in first.cells[offset:] and len(first.cells) == offset + 2 + (extras != {()})):
        raise LineError(
            first.line, f"this is neither two columns of nodes nor a square matrix; {_ADD_HEADER}"
        )
    has_header = bool(offset) or _is_header(first, rest, head)
    if titles and not has_header and not all(row.cells[0].startswith("# ") for row in titles):
        title = titles[0]
        raise LineError(title.line, f"{excerpt(title.cells[-1])} may be a title or a node; {_ADD_HEADER}")
    return Columns(
        offset, head, [cell.lower() for cell in first.cells] * has_header
    ), rest if has_header else rows


def _kind(cell: str) -> str:
    if number(cell) is not None:
        return "number"
    return "dict" if cell.startswith("{") else "mark" if spelled_mark(cell) else "text"


def _is_header(first: Row, rest: list[Row], head: int) -> bool:
    if not rest:
        return False
    ends = first.cells[0], first.cells[head]
    names = {cell for row in rest for cell in row.cells[: head + 1 : head]}
    if len(first.cells) == len(rest[0].cells) == 3:
        third = 3 - head
        if _kind(rest[0].cells[third]) != "text":
            if _kind(first.cells[third]) == "text":
                if not names.isdisjoint(first.cells):
                    raise _header_or_edge(first)
                return True
            if first.cells != ["0", "1", "2"]:
                return False
    if not names.isdisjoint(ends):
        return False
    if all(number(name) is not None for name in names):
        return all(number(end) is None for end in ends)
    # V1,V2 and node1,node2 are titles unless the nodes are numbered in the same way.
    if (match := _NUMBERED.fullmatch(",".join(ends).lower())) and (match[1] or ends == ("0", "1")):
        alike = re.compile(rf"{re.escape(match[1])}[ _.]?(?:\d+{'|[a-z]' if match[1] else ''})")
        if not any(alike.fullmatch(name.lower()) for name in names):
            return True
    raise _header_or_edge(first)


def _check_row(row: Row, source: str, target: str, columns: Columns, table: Table) -> None:
    titles = columns.titles
    if titles and len(row.cells) > len(titles):
        fault = f"{len(row.cells)} cells under {len(titles)} titles; quote a name that holds the separator"
    elif not (source and target) and row.width <= max(columns.tail, columns.head):
        fault = f"{excerpt(row.cells[0])} is not an edge; delete it, or end it with the separator if a node"
    elif not (source or target):
        fault = "this row names no node; delete it"
    elif titles and (source.lower(), target.lower()) == (titles[columns.tail], titles[columns.head]):
        fault = "the header comes again; give each graph its own file"
    elif row.cells[0].startswith("#") and row.line in table.bare_hashes:
        fault = f"{excerpt(row.cells[0])} may be a comment or a node; delete the row, or quote the name"
    else:
        return
    raise LineError(row.line, fault)


def _mark(extras: dict[str, str], source: str, target: str, line: int) -> str:
    if "strength" in extras and "direction" in extras:
        raise LineError(line, "these are bootstrap strengths, not a graph; save averaged.network()'s arcs")
    for title, cell in extras.items():
        if title in _WEIGHTS and number(cell) == 0:
            raise LineError(line, f"{source} -> {target} has weight 0; delete the row if it is no edge")
    for title, cell in extras.items():
        if cell.startswith("{"):
            return attribute_mark(dict(re.findall(r"'(\w++)': '?([^',}]*+)", cell)), "->")
        # A lone -- in a column of remarks means "none".
        if (mark := spelled_mark(cell)) and (cell != "--" or title == "value"):
            return mark
    return attribute_mark(extras, "->")


def _check_last_row(rows: list[Row]) -> None:
    """A spreadsheet pads a footnote with separators, which makes it look like an isolated node."""
    if len(rows) < 2:
        return
    above, last = rows[-2:]
    if last.is_title and last.line > above.line + 1:
        raise LineError(
            last.line,
            f"{excerpt(last.cells[-1])} may be a footnote or a node; delete it, or the gap above it",
        )
    if last.cells[0].lower().rstrip(":") in ("total", "sum", "count") and number(last.cells[-1]) is not None:
        raise LineError(last.line, "this looks like a total, not an edge; delete it, or move it up")


def _check_names(nodes: list[str], graph: MarkedGraph, table: Table) -> None:
    if "NA" in nodes and '"NA"' not in table.text and all(tail != "NA" for tail, _ in graph.directed):
        line = next(row.line for row in table.rows if "NA" in row.cells)
        raise LineError(line, 'NA may be a node or a missing value; write "NA" for a node, or nothing')
    if all(number(name) is not None for name in nodes) and any((number(name) or 0) % 1 for name in nodes):
        raise InputError("these look like measurements, not nodes; is this the data file?")
    linked = set(chain(*graph.directed, *graph.undirected, *graph.bidirected))
    if len(nodes) > 1 and not linked:
        raise InputError("no row has both ends of an edge; for a graph without edges, use JSON or a matrix")
    if isolated := [name for name in nodes if name not in linked]:
        graph.notes.append(f"rows with one name read as isolated nodes: {listed(isolated)}")
    # Nothing declares the nodes of an edge list, so a slip in a name makes a new node.
    spellings: dict[str, str] = {}
    alike = []
    for name in nodes:
        other = spellings.setdefault(loosely(name), name)
        if other != name and normalize("NFC", other).split() == normalize("NFC", name).split():
            raise InputError(f"{other!a} and {name!a} look the same but differ; spell the node in one way")
        if other != name and len(name) > 2:
            alike.append(f"{other} and {name}")
    if alike:
        graph.notes.append(f"read as different nodes: {listed(alike)}")
