"""Connected components, with the directions of arcs ignored."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from dagiso_cli.graphs.graph import Arc

Component: TypeAlias = tuple[list[int], list[Arc]]
"""Its vertices and its arcs."""


def components(vertices: Iterable[int], arcs: Sequence[Arc]) -> list[Component]:
    """The components, in the order of their first vertices.

    >>> components(range(3), [(2, 0)])
    [([0, 2], [(2, 0)]), ([1], [])]
    """
    neighbours: dict[int, list[int]] = {v: [] for v in vertices}
    for u, v in arcs:
        neighbours[u].append(v)
        neighbours[v].append(u)
    found: list[Component] = []
    home: dict[int, int] = {}
    for start in neighbours:
        if start not in home:
            home[start] = len(found)
            members = [start]
            for v in members:
                for w in neighbours[v]:
                    if w not in home:
                        home[w] = len(found)
                        members.append(w)
            found.append((members, []))
    for arc in arcs:
        found[home[arc[0]]][1].append(arc)
    return found
