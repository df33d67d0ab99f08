"""Edge lists: a row for each edge, with or without a header."""

import re
from itertools import chain
from unicodedata import normalize

from dagiso_cli.errors import InputError
from dagiso_cli.readers.cells import Row, Table, loosely, number, split_table
from dagiso_cli.readers.graphs.attributes import attribute_mark, is_hidden, spelled_mark
from dagiso_cli.readers.graphs.edge_columns import Columns, find_header, guess_columns
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt, listed

_WEIGHTS = ("weight", "value", "freq", "edge", "strength")


def parse(text: str) -> MarkedGraph:
    table = split_table(text)
    graph = edge_list_graph(table)
    check_first_edge(graph, table)
    return graph


def check_first_edge(graph: MarkedGraph, table: Table) -> None:
    """pandas heads unnamed columns with 0,1. This comes last, since it says nothing against a matrix."""
    first, *rest = table.rows
    numbered = first.line == 1 and first.cells in (["0", "1"], ["0", "1", "2"]) and table.separator != " "
    if numbered and rest and len(graph.directed) + len(graph.undirected) + len(graph.bidirected) > len(rest):
        raise LineError(1, "0,1 may be pandas' header or an edge; start the table with the header from,to")


def edge_list_graph(table: Table) -> MarkedGraph:
    found = find_header(table.rows)
    columns, rows = found or guess_columns(table.rows)
    tail, head, titles = columns
    graph = MarkedGraph()
    # bnlearn's arcs() lists an undirected edge in both directions.
    graph.pdag = bool(found) and (titles[tail], titles[head]) == ("from", "to")
    if titles and not found:
        graph.notes.append(f"edge list read as column {titles[tail]} -> column {titles[head]}")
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


def _check_row(row: Row, source: str, target: str, columns: Columns, table: Table) -> None:
    titles = columns.titles
    if titles and len(row.cells) > len(titles):
        fault = f"{len(row.cells)} cells under {len(titles)} titles; quote a name that holds the separator"
    elif not (source and target) and row.width <= max(columns.tail, columns.head):
        fault = f"{excerpt(row.cells[0])} is not an edge; delete it, or end it with the separator if a node"
    elif not source:
        fault = "this row has no node to start from; fill it in, or delete the row"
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
    if is_hidden(extras):
        raise LineError(
            line, f"{source} -> {target} is marked latent, but only a node can be; use JSON or dagitty"
        )
    if number(extras.get("lag", "")):
        raise LineError(line, f"{source} -> {target} has a lag; give each variable a node for each time")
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
    known = set(nodes)
    for name in nodes:
        parts = set(map(str.strip, re.split("[,;|]", name)))
        if (
            len(parts) > 1
            and name in linked
            and not known.isdisjoint(parts)
            and f'"{name}"' not in table.text
        ):
            raise InputError(f"{excerpt(name)} may be one node or several; quote it, or write a row per edge")
        other = spellings.setdefault(loosely(name).removesuffix(".0"), name)
        if other != name and normalize("NFC", other).split() == normalize("NFC", name).split():
            raise InputError(f"{other!a} and {name!a} look the same but differ; spell the node in one way")
        # Symbols such as x and X are told apart by case.
        if other != name and max(len(name), len(other)) > 2:
            raise InputError(f"{other} and {name} may be one node or two; spell it in one way, or use JSON")
