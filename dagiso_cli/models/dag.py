"""Directed acyclic graphs on named nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import chain
from typing import Any, TypeAlias

from dagiso_cli.errors import InputError

Edge: TypeAlias = tuple[str, str]
Arc: TypeAlias = tuple[int, int]
Adjacency: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, init=False)
class Dag:
    """A directed acyclic graph. `nodes` fixes the order and holds isolated nodes.

    Algorithms work on positions in `nodes`: `arcs`, `parents`, `children` and `order` hold those.

    >>> g = Dag([("b", "a"), ("b", "c")])
    >>> g.nodes, g.parents
    (('b', 'a', 'c'), ((), (0,), (0,)))
    """

    nodes: tuple[str, ...]
    arcs: tuple[Arc, ...]
    parents: Adjacency = field(compare=False)
    children: Adjacency = field(compare=False)
    order: tuple[int, ...] = field(compare=False)
    """The topological order that stays closest to `nodes`."""

    def __init__(self, edges: Iterable[Edge] = (), nodes: Iterable[str] | None = None) -> None:
        edges = list(edges)
        names = tuple(dict.fromkeys(chain.from_iterable(edges)) if nodes is None else nodes)
        for name in names:
            if not isinstance(name, str) or not name:
                raise InputError(f"a node's name must be a non-empty string, not {name!r}")
        position = {name: i for i, name in enumerate(names)}
        if len(position) < len(names):
            raise InputError(f"node {Counter(names).most_common(1)[0][0]} is declared twice")
        try:
            arcs = [(position[tail], position[head]) for tail, head in edges]
        except KeyError as error:
            raise InputError(f"node {error.args[0]} is in an edge but not among the nodes") from None
        self._build(names, arcs)

    @classmethod
    def from_arcs(cls, nodes: int | Sequence[str], arcs: Iterable[Arc]) -> Dag:
        """Build from positions. `nodes` is distinct names, or a count n for the names 1 to n."""
        dag = object.__new__(cls)
        dag._build(tuple(map(str, range(1, nodes + 1)) if isinstance(nodes, int) else nodes), arcs)
        return dag

    @classmethod
    def from_networkx(cls, graph: Any) -> Dag:
        """Build from a networkx DiGraph; each node is named by `str`."""
        if not (hasattr(graph, "is_directed") and graph.is_directed()):
            raise InputError(f"expected a Dag or a networkx DiGraph, not {type(graph).__name__}")
        return cls([(str(tail), str(head)) for tail, head in graph.edges()], map(str, graph.nodes))

    def to_networkx(self) -> Any:
        """The same graph as a networkx DiGraph."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(self.edges)
        return graph

    @property
    def edges(self) -> tuple[Edge, ...]:
        """The arcs, by name."""
        return tuple((self.nodes[tail], self.nodes[head]) for tail, head in self.arcs)

    @property
    def dimension(self) -> int:
        """The dimension of the model, n + |E|."""
        return len(self.nodes) + len(self.arcs)

    def __repr__(self) -> str:
        return f"Dag({list(self.edges)!r}, nodes={list(self.nodes)!r})"

    def _build(self, nodes: tuple[str, ...], arcs: Iterable[Arc]) -> None:
        if not nodes:
            raise InputError("the graph has no nodes")
        distinct = tuple(sorted(set(arcs)))
        parents: list[list[int]] = [[] for _ in nodes]
        children: list[list[int]] = [[] for _ in nodes]
        for tail, head in distinct:
            parents[head].append(tail)
            children[tail].append(head)
        waiting = list(map(len, parents))
        ready = [v for v, count in enumerate(waiting) if not count]
        order = []
        while ready:
            v = heappop(ready)
            order.append(v)
            for child in children[v]:
                waiting[child] -= 1
                if not waiting[child]:
                    heappush(ready, child)
        if len(order) < len(nodes):
            raise InputError(_describe_cycle(nodes, parents, waiting))
        vars(self).update(
            nodes=nodes,
            arcs=distinct,
            parents=tuple(map(tuple, parents)),
            children=tuple(map(tuple, children)),
            order=tuple(order),
        )


# networkx has no types of its own, and importing it only to name DiGraph would cost 100 ms.
DagLike: TypeAlias = Dag | Any


def as_dag(graph: DagLike) -> Dag:
    """A Dag as it is, or a networkx DiGraph converted: the first line of each public function."""
    return graph if isinstance(graph, Dag) else Dag.from_networkx(graph)


def reachable(adjacency: Sequence[Iterable[int]], start: Iterable[int]) -> set[int]:
    """`start` and all that it leads to: ancestors along `parents`, descendants along `children`."""
    seen = set(start)
    stack = list(seen)
    while stack:
        for v in adjacency[stack.pop()]:
            if v not in seen:
                seen.add(v)
                stack.append(v)
    return seen


def _describe_cycle(nodes: Sequence[str], parents: list[list[int]], waiting: list[int]) -> str:
    # Every node that the sort left behind has a parent that it left too, so this walk must close.
    v = next(v for v, count in enumerate(waiting) if count)
    step: dict[int, int] = {}
    while v not in step:
        step[v] = len(step)
        v = next(p for p in parents[v] if waiting[p])
    cycle = list(step)[step[v] :][::-1]
    first = cycle.index(min(cycle))
    names = [nodes[v] for v in cycle[first:] + cycle[: first + 1]]
    if len(cycle) == 1:
        return f"self-loop: {' -> '.join(names)}"
    if len(names) > 40:
        names[20:-5] = [f"... ({len(names) - 25} more)"]
    return f"not acyclic: {' -> '.join(names)}"
