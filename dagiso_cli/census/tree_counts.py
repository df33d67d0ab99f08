"""The number of classes of trees, by Pólya theory.

In the CPDAG of a polytree a node is free (it has no parent, and only such nodes share undirected
edges), a collider (two or more parents), or has one parent, which is not free. Cut a tree at an edge,
and each side is a rooted branch of one of four kinds:

    free      the root is free                            F = x Set(F + C)
    forced    the root has all its parents in the branch  P = x Set(C + S) (Set≥2(F + P) + P)
    collider  the cut edge is one of its root's parents   C = x Set(C + S) Set≥1(F + P)
    single    the cut edge is its root's only parent      S = x Set(C + S)

Otter's theorem then gives the classes as F + P − FC − P(C + S) − (F(x)² − F(x²))/2.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from operator import mul
from typing import Generic, NamedTuple, TypeVar

Number = TypeVar("Number", int, Fraction)


class Branches(NamedTuple, Generic[Number]):
    """The four series, indexed by the number of nodes."""

    free: list[Number]
    forced: list[Number]
    collider: list[Number]
    single: list[Number]


def count_trees(n: int) -> int:
    """Rooted classes, less those rooted at an edge that no symmetry reverses (Otter's theorem)."""
    free, forced, collider, single = branches(n)
    reversible = 0 if n % 2 else free[n // 2]
    undirected = (_last_of_product(free, free) - reversible) // 2
    directed = _last_of_product(free, collider) + _last_of_product(forced, _plus(collider, single))
    return free[n] + forced[n] - directed - undirected


def count_labelled_trees(n: int) -> int:
    """The models on the nodes 1 to n whose skeleton is a tree."""
    series = _solve(n, Fraction(0), lambda atoms, k: k * atoms[k], lambda total, k: total / k)
    return int((series.free[n] + series.forced[n]) * factorial(n - 1))


def branches(n: int) -> Branches[int]:
    """How many branches of each kind there are, up to isomorphism, on up to n nodes."""
    return _solve(
        n,
        0,
        lambda atoms, k: sum(d * atoms[d] for d in range(1, k + 1) if k % d == 0),
        lambda total, k: total // k,
    )


def _solve(
    n: int,
    zero: Number,
    log_derivative: Callable[[list[Number], int], Number],
    divide: Callable[[Number, int], Number],
) -> Branches[Number]:
    """The system above, term by term. The two functions say whether Set is Euler's transform or exp."""
    free, forced, collider, single = series = Branches([zero], [zero], [zero], [zero])
    # Set(F + C), Set(C + S) and Set(F + P + C + S), each with its atoms and its logarithmic derivative.
    sets = [([zero + 1], [zero], [zero]) for _ in range(3)]
    around_free, children, neighbours = (terms for terms, _, _ in sets)
    for k in range(1, n + 1):
        free_parent = _last_of_product(children, free)
        free.append(around_free[-1])
        single.append(children[-1])
        collider.append(neighbours[-1] - children[-1])
        forced.append(collider[k] - free_parent)
        new = free[k] + collider[k], collider[k] + single[k], free[k] + forced[k] + collider[k] + single[k]
        for (terms, atoms, derivative), atom in zip(sets, new):
            atoms.append(atom)
            derivative.append(log_derivative(atoms, k))
            terms.append(divide(_last_of_product(terms, derivative), k))
    return series


def _last_of_product(a: list[Number], b: list[Number]) -> Number:
    """The coefficient of a·b at the last degree of b."""
    return sum(map(mul, a, reversed(b)), b[0] * 0)


def _plus(a: list[int], b: list[int]) -> list[int]:
    return [x + y for x, y in zip(a, b)]
