"""Which columns of an edge list hold the ends of the edges, and whether it has a header."""

import re
from typing import NamedTuple

from dagiso_cli.readers.graphs.attributes import spelled_mark
from dagiso_cli.readers.graphs.cells import MOST_TITLES, number, without_margin
from dagiso_cli.readers.marked import LineError, excerpt
from dagiso_cli.readers.table import Row

# In order of preference, since a column `source` beside `from` and `to` cites the literature.
_TAILS = ("from", "source", "src", "parent", "cause", "tail", "start", "origin", "regulator")
_HEADS = ("to", "target", "dst", "dest", "destination", "child", "effect", "head", "end")
_FILLER = re.compile(r"node|vertex|variable|var|name|id$|[\W_]")
_NUMBERED = re.compile(r"(\D*?)[ _.]?[01ab],\1[ _.]?[12b]")
ADD_HEADER = "start the table with the header from,to"


class Columns(NamedTuple):
    tail: int
    head: int
    titles: list[str]
    """In lower case; empty if there is no header."""


def find_header(rows: list[Row]) -> tuple[Columns, list[Row]] | None:
    """The columns and the rows below them, if a header says which column is which."""
    for index, row in enumerate(rows[:MOST_TITLES]):
        titles = [cell.lower() for cell in row.padded(row.width)]
        words = [_FILLER.sub("", title) for title in titles]
        tail, head = (next((words.index(w) for w in some if w in words), None) for some in (_TAILS, _HEADS))
        if ["v", "w", "e"] in (titles[:3], titles[1:4]):  # dagitty's edges()
            tail, head = titles.index("v"), titles.index("w")
        if tail is not None and head is not None:
            body = rows[index + 1 :]
            # Words such as `cause` and `effect` may be nodes too.
            usual = words[tail] in ("from", "source") and words[head] in ("to", "target")
            recurs = not usual and any({row.cells[tail], row.cells[head]} & set(x.cells) for x in body)
            if recurs or any(_could_be_an_edge(above, row) for above in rows[:index]):
                raise _header_or_edge(row)
            # R's write.table has no title for its column of row numbers.
            if body and all(len(below.cells) == len(titles) + 1 for below in body) and _are_row_numbers(body):
                return Columns(tail + 1, head + 1, ["", *titles]), body
            return Columns(tail, head, titles), body
    return None


def _could_be_an_edge(above: Row, header: Row) -> bool:
    """A title may hold the separator, but then it is a phrase, or has another number of cells."""
    is_phrase = len(" ".join(above.cells).split()) > len(above.cells) + 1
    return len(above.cells) == len(header.cells) and not (above.is_title or is_phrase)


def _header_or_edge(row: Row) -> LineError:
    return LineError(row.line, f"{excerpt(','.join(row.cells))} may be a header or an edge; {ADD_HEADER}")


def _are_row_numbers(rows: list[Row]) -> bool:
    numbers = [row.cells[0] for row in rows]
    return all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)


def guess_columns(rows: list[Row]) -> tuple[Columns, list[Row]]:
    """Without telling titles, only two columns of nodes will do, with at most a mark or a weight."""
    start = 0
    while start < len(rows) - 1 and rows[start].is_title:
        start += 1
    titles, rows = rows[:start], without_margin(rows[start:]) if rows[1:] else rows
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
        raise LineError(first.line, f"this is neither two columns of nodes nor a square matrix; {ADD_HEADER}")
    has_header = bool(offset) or _is_header(first, rest, head)
    if titles and not has_header and not all(row.cells[0].startswith("# ") for row in titles):
        title = titles[0]
        raise LineError(title.line, f"{excerpt(title.cells[-1])} may be a title or a node; {ADD_HEADER}")
    if has_header:
        return Columns(offset, head, [cell.lower() for cell in first.cells]), rest
    return Columns(offset, head, []), rows


def _kind(cell: str) -> str:
    if number(cell) is not None:
        return "number"
    return "dict" if cell.startswith("{") else "mark" if spelled_mark(cell) else "text"


def _is_header(first: Row, rest: list[Row], head: int) -> bool:
    if not rest:
        return False
    ends = first.cells[0], first.cells[head]
    names = {cell for row in rest for cell in row.cells[: head + 1 : head]}
    if len(first.cells) == len(rest[0].cells) == 3 and _kind(rest[0].cells[3 - head]) != "text":
        if _kind(first.cells[3 - head]) == "text":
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
