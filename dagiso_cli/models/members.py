"""The DAGs of a Markov equivalence class: how many there are, and each of them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import prod

from dagiso_cli.models.components import components
from dagiso_cli.models.cpdag import Cpdag, cpdag
from dagiso_cli.models.dag import Arc, Dag, DagLike, as_dag

_Component = tuple[list[int], list[Arc]]


def count_members(graph: Cpdag) -> int:
    """The number of DAGs with this CPDAG, by Wienöbst, Bannach and Liśkiewicz's clique picking."""
    return prod(_count_orientations(*part) for part in _chain_components(graph.undirected))


def members(graph: DagLike) -> Iterator[Dag]:
    """Every DAG that is equivalent to `graph`, itself included, once each and lazily.

    >>> len(list(members(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")]))))
    8
    """
    model = cpdag(as_dag(graph))
    # Each chain component is oriented by choosing its one source, which leaves smaller components.
    # A level of the stack holds the choices still to try, and the components that wait behind them.
    waiting = _chain_components(model.undirected)
    stack: list[tuple[Iterator[tuple[list[Arc], list[_Component]]], int, _Component]] = []
    chosen: list[list[Arc]] = []
    while True:
        if waiting:
            component = waiting.pop()
            stack.append((_rootings(*component), len(waiting), component))
        else:
            yield Dag.from_arcs(model.nodes, chain(model.directed, *chosen))
        while stack:
            choices, height, component = stack[-1]
            del waiting[height:], chosen[len(stack) - 1 :]
            if choice := next(choices, None):
                chosen.append(choice[0])
                waiting += choice[1]
                break
            stack.pop()
            waiting.append(component)
        else:
            return


def _chain_components(edges: Sequence[Arc]) -> list[_Component]:
    return components(chain.from_iterable(edges), edges)


def _count_orientations(vertices: list[int], edges: list[Arc]) -> int:
    if len(edges) < len(vertices):
        return len(vertices)  # A tree has one orientation for each root.
    from cliquepicking import mec_size

    place = {v: i for i, v in enumerate(vertices)}
    return int(mec_size([(place[u], place[v]) for a, b in edges for u, v in ((a, b), (b, a))]))


def _rootings(vertices: list[int], edges: list[Arc]) -> Iterator[tuple[list[Arc], list[_Component]]]:
    """For each source in a connected chordal graph, the arcs that it forces and the components left."""
    for source in vertices:
        yield _rooted(source, vertices, edges)


def _rooted(source: int, vertices: list[int], edges: list[Arc]) -> tuple[list[Arc], list[_Component]]:
    adjacent: dict[int, set[int]] = {v: set() for v in vertices}
    for u, v in edges:
        adjacent[u].add(v)
        adjacent[v].add(u)
    free = {v: set(others) for v, others in adjacent.items()}
    forced: list[Arc] = []

    def direct(tail: int, heads: set[int]) -> None:
        for head in heads:
            free[tail].remove(head)
            free[head].remove(tail)
            forced.append((tail, head))

    direct(source, adjacent[source])
    # Meek's first rule is all that a rooted chordal graph needs (He, Jia and Yu, 2015).
    for tail, head in forced:
        direct(head, free[head] - adjacent[tail])
    return forced, _chain_components([(u, v) for u, v in edges if v in free[u]])
