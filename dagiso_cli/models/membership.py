"""Proving, in integers, that a polynomial vanishes on a model."""

from math import gcd
from typing import TypeAlias

from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.treks import ancestor_masks
from dagiso_cli.rings.terms import Monomial, Terms, pair

_Key: TypeAlias = tuple[tuple[Monomial, int], ...]


class Membership:
    """`f in Membership(dag)` is true exactly when f lies in the vanishing ideal.

    For the last node i in f, put σ_ji = Σ y_k σ_jk over its parents k. The y_k and σ_ii are free, so f
    vanishes when the coefficient of each monomial in them does, and those lack i. They recur from one
    polynomial to the next, which keeps this small where the sum over all treks would be huge.
    """

    def __init__(self, dag: Graph) -> None:
        self._parents = dag.parents
        self._rank = {v: r for r, v in enumerate(dag.order)}
        self._masks = ancestor_masks(dag)
        self._proved = set[_Key]()

    def __contains__(self, polynomial: Terms) -> bool:
        seen = set[_Key]()
        stack = [polynomial]
        while stack:
            key = _normalised(stack.pop())
            if key and key not in self._proved and key not in seen:
                nodes = {v for monomial, _ in key for factor in monomial for v in factor}
                if not nodes:
                    return False
                seen.add(key)
                stack += self._coefficients(key, max(nodes, key=self._rank.__getitem__))
        self._proved |= seen
        return True

    def _coefficients(self, terms: _Key, i: int) -> list[Terms]:
        masks, parents = self._masks, self._parents[i]
        found: dict[tuple[int, ...], Terms] = {}
        for monomial, number in terms:
            # The y_k so far, with i standing for σ_ii, and the covariances beside them.
            products: list[tuple[tuple[int, ...], Monomial]] = [((), ())]
            for a, b in monomial:
                if a == b == i:
                    products = [((*ys, i), rest) for ys, rest in products]
                elif i in (a, b):
                    j = a + b - i
                    choices = [(k, pair(j, k)) for k in parents if masks[j] & masks[k]]
                    products = [((*ys, k), (*rest, p)) for ys, rest in products for k, p in choices]
                else:
                    products = [(ys, (*rest, (a, b))) for ys, rest in products]
            for ys, rest in products:
                coefficient = found.setdefault(tuple(sorted(ys)), {})
                rest = tuple(sorted(rest))
                coefficient[rest] = coefficient.get(rest, 0) + number
        return list(found.values())


def _normalised(polynomial: Terms) -> _Key:
    terms = sorted(term for term in polynomial.items() if term[1])
    if not terms:
        return ()
    content = gcd(*polynomial.values()) * (1 if terms[0][1] > 0 else -1)
    return tuple(terms if content == 1 else [(monomial, number // content) for monomial, number in terms])
