"""Counting the DAGs of a Markov equivalence class, by Wienöbst, Bannach and Liśkiewicz's clique picking.

They count the orientations of a chordal graph as a sum over its maximal cliques K. The term of K is the
number of orders of K that belong to no earlier clique, times the number Q(K) of ways to orient the rest
once K comes first. Finding each Q afresh is quadratic, so we carry it along the clique tree.

The flower of a tree edge K -> L with the separator S is the cliques that L reaches across larger separators
that hold S. Less S, it is a chordal graph with its own count; let r(K -> L) be that count over its own Q(L).
Then Q(K) is the product of r over the edges directed away from K, and Q(L) = Q(K) r(L -> K) / r(K -> L).
"""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from math import factorial, prod
from typing import TypeAlias

from dagiso_cli.graphs.graph import Dag, Graph

_Separator: TypeAlias = frozenset[int]
_Ratio: TypeAlias = int | Fraction
_Prefixes: TypeAlias = tuple[tuple[_Separator, int], ...]
"""Nested separators, each with the number of its orders that start with no smaller one."""


def class_size(dag: Dag, cpdag: Graph) -> int:
    """The number of DAGs equivalent to one with this CPDAG."""
    # The DAG orients each undirected component from one source, in a perfect elimination order.
    undirected = set(cpdag.undirected_arcs)
    earlier: dict[int, list[int]] = {v: [] for pair in undirected for v in pair}
    for u, v in dag.arcs:
        if (u, v) in undirected or (v, u) in undirected:
            earlier[v].append(u)
    source: dict[int, int] = {}
    for v in filter(earlier.__contains__, dag.some_order):
        source[v] = source[earlier[v][0]] if earlier[v] else v
    no_trees = {source[v] for v in source if len(earlier[v]) > 1}
    # A tree has one orientation for each root.
    trees = Counter(Counter(s for s in source.values() if s not in no_trees).values())
    rest = _CliqueForest((v, frozenset(earlier[v])) for v in source if source[v] in no_trees)
    return prod(int(size**count) for size, count in trees.items()) * rest.orientations()


class _CliqueForest:
    """A clique tree of each component of a chordal graph, given by each node's earlier neighbours."""

    def __init__(self, neighbours: Iterable[tuple[int, _Separator]]) -> None:
        self._sizes: list[int] = []
        self._edges: list[list[tuple[_Separator, int]]] = []
        self._roots: list[int] = []
        self._outward: list[tuple[_Separator, int]] = []
        self._ratios: dict[tuple[_Separator, int], _Ratio] = {}
        self._factorial = cache(factorial)
        home: dict[int, int] = {}
        for v, earlier in neighbours:
            # The last of them joined a clique that holds them all.
            clique = max(map(home.__getitem__, earlier), default=-1)
            if earlier and len(earlier) == self._sizes[clique]:
                self._sizes[clique] += 1
                home[v] = clique
                continue
            home[v] = len(self._sizes)
            self._sizes.append(len(earlier) + 1)
            self._edges.append([(earlier, clique)] if earlier else [])
            if earlier:
                self._edges[clique].append((earlier, home[v]))
                self._outward.append((earlier, home[v]))
            else:
                self._roots.append(home[v])
        for edges in self._edges:
            if len(edges) > 1:
                edges.sort(key=lambda edge: -len(edge[0]))

    def orientations(self) -> int:
        # A flower's count needs the ratios of larger separators only.
        for edge in sorted((e for edges in self._edges for e in edges), key=lambda edge: -len(edge[0])):
            if edge not in self._ratios:
                self._pick(*edge)
        factors = Counter(map(self._ratios.__getitem__, self._outward))
        factors.update(self._pick(frozenset(), root) for root in self._roots)
        numerator = prod(factor.numerator**count for factor, count in factors.items())
        return int(numerator // prod(factor.denominator**count for factor, count in factors.items()))

    def _pick(self, base: _Separator, first: int) -> _Ratio:
        """The count of the flower on `base` around a clique, over that clique's Q."""
        total: _Ratio = 0
        cliques: list[tuple[int, int, _Ratio, _Prefixes]] = [(first, -1, 1, ())]
        for clique, parent, weight, prefixes in cliques:
            total += weight * self._orders(self._sizes[clique], len(base), prefixes)
            for separator, other in self._edges[clique]:
                if len(separator) <= len(base):
                    break
                if other != parent and base < separator:
                    step = _over(self._ratios[separator, clique], self._ratios[separator, other])
                    inner = tuple([prefix for prefix in prefixes if prefix[0] < separator])
                    inner += ((separator, self._orders(len(separator), len(base), inner)),)
                    cliques.append((other, clique, weight * step, inner))
        if base:
            for clique, _, weight, _ in cliques:
                self._ratios[base, clique] = _over(total, weight)
        return total

    def _orders(self, size: int, base: int, prefixes: _Prefixes) -> int:
        """The orders of a clique, less the base, that start with none of the prefixes."""
        count = self._factorial(size - base)
        for separator, orders in prefixes:
            count -= orders * self._factorial(size - len(separator))
        return count


def _over(a: _Ratio, b: _Ratio) -> _Ratio:
    """Most quotients are whole, and integers are far faster than fractions."""
    return a // b if not a % b else Fraction(a, b)
