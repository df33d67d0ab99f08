"""Topological order, and the cycle that prevents one."""

from collections.abc import Sequence
from heapq import heappop, heappush

from dagiso_cli.graphs.names import name_ranks

_Adjacency = Sequence[Sequence[int]]


def peeled(parents: _Adjacency, children: _Adjacency) -> list[int]:
    """Kahn's algorithm: some topological order of the nodes that no cycle leads to."""
    waiting = list(map(len, parents))
    order = [v for v, count in enumerate(waiting) if not count]
    for v in order:
        for child in children[v]:
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    return order


def order_by_name(nodes: tuple[str, ...], parents: _Adjacency, children: _Adjacency) -> tuple[int, ...]:
    """The topological order that takes the first name whenever there is a choice."""
    at_rank, rank = name_ranks(nodes)
    waiting = list(map(len, parents))
    ready = [r for r, v in enumerate(at_rank) if not waiting[v]]
    order = []
    while ready:
        v = at_rank[heappop(ready)]
        order.append(v)
        for child in children[v]:
            waiting[child] -= 1
            if not waiting[child]:
                heappush(ready, rank[child])
    return tuple(order)


def cycle_text(nodes: tuple[str, ...], parents: _Adjacency, order: Sequence[int]) -> str:
    """A directed cycle among the nodes that the sort left out, as `a -> b -> a`."""
    by_name = name_ranks(nodes)[1].__getitem__
    left = set(range(len(nodes))).difference(order)
    # Each of them has a parent that was left out too, so this walk must close.
    v = min(left, key=by_name)
    step: dict[int, int] = {}
    while v not in step:
        step[v] = len(step)
        v = min(left.intersection(parents[v]), key=by_name)
    cycle = list(step)[step[v] :][::-1]
    first = cycle.index(min(cycle, key=by_name))
    names = [nodes[v] for v in cycle[first:] + cycle[: first + 1]]
    if len(names) > 40:
        names[20:-5] = [f"... ({len(names) - 25} more)"]
    return " -> ".join(names)
