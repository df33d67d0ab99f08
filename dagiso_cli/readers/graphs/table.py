"""Telling an edge list from an adjacency matrix."""

from dagiso_cli.errors import InputError
from dagiso_cli.readers.cells import Table, number, split_table
from dagiso_cli.readers.graphs.edge_columns import find_header
from dagiso_cli.readers.graphs.edge_list import check_first_edge, edge_list_graph
from dagiso_cli.readers.graphs.matrix import matrix_graph
from dagiso_cli.readers.marked import LineError, MarkedGraph


def parse(text: str) -> MarkedGraph:
    """Both readings are tried, since a small table of numbers can have the shape of either."""
    table = split_table(text)
    matrix: MarkedGraph | InputError
    edges: MarkedGraph | InputError
    try:
        matrix = matrix_graph(table.rows)
    except InputError as error:
        matrix = error
    try:
        edges = edge_list_graph(table)
    except InputError as error:
        edges = error
    if isinstance(edges, MarkedGraph) and _is_plausible(edges, table):
        if isinstance(matrix, MarkedGraph):
            raise InputError("this may be an edge list or a matrix; add --from edges or --from matrix")
        check_first_edge(edges, table)
        return edges
    if isinstance(matrix, MarkedGraph):
        return matrix
    if _looks_like_matrix(table):
        raise matrix
    if isinstance(edges, InputError):
        if table.separator == " ":
            # Any text at all splits at its spaces, so it may not be meant as a table.
            line = edges.line if isinstance(edges, LineError) else 0
            raise LineError(line, f"not in a known graph format; as a table, {edges}")
        raise edges
    if len(table.rows) == 1 and table.separator == " ":
        raise InputError("not a graph in any known format; if these two words are an edge, add --from edges")
    check_first_edge(edges, table)
    return edges


def _is_plausible(edges: MarkedGraph, table: Table) -> bool:
    """A matrix read as an edge list has loops and repeats, or only the nodes 0 and 1."""
    pairs = {frozenset(edge) for edge in edges.directed}
    if len(pairs) < len(edges.directed) or any(len(pair) == 1 for pair in pairs):
        return False
    if len(table.rows) == 1:
        return table.separator != " "
    return any(number(name) not in (0, 1) for name in edges.nodes or ()) or bool(find_header(table.rows))


def _looks_like_matrix(table: Table) -> bool:
    """Which reading's fault to report."""
    cells = [cell for row in table.rows[-20:] for cell in row.cells]
    zeros = sum(number(cell) == 0 for cell in cells)
    widest = max(len(row.cells) for row in table.rows)
    return 4 * zeros >= len(cells) or (
        widest > 3 and 2 * sum(number(c) is not None for c in cells) > len(cells)
    )
