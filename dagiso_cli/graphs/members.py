"""Listing the DAGs of a Markov equivalence class."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.extension import is_extendable
from dagiso_cli.graphs.graph import Arc, Dag

_Neighbours = dict[int, set[int]]
_Rooting = tuple[list[Arc], list[set[int]]]


def members(dag: Dag) -> Iterator[Dag]:
    """Every DAG that is equivalent to `dag`, once each and lazily.

    If it orients a partly directed graph, only those that keep the given arrows.

    >>> len(list(members(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")]))))
    8
    """
    model = cpdag(dag)
    kept = set(dag.given.in_order(dag.nodes).arcs).difference(model.arcs) if dag.given else set()
    adjacent: _Neighbours = {}
    for u, v in model.undirected_arcs:
        adjacent.setdefault(u, set()).add(v)
        adjacent.setdefault(v, set()).add(u)
    # Each undirected component is oriented by choosing its one source, which leaves smaller components.
    # A level of the stack holds a component, its sources still to try, and how many wait behind it.
    waiting = _undirected_components(adjacent)
    stack: list[tuple[set[int], Iterator[_Rooting], int]] = []
    chosen: list[list[Arc]] = []
    while True:
        if waiting:
            component = waiting.pop()
            rootings: Iterator[_Rooting] = map(partial(_rooted, adjacent, component), sorted(component))
            rootings = filter(partial(_keeps, adjacent, kept), rootings) if kept else rootings
            stack.append((component, rootings, len(waiting)))
        else:
            yield Dag.from_arcs(model.nodes, chain(model.arcs, *chosen))
        while stack:
            component, untried, behind = stack[-1]
            del waiting[behind:], chosen[len(stack) - 1 :]
            if rooting := next(untried, None):
                chosen.append(rooting[0])
                waiting += rooting[1]
                break
            stack.pop()
            waiting.append(component)
        else:
            return


def _rooted(adjacent: _Neighbours, component: set[int], source: int) -> _Rooting:
    """The arcs that a source forces in a connected chordal graph, and the components left undirected."""
    free = {v: adjacent[v] & component for v in component}
    forced: list[Arc] = []

    def direct(tail: int, heads: set[int]) -> None:
        for head in heads:
            free[tail].remove(head)
            free[head].remove(tail)
            forced.append((tail, head))

    direct(source, free[source].copy())
    # Meek's first rule is all that a rooted chordal graph needs (He, Jia and Yu, 2015).
    for tail, head in forced:
        direct(head, free[head] - adjacent[tail])
    return forced, _undirected_components(free)


def _keeps(adjacent: _Neighbours, kept: set[Arc], rooting: _Rooting) -> bool:
    """Whether some DAG below this choice has all the arcs `kept`, so that no branch is empty."""
    forced, parts = rooting
    if any((head, tail) in kept for tail, head in forced):
        return False
    for part in parts:
        pairs = [(u, v) for u in part for v in adjacent[u] & part]
        loose = [(u, v) for u, v in pairs if u < v and (u, v) not in kept and (v, u) not in kept]
        if not is_extendable(part, kept.intersection(pairs), loose):
            return False
    return True


def _undirected_components(free: _Neighbours) -> list[set[int]]:
    """By whole sets: a clique is split once for each of its nodes, too often to go edge by edge."""
    unseen, found = set(free), []
    for start in sorted(free):
        if start in unseen and free[start]:
            unseen.remove(start)
            reached = [start]
            for v in reached:
                new = free[v] & unseen
                unseen -= new
                reached += new
            found.append(set(reached))
    return found
