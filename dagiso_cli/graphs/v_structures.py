"""V-structures: a -> c <- b with a and b not adjacent."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

from dagiso_cli.graphs.graph import Dag


def v_structures(dag: Dag) -> Iterator[tuple[int, int, int]]:
    """Each a -> c <- b with a and b not adjacent, as positions (a, c, b) with a < b, lazily.

    >>> list(v_structures(Dag([("1", "2"), ("3", "2")])))
    [(0, 1, 2)]
    """
    parents = list(map(frozenset, dag.parents))
    for c in _centres(dag, parents):
        for a, b in combinations(dag.parents[c], 2):
            if a not in parents[b] and b not in parents[a]:
                yield a, c, b


def v_structure_counts(dag: Dag) -> list[int]:
    """How many v-structures have each node as their centre, found without listing them."""
    parents = list(map(frozenset, dag.parents))
    counts = [0] * len(parents)
    for c in _centres(dag, parents):
        counts[c] = comb(len(parents[c]), 2) - sum(len(parents[p] & parents[c]) for p in parents[c])
    return counts


def _centres(dag: Dag, parents: list[frozenset[int]]) -> list[int]:
    """The nodes that may be centres. Ruling out the rest keeps a complete DAG from taking cubic time."""
    rank = {v: r for r, v in enumerate(dag.some_order)}
    centres = set()
    for c in dag.some_order:
        if len(parents[c]) > 1:
            last = max(parents[c], key=rank.__getitem__)
            if last in centres or len(parents[c] - parents[last]) > 1:
                centres.add(c)
    return sorted(centres)
