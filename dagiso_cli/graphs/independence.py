"""Conditional independence statements, and those that a DAG imposes."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from dagiso_cli.graphs.graph import Dag, reachable

Node = TypeVar("Node", int, str)


class Independence(NamedTuple, Generic[Node]):
    """The statement A ⊥ B | C: on names in a public result, and on positions inside."""

    a: tuple[Node, ...]
    b: tuple[Node, ...]
    given: tuple[Node, ...]

    def named(self: "Independence[int]", nodes: Sequence[str]) -> "Independence[str]":
        return Independence(*(tuple([nodes[v] for v in part]) for part in self))


def sorted_relations(dag: Dag, order: Sequence[int] | None = None) -> Iterator[Independence[int]]:
    """j ⊥ i | pa(i) for each j before i in a topological order that is no parent: one per non-edge."""
    order = order or dag.order
    for rank, i in enumerate(order):
        parents = set(dag.parents[i])
        for j in order[:rank]:
            if j not in parents:
                yield Independence((j,), (i,), dag.parents[i])


def local_relations(dag: Dag) -> Iterator[Independence[int]]:
    """j ⊥ i | pa(i) for each non-descendant j of i that is no parent."""
    for i in dag.order:
        excluded = reachable(dag.children, [i]).union(dag.parents[i])
        for j in dag.order:
            if j not in excluded:
                yield Independence((j,), (i,), dag.parents[i])
