"""Treks: which covariances are nonzero, and what bounds the rank of a block of Σ."""

from collections.abc import Collection
from typing import Generic, NamedTuple

from dagiso_cli.graphs.graph import Graph, reachable
from dagiso_cli.graphs.independence import Node

_RISING, _FALLING = 0, 1


class TrekSeparation(NamedTuple, Generic[Node]):
    """Every trek from `a` to `b` meets `a_side` on its way up or `b_side` on its way down.

    Then Σ_ab has rank at most |a_side| + |b_side| (Sullivant, Talaska and Draisma, 2010).
    """

    a: tuple[Node, ...]
    b: tuple[Node, ...]
    a_side: tuple[Node, ...]
    b_side: tuple[Node, ...]

    @property
    def rank(self) -> int:
        return len(self.a_side) + len(self.b_side)


def ancestor_masks(graph: Graph) -> list[int]:
    """Each node and its ancestors as a bit set. σ_ij is nonzero exactly when two of these meet."""
    dag = graph.subdivision
    if not dag.is_acyclic:
        return [sum(1 << u for u in reachable(dag.parents, [v])) for v in range(len(dag.nodes))]
    masks = [1 << v for v in range(len(dag.nodes))]
    for v in dag.some_order:
        for parent in dag.parents[v]:
            masks[v] |= masks[parent]
    return masks


def trek_separation(graph: Graph, a: Collection[int], b: Collection[int]) -> TrekSeparation[int]:
    """A smallest separation of `a` from `b`. Its size is the rank of Σ_ab at almost every point.

    Its sides are positions in `graph.subdivision`.

    >>> trek_separation(Graph([("1", "2"), ("2", "3"), ("2", "4")]), [0, 1], [2, 3])
    TrekSeparation(a=(0, 1), b=(2, 3), a_side=(), b_side=(1,))
    """
    dag = graph.subdivision
    # Menger's theorem on two copies of the graph. State 4v + 2 * side enters a copy of v; the next leaves it.
    flow: dict[int, int] = {}  # Each state on a trek, to the state before it.
    while True:
        came_from = {4 * v + 2 * _RISING: -1 for v in a}
        queue = list(came_from)
        for state in queue:
            v, side, leaving = state // 4, state // 2 % 2, state % 2
            if not leaving:
                steps = [flow[state] if state in flow else state + 1]
            elif side == _FALLING and v in b:
                break
            else:
                steps = [4 * c + 2 for c in dag.children[v]] if side else [4 * p for p in dag.parents[v]]
                steps += [] if side else [4 * v + 2]
                steps += [state - 1] if state - 1 in flow else []
            for step in steps:
                if step >= 0 and step not in came_from:
                    came_from[step] = state
                    queue.append(step)
        else:
            cut = sorted(state for state in flow if state in came_from and state + 1 not in came_from)
            up, down = (tuple(s // 4 for s in cut if s // 2 % 2 == side) for side in (_RISING, _FALLING))
            return TrekSeparation(tuple(a), tuple(b), up, down)
        while state >= 0:
            before = came_from[state]
            if state % 2 == 0 and before == state + 1:
                del flow[state]
            elif state % 2 == 0:
                flow[state] = before
            state = before
