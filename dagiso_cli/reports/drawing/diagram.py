"""What there is to draw: DAGs, latent DAGs and CPDAGs as one kind of mixed graph."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Graph

Drawable: TypeAlias = Graph


class Kind(IntEnum):
    UNDIRECTED = 0
    DIRECTED = 1
    BIDIRECTED = 2


class Link(NamedTuple):
    tail: int
    head: int
    kind: Kind


class Diagram(NamedTuple):
    nodes: tuple[str, ...]
    links: list[Link]
    hidden: frozenset[str] = frozenset()


def diagram(graph: Drawable) -> Diagram:
    links = _links(graph.arcs, Kind.DIRECTED) + _links(graph.undirected_arcs, Kind.UNDIRECTED)
    return Diagram(
        graph.nodes, links + _links(graph.bidirected_arcs, Kind.BIDIRECTED), frozenset(graph.hidden)
    )


def _links(pairs: Iterable[Sequence[int]], kind: Kind) -> list[Link]:
    return [Link(u, v, kind) for u, v in pairs]


def neighbours(n: int, edges: Iterable[Sequence[int]]) -> list[list[int]]:
    adjacent: list[list[int]] = [[] for _ in range(n)]
    for edge in edges:
        adjacent[edge[0]].append(edge[1])
        adjacent[edge[1]].append(edge[0])
    return adjacent


def distances(adjacent: Sequence[Sequence[int]], start: int) -> dict[int, int]:
    """The distance to each node that `start` reaches, in breadth-first order."""
    distance = {start: 0}
    queue = [start]
    for v in queue:
        for w in adjacent[v]:
            if w not in distance:
                distance[w] = distance[v] + 1
                queue.append(w)
    return distance


def centres(adjacent: Sequence[Sequence[int]], start: int) -> list[int]:
    """The one or two middle nodes of a long path in the component of `start`: in a tree, its centre."""
    from_one = distances(adjacent, next(reversed(distances(adjacent, start))))
    other, length = next(reversed(from_one.items()))
    from_other = distances(adjacent, other)
    return [v for v, d in from_one.items() if d + from_other[v] == length and abs(2 * d - length) <= 1]


def connected_parts(n: int, links: Sequence[Link]) -> list[tuple[list[int], list[Link]]]:
    """Each component, largest first: its nodes, and its links on positions among those nodes."""
    parts = [sorted(members) for members, _ in components(range(n), [(u, v) for u, v, _ in links])]
    parts.sort(key=len, reverse=True)
    home = {v: (part, i) for part, members in enumerate(parts) for i, v in enumerate(members)}
    inner: list[list[Link]] = [[] for _ in parts]
    for u, v, kind in links:
        inner[home[u][0]].append(Link(home[u][1], home[v][1], kind))
    return list(zip(parts, inner))
