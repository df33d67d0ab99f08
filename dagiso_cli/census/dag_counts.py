"""The number of classes of DAGs, by Burnside's lemma and inclusion-exclusion over sinks.

Call a node a sink of a model if some DAG of the model has it as a sink. Every model has one. The models
in which all of T are sinks are these: any model on the other nodes, T split into disjoint cliques, and
any one set of parents outside T for each clique. The sinks of a model that a permutation fixes are a
union of its cycles, so inclusion-exclusion over those unions counts the fixed models. For the identity, with
S(k, j) the Stirling numbers of the second kind and a(0) = 1, these are the labelled models (OEIS A007984):

    a(n) = Σ_{k=1..n} (−1)^(k+1) C(n, k) a(n−k) Σ_{j=1..k} S(k, j) 2^(j(n−k))

Each function returns a polynomial in x, which marks edges, evaluated at an integer. At x = 1 that is
the total, and at a large power of two its digits are the coefficients (Kronecker substitution).
"""

from collections.abc import Callable
from functools import cache, lru_cache
from math import comb, factorial, gcd, lcm, prod

from dagiso_cli.census.partitions import Partition, partitions


def count_dags(n: int, connected: bool, edges: range | None) -> int:
    """The classes on n nodes."""
    return _with_edges(_connected_classes if connected else _classes, n, edges)


def count_labelled_dags(n: int, connected: bool, edges: range | None) -> int:
    """The models on the nodes 1 to n. Without filters this is OEIS A007984."""
    return _with_edges(_connected_models if connected else _models, n, edges)


def _with_edges(polynomial: Callable[[int, int], int], n: int, edges: range | None) -> int:
    if edges is None:
        return polynomial(n, 1)
    width = _models(n, 1).bit_length()
    digits = polynomial(n, 1 << width)
    return sum((digits >> m * width) % (1 << width) for m in range(comb(n, 2) + 1) if m in edges)


def _models(n: int, x: int) -> int:
    return _fixed_models(x)(((1, n),))


def _classes(n: int, x: int) -> int:
    fixed, order = _fixed_models(x), factorial(n)
    return sum(order // _centralizer(cycles) * fixed(cycles) for cycles in partitions(n, n)) // order


def _connected_models(n: int, x: int) -> int:
    """All models, less those in which node 1 lies in a smaller component."""
    connected = [0]
    for m in range(1, n + 1):
        split = sum(comb(m - 1, k - 1) * connected[k] * _models(m - k, x) for k in range(1, m))
        connected.append(_models(m, x) - split)
    return connected[n]


@lru_cache(maxsize=256)
def _connected_classes(n: int, x: int) -> int:
    """The inverse of Euler's transform, since a class is a multiset of connected ones."""
    split = sum(
        size * _connected_classes(size, x**copies) * _classes(n - size * copies, x)
        for size in range(1, n)
        for copies in range(1, n // size + 1)
    )
    return _classes(n, x) - split // n


@lru_cache(maxsize=16)
def _fixed_models(x: int) -> Callable[[Partition], int]:
    """The function from a cycle type to the models that a permutation of that type fixes."""

    @cache
    def fixed(cycles: Partition) -> int:
        if not cycles:
            return 1
        return -sum(
            ways * (-1) ** _length(sinks) * attachments(sinks, rest) * fixed(rest)
            for ways, sinks, rest in _splits(cycles, 1)
            if sinks
        )

    @cache
    def attachments(sinks: Partition, below: Partition) -> int:
        """The invariant ways to split `sinks` into cliques and give each its parents in `below`."""
        if not sinks:
            return 1
        (first, times), others = sinks[0], sinks[1:]
        others = ((first, times - 1), *others) if times > 1 else others
        # The first cycle runs through an orbit of cliques, which other cycles join in any phase.
        return sum(
            ways
            * orbit ** _length(joined)
            * cliques(orbit, (first + sum(a * b for a, b in joined)) // orbit, below)
            * attachments(rest, below)
            for orbit in range(1, first + 1)
            if first % orbit == 0
            for ways, joined, rest in _splits(others, orbit)
        )

    @cache
    def cliques(orbit: int, size: int, below: Partition) -> int:
        """One orbit of cliques, with each invariant choice of parents."""
        inner: int = x ** (orbit * comb(size, 2))
        return inner * prod((1 + x ** (size * lcm(orbit, c))) ** (gcd(orbit, c) * k) for c, k in below)

    return fixed


@cache
def _splits(cycles: Partition, divisor: int) -> tuple[tuple[int, Partition, Partition], ...]:
    """(ways, taken, left) for each choice among the cycles whose length `divisor` divides."""
    if not cycles:
        return ((1, (), ()),)
    length, times = cycles[0]
    return tuple(
        (ways * comb(times, k), _prefixed(length, k, taken), _prefixed(length, times - k, left))
        for k in range(1 if length % divisor else times + 1)
        for ways, taken, left in _splits(cycles[1:], divisor)
    )


def _prefixed(length: int, times: int, cycles: Partition) -> Partition:
    return ((length, times), *cycles) if times else cycles


def _length(cycles: Partition) -> int:
    return sum(times for _, times in cycles)


def _centralizer(cycles: Partition) -> int:
    return prod(length**times * factorial(times) for length, times in cycles)
