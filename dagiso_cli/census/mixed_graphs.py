"""Few acyclic mixed graphs that between them give every model, found from dimensions alone.

Deleting an edge gives a submodel. Both are irreducible, so they are equal if the dimension stays (van Ommen
and Mooij, 2017). On up to five nodes, a graph with more parameters than its dimension always has such an
edge. So only the graphs with no parameter to spare are needed, and of those only one from each cluster
that adding and deleting such edges connects.

Graphs are handled by their codes (see `mixed_class`), as arrays. The points and Jacobians here repeat
those of `LinearModel` for thousands of graphs at once, which is fifty times as fast on five nodes.
"""

from functools import cache
from itertools import combinations, permutations
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.exact import batches
from dagiso_cli.exact.primes import random_prime
from dagiso_cli.graphs.components import components

Integers: TypeAlias = NDArray[np.int64]

_BITS = 31  # So that a product fits in 64.
_DRAWS = 3
"""A minor has a size below 110, so each draw errs with a chance below 3e-7. There are 256,190 graphs."""
_GRAPHS_AT_ONCE = 512  # About what fits in the cache.


def candidates(n: int, edges: int) -> list[int]:
    """The least graph of each cluster of dimension n + edges: by bows, then bidirected edges, then code."""
    pairs = comb(n, 2)
    if edges == pairs:
        return [(1 << pairs) - 1]
    least = _least_codes(n)
    tight, loose = _by_dimension(n, edges)[0], _by_dimension(n, edges + 1)[1]
    bidirected = tight >> pairs
    tight = tight[np.lexsort((tight, np.bitwise_count(bidirected), np.bitwise_count(tight & bidirected)))]
    links: list[tuple[int, int]] = []
    for bit in range(2 * pairs):
        larger = loose[loose >> bit & 1 == 1]
        smaller = least[larger ^ 1 << bit]
        kept = np.isin(smaller, tight)
        links += zip(larger[kept].tolist(), smaller[kept].tolist())
    clusters = components(dict.fromkeys([*tight.tolist(), *(code for code, _ in links)]), links)
    return [members[0] for members, _ in clusters]


def dimensions(n: int, codes: Integers, draw: int) -> Integers:
    """The ranks of the Jacobians at a random point, mod a random prime. A rank can only be too low."""
    rng, prime = np.random.default_rng(draw), random_prime(_BITS, 0, draw)
    chunks = np.split(codes, range(_GRAPHS_AT_ONCE, len(codes), _GRAPHS_AT_ONCE))
    ranks = np.concatenate([batches.ranks(_jacobians(n, chunk, prime, rng), prime) for chunk in chunks])
    found: Integers = ranks + n + np.bitwise_count(codes >> comb(n, 2))
    return found


@cache
def _least_codes(n: int) -> Integers:
    """For each code, the least that any topological numbering of its graph has."""
    pairs = list(combinations(range(n), 2))
    sets = np.arange(1 << len(pairs), dtype=np.int32)  # Twice as fast as 64 bits.
    least = sets[:, None] | sets << len(pairs)  # [arcs, bidirected edges]
    for order in permutations(range(n)):
        images, reversed_pairs = np.zeros_like(sets), 0
        for bit, (u, v) in enumerate(pairs):
            images |= (sets >> bit & 1) << pairs.index((min(order[u], order[v]), max(order[u], order[v])))
            reversed_pairs |= (order[u] > order[v]) << bit
        upward = np.flatnonzero(sets & reversed_pairs == 0)
        least[upward] = np.minimum(least[upward], images[upward, None] | images << len(pairs))
    return least.T.ravel().astype(np.int64)


@cache
def _by_dimension(n: int, edges: int) -> tuple[Integers, Integers]:
    """The unlabelled graphs with so many edges: those of dimension n + edges, and those of less."""
    least = _least_codes(n)
    codes = np.flatnonzero(least == np.arange(len(least)))
    loose = codes = codes[np.bitwise_count(codes) == edges]
    for draw in range(_DRAWS):
        loose = loose[dimensions(n, loose, draw) < n + edges]
    return np.setdiff1d(codes, loose), loose


def _jacobians(n: int, codes: Integers, prime: int, rng: np.random.Generator) -> Integers:
    """[arc, pair, graph]: the derivatives of the entries of (I − Λ)ᵀ Σ (I − Λ) that Ω lacks, for fixed Σ.

    The entries that Ω has are free, so they add their number to the rank.
    """
    pairs = list(combinations(range(n), 2))
    arcs, bidirected = (codes >> np.arange(2 * len(pairs))[:, None] & 1).reshape(2, len(pairs), len(codes))
    half_treks = np.zeros((n, n, len(codes)), np.int64)  # Ω, and then (I − Λ)^−T Ω.
    half_treks[range(n), range(n)] = rng.integers(prime, size=(n, len(codes)))
    for (u, v), covariances in zip(pairs, bidirected * rng.integers(prime, size=arcs.shape)):
        half_treks[u, v] = half_treks[v, u] = covariances
    for (u, v), weights in zip(pairs, arcs * rng.integers(prime, size=arcs.shape)):
        half_treks[v] = (half_treks[v] + weights * half_treks[u]) % prime
    jacobians = np.zeros((len(pairs), *arcs.shape), np.int64)
    for row, (u, v) in enumerate(pairs):
        for column, pair in enumerate(pairs):
            if v in pair:
                jacobians[row, column] = half_treks[u, sum(pair) - v]
    jacobians *= arcs[:, None] & 1 - bidirected
    return jacobians
