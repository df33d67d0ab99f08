"""Conditional independence statements, and those that a DAG imposes."""

from collections.abc import Iterator
from typing import NamedTuple

from dagiso_cli.models.dag import Dag, reachable


class Independence(NamedTuple):
    """The statement A ⊥ B | C, on positions in a graph's `nodes`."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    given: tuple[int, ...]


def sorted_relations(dag: Dag) -> Iterator[Independence]:
    """j ⊥ i | pa(i) for each j before i in `dag.order` that is no parent: one per non-edge."""
    for rank, i in enumerate(dag.order):
        parents = set(dag.parents[i])
        for j in dag.order[:rank]:
            if j not in parents:
                yield Independence((j,), (i,), dag.parents[i])


def local_relations(dag: Dag) -> Iterator[Independence]:
    """j ⊥ i | pa(i) for each non-descendant j of i that is no parent."""
    for i in dag.order:
        excluded = reachable(dag.children, [i]).union(dag.parents[i])
        for j in dag.order:
            if j not in excluded:
                yield Independence((j,), (i,), dag.parents[i])
