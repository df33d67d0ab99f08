"""Inclusion among many classes of DAGs on few nodes, by deleting one edge at a time.

One DAG model lies in another exactly when deletions of edges, each from any equivalent DAG, lead from the
larger to the smaller (Chickering, 2002). Sets of nodes and of classes are the bits of integers.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TypeAlias

from dagiso_cli.graphs.bliss import bliss_order
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.extension import consistent_extension
from dagiso_cli.graphs.graph import Graph

MAX_NODES = 9

_Rows: TypeAlias = tuple[int, ...]
"""A partly directed graph: for each node, its parents and its undirected neighbours."""


def by_deletion(cpdags: Sequence[Graph]) -> list[list[int]] | None:
    """For each class, those just below it. None if too many other classes lie between them."""
    budget = 100_000 + 40 * len(cpdags)
    given: dict[_Rows, list[int]] = {}
    levels: dict[int, dict[_Rows, _Rows]] = {}
    for k, graph in enumerate(cpdags):
        rows = _rows(graph)
        given.setdefault(key := _key(rows), []).append(k)
        levels.setdefault(len(graph.arcs) + len(graph.undirected_arcs), {})[key] = rows
    children: dict[_Rows, set[_Rows]] = {}
    for edges in range(max(levels), min(levels), -1):
        lower = levels.setdefault(edges - 1, {})
        for key, rows in levels[edges].items():
            children[key] = set()
            for child in _deletions(rows if key in given else _completed(rows)):
                children[key].add(found := _key(child))
                lower.setdefault(found, child)
                budget -= 1
            if budget < 0:
                return None
    # What lies in a class, itself included; and what lies strictly in a given class that lies in it.
    inside = {key: sum(1 << k for k in given.get(key, ())) for key in levels[min(levels)]}
    covered = dict.fromkeys(inside, 0)
    below: list[list[int]] = [[] for _ in cpdags]
    for key in reversed(children):
        strict = deep = 0
        for child in children[key]:
            strict, deep = strict | inside[child], deep | covered[child]
        inside[key], covered[key] = strict, strict if key in given else deep
        for k in given.get(key, ()):
            inside[key] |= 1 << k
            below[k] = members(strict & ~deep)
    return below


def members(bits: int) -> list[int]:
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


_nodes = cache(members)


def _deletions(rows: _Rows) -> Iterator[_Rows]:
    """Chickering's operator: drop x − y or x → y, and make colliders of common neighbours but a clique."""
    near, loose = _neighbours(rows)
    for y, row in enumerate(rows):
        for x in _nodes(row):
            common = loose[y] & near[x]
            if common or x < y or not loose[y] >> x & 1:
                cliques = [0]
                for v in _nodes(common):
                    cliques += [clique | 1 << v for clique in cliques if not clique & ~near[v]]
                for clique in cliques:
                    child, colliders = list(rows), common & ~clique
                    child[y] &= ~(colliders | 1 << x)
                    child[x] &= ~(colliders & loose[x] | 1 << y)
                    yield tuple(child)


def _neighbours(rows: _Rows) -> tuple[list[int], list[int]]:
    """For each node, all its neighbours, and the undirected ones."""
    columns = [0] * len(rows)
    for v, row in enumerate(rows):
        for u in _nodes(row):
            columns[u] |= 1 << v
    return [a | b for a, b in zip(rows, columns)], [a & b for a, b in zip(rows, columns)]


@lru_cache(maxsize=1 << 16)
def _key(rows: _Rows) -> _Rows:
    """The skeleton and the v-structures, in canonical order."""
    near, loose = _neighbours(rows)
    arcs = []
    for v, row in enumerate(rows):
        for u in _nodes(near[v]):
            if row >> u & 1 or not rows[u] & ~loose[u] & ~near[v] & ~(1 << v):
                arcs.append((u, v))
    order = bliss_order(len(rows), arcs)
    place = sorted(range(len(rows)), key=order.__getitem__)
    key = [0] * len(rows)
    for u, v in arcs:
        key[place[v]] |= 1 << place[u]
    return tuple(key)


def _rows(graph: Graph) -> _Rows:
    rows = [0] * len(graph.nodes)
    for u, v in graph.arcs + graph.undirected_arcs + tuple(arc[::-1] for arc in graph.undirected_arcs):
        rows[v] |= 1 << u
    return tuple(rows)


def _completed(rows: _Rows) -> _Rows:
    arcs = [(u, v) for v, row in enumerate(rows) for u in _nodes(row)]
    directed, undirected = ([(u, v) for u, v in arcs if rows[u] >> v & 1 == both] for both in (0, 1))
    return _rows(cpdag(consistent_extension(Graph.from_arcs(len(rows), directed, undirected=undirected))))
