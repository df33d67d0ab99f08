"""Edge lists: a row for each edge, with or without a header."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers import graphs
from dagiso_cli.readers.graphs.attributes import Attributes, edge_mark, mark_node, spelled_mark
from dagiso_cli.readers.graphs.cells import Table, loosely, number, split_table
from dagiso_cli.readers.graphs.edge_columns import ADD_HEADER, Columns, find_header, guess_columns
from dagiso_cli.readers.marked import LineError, MarkedGraph, cut_short, excerpt, listed, never_quoted
from dagiso_cli.readers.table import Row

_SEPARATOR = re.compile(" ?[,;|] *")
_WEIGHT = re.compile(r"weight|value|freq\w*|edge|strength|coef\w*|beta|est(?:imate)?|prob\w*|exists|present")


def parse(text: str) -> MarkedGraph:
    table = split_table(text)
    return checked(edge_list_graph(table), table)


def checked(graph: MarkedGraph, table: Table) -> MarkedGraph:
    """Refuse the doubts that come last, since they say nothing against a matrix."""
    first, last = table.rows[0], table.rows[-1]
    count = len(graph.directed) + len(graph.undirected) + len(graph.bidirected)
    numbered = first.line == 1 and first.cells in (["0", "1"], ["0", "1", "2"]) and table.separator != " "
    if numbered and 1 < len(table.rows) <= count:
        raise LineError(1, f"0,1 may be pandas' header or an edge; {ADD_HEADER}")
    if last is not first and last.line > table.text.count("\n") and table.text[-1] != '"':
        end, above = last.cells[-1], table.rows[-2]
        lacks_a_cell = len(last.cells) < len(above.cells) and (
            last.width < above.width or above.cells[-1] in graph.nodes or spelled_mark(above.cells[-1])
        )
        is_new = end in graph.nodes and all(end not in row.cells for row in table.rows[:-1])
        if lacks_a_cell or (is_new and any(name.startswith(end) and name != end for name in graph.nodes)):
            raise cut_short(last.line, table.text.rpartition("\n")[2])
    return graph


def edge_list_graph(table: Table) -> MarkedGraph:
    found = find_header(table.rows)
    columns, rows = found or guess_columns(table.rows)
    tail, head, titles = columns
    graph = MarkedGraph()
    # R writes bnlearn's arcs() so, and they list an undirected edge in both directions.
    graph.paired = bool(found) and f'"from"{table.separator}"to"\n' in table.text[:1000]
    if titles and not found:
        graph.notes.append(f"edge list read as column {titles[tail]} -> column {titles[head]}")
    width = len(titles) or max(len(row.cells) for row in rows)
    # Beside columns that were only guessed, a third holds weights or marks, whatever its title.
    others = {i: titles[i] if found else "edge" for i in range(0 if found else tail, width)}
    del others[tail], others[head]
    for i, title in others.items():  # Whatever its title, a column that holds an arrow gives the marks.
        values = {row.cells[i] for row in rows if i < len(row.cells)}
        others[i] = f"{title} type" if "--" in values and any(map(spelled_mark, values - {"--"})) else title
    nodes: dict[str, None] = {}
    for row in rows:
        cells = row.cells if len(row.cells) == width else row.padded(width)
        source, target = cells[tail], cells[head]
        nodes[source] = nodes[target] = None
        if not (source and target) or cells is not row.cells or table.bare_hashes or source.lower() in titles:
            _check_row(row, source, target, columns, table)
        extras = {title: cells[i] for i, title in others.items()} if others else {}
        if target:
            mark = _mark(source, target, extras, row.line) if extras else "->"
            graph.add_edge(source, mark, target, row.line)
        else:
            mark_node(graph, source, extras, row.line)
    graph.nodes = list(filter(None, nodes))
    _check_last_row(rows)
    if not found:
        _check_undeclared(graph.nodes, table)
    _check_names(graph, table)
    return graph


def _check_row(row: Row, source: str, target: str, columns: Columns, table: Table) -> None:
    titles = columns.titles
    if titles and len(row.cells) > len(titles):
        fault = f"{len(row.cells)} cells under {len(titles)} titles; quote a name that holds the separator"
    elif not (source and target) and row.width <= max(columns.tail, columns.head):
        fault = f"{excerpt(row.cells[0])} is not an edge; delete it, or end it with the separator if a node"
    elif not source:
        fault = "this row has no node to start from; fill it in, or delete the row"
    elif titles and source.lower() == titles[columns.tail] and target.lower() == titles[columns.head]:
        fault = "the header comes again; give each graph its own file"
    elif row.line in table.bare_hashes:
        fault = f"{excerpt(row.cells[0])} may be a comment or a node; delete the row, or quote the name"
    else:
        return
    raise LineError(row.line, fault)


def _mark(source: str, target: str, extras: Attributes, line: int) -> str:
    if "strength" in extras and "direction" in extras:
        raise LineError(line, "these are bootstrap strengths, not a graph; save averaged.network()'s arcs")
    for title, cell in tuple(extras.items()):
        if number(cell) == 0 and _WEIGHT.fullmatch(title):
            raise LineError(line, f"{source} -> {target} has weight 0; delete the row if it is no edge")
        if cell[:1] == "{":
            extras |= re.findall(r"'(\w++)': '?([^',}]*+)", extras.pop(title))
    return edge_mark(source, "->", target, extras, line)


def _check_last_row(rows: list[Row]) -> None:
    """A spreadsheet pads a footnote with separators, which makes it look like an isolated node."""
    for above, last in zip(rows[-2:-1], rows[-1:]):
        if last.is_title and last.line > above.line + 1:
            remedy = "delete it, or the gap above it"
            raise LineError(last.line, f"{excerpt(last.cells[-1])} may be a footnote or a node; {remedy}")
        if last.cells[0].lower().rstrip(":") in ("total", "sum", "count") and number(last.cells[-1]):
            raise LineError(last.line, "this looks like a total, not an edge; delete it, or move it up")


def _check_undeclared(nodes: list[str], table: Table) -> None:
    """Without a header that says so, two columns may be something else than nodes."""
    if all(number(name) is not None for name in nodes) and any((number(name) or 0) % 1 for name in nodes):
        raise InputError(f"these look like measurements; if this is not the data file, {ADD_HEADER}")
    if re.search(r"(?m)^[^#\n].*\n#\n", table.text):
        raise InputError(f"a lone # parts nodes from edges in TGF; export GraphML, or {ADD_HEADER}")
    odd = [name for name in nodes if not name.isalnum() and graphs.literal.is_foreign(name)]
    for name in never_quoted(odd, table.text):
        raise InputError(f"{excerpt(name)} may be a node or another notation; if a node, {ADD_HEADER}")


def _check_names(graph: MarkedGraph, table: Table) -> None:
    nodes, linked = graph.nodes, graph.linked()
    if "NA" in nodes and '"NA"' not in table.text and all(tail != "NA" for tail, _ in graph.directed):
        line = next(row.line for row in table.rows if "NA" in row.cells)
        raise LineError(line, 'NA may be a node or a missing value; write "NA" for a node, or nothing')
    for name in never_quoted([name for name in nodes if not name.strip("<->")], table.text):
        raise InputError(f"{name} stands where a node should; mend its row, or quote it")
    if len(nodes) > 1 and not linked:
        raise InputError("no row has both ends of an edge; for a graph without edges, use JSON or a matrix")
    if isolated := [name for name in nodes if name not in linked]:
        graph.notes.append(f"rows with one name read as isolated nodes: {listed(isolated)}")
    # Nothing declares the nodes of an edge list, so a slip in a name makes a new node.
    lists = [name for name in filter(_SEPARATOR.search, nodes) if linked & set(_SEPARATOR.split(name))]
    for name in never_quoted(lists, table.text):
        raise InputError(f"{excerpt(name)} may be one node or several; quote it, or write a row per edge")
    spellings: dict[str, str] = {}
    for name in nodes:
        other = spellings.setdefault(loosely(name).removesuffix(".0"), name)
        # Symbols such as x and X are told apart by case.
        if other != name and max(len(name), len(other)) > 2:
            raise InputError(f"{other!a} and {name!a} may be one node or two; spell it one way, or use JSON")
