"""A graph from a Bayesian network's variables, each with the parents in its table."""

from collections.abc import Iterable
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.marked import LineError, MarkedGraph, listed


class Family(NamedTuple):
    child: str
    parents: list[str]
    line: int


def network_graph(variables: Iterable[tuple[str, int]], families: Iterable[Family]) -> MarkedGraph:
    """`variables` are names with their lines."""
    has_table: dict[str, bool] = {}
    for name, line in variables:
        if name in has_table:
            raise LineError(line, f"node {name} is declared twice")
        has_table[name] = False
    graph = MarkedGraph(list(has_table))
    for child, parents, line in families:
        for name in child, *parents:
            if name not in has_table:
                raise LineError(line, f"node {name} is in a table but not among the variables")
        if has_table[child]:
            raise LineError(line, f"node {child} has a second table; keep one")
        has_table[child] = True
        graph.directed += [(parent, child) for parent in parents]
    bare = [name for name, found in has_table.items() if not found]
    # A file that was cut short between two tables looks like this. Published networks do have a
    # stray variable that no table mentions, so one such is an isolated node.
    if len(bare) > 1 or any(parent in bare for parent, _ in graph.directed):
        raise InputError(
            f"no table for {listed(bare)}; the file may be cut short, so give every variable a table"
        )
    if bare:
        graph.notes.append(f"no table, and so no parents, for {bare[0]}")
    return graph


def not_a_variable(kind: str, name: str, line: int) -> LineError:
    return LineError(
        line, f"{name} is a {kind} node, not a random variable; remove it, or make it a chance node"
    )
