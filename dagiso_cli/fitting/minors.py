"""The vanishing minors of a model with hidden variables: independences, tetrads and larger ones.

Independences come from d-separation. The others are read off two random points of the model mod a prime.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from random import Random
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli import lazy
from dagiso_cli.fitting.completeness import Minors, are_triangular, have_full_rank
from dagiso_cli.fitting.system import Indices
from dagiso_cli.graphs.graph import reachable
from dagiso_cli.graphs.separation import separator
from dagiso_cli.models.model import Model, Point

Residues: TypeAlias = NDArray[np.int64]
Statement: TypeAlias = tuple[tuple[int, ...], ...]
"""A minor as the nodes that are rows and columns, and then the others of each kind."""

_PRIME = 2**29 - 3  # So that 32 products add up without overflow.
_TABLE = 4_000_000  # The most minors of one size that are all looked at.
_SEPARATOR_WORK = 1_500_000  # Searches times nodes.
_SAMPLED, _ROUNDS, _MOST_PARENTS = 60_000, 20, 10


def vanishing_minors(model: Model) -> tuple[list[Minors], bool]:
    """Ever larger minors, until they define the model near a generic point; and whether they do."""
    p = len(model.nodes)
    df = p * (p + 1) // 2 - model.dimension
    found: set[Statement] = set(_independences(model)) if df else set()
    if len(found) == df:
        return _grouped(found), True
    rng = Random(0)
    points = [model.point(_PRIME, rng) for _ in range(2)]
    sigma = np.array([point.sigma for point in points], dtype=np.int64)[:, :p, :p]
    disjoint: list[Minors] = []

    def extended(rows: Indices, columns: Indices) -> list[Minors]:
        overlap = np.any([(row == columns.T).any(axis=0) for row in rows.T], axis=0)
        disjoint.append(Minors(rows[~overlap], columns[~overlap], 0))
        found.update(map(_statement, rows[overlap].tolist(), columns[overlap].tolist()))
        return _grouped(found) + disjoint

    minors, searched = _grouped(found), 1
    for rows, columns in _minimal_minors(sigma):
        minors, searched = extended(rows, columns), rows.shape[1]
        if len(rows) and (are_triangular(minors, p, df) or have_full_rank(minors, model)):
            return minors, True
    if searched >= p - 1:
        return minors, False
    for rows, columns in _instrumented(model, points, sigma, searched, rng):
        minors = extended(rows, columns)
    return minors, searched > 1 and have_full_rank(minors, model)


def _statement(rows: Sequence[int], columns: Sequence[int]) -> Statement:
    both = set(rows) & set(columns)
    return tuple(sorted(both)), *sorted(tuple(sorted(set(part) - both)) for part in (rows, columns))


def _grouped(statements: set[Statement]) -> list[Minors]:
    groups = defaultdict(list)
    for given, a, b in sorted(statements):
        groups[len(given), len(a)].append((given + a, given + b))
    arrays = [(np.array(group), given) for (given, _), group in sorted(groups.items())]
    return [Minors(sides[:, 0], sides[:, 1], given) for sides, given in arrays]


def _independences(model: Model) -> Iterator[Statement]:
    """One for each pair that some set separates: the later node's parents, if they are its only causes."""
    graph, p = model.graph, len(model.nodes)
    order = [v for v in graph.order if v < p] if graph.is_acyclic else range(p)
    hidden_parents = [[u for u in parents if u >= p] for parents in graph.subdivision.parents]
    causes = [reachable(hidden_parents, [v]) for v in range(p)]
    searches, observed = _SEPARATOR_WORK // len(hidden_parents), set(range(p))
    for k, b in enumerate(order):
        adjacent = {*graph.parents[b], *graph.children[b]}
        for a in order[:k]:
            if a in adjacent or not causes[a].isdisjoint(causes[b]):
                continue
            if graph.is_acyclic and not hidden_parents[b]:
                yield graph.parents[b], (min(a, b),), (max(a, b),)
            elif (searches := searches - 1) > 0 and (
                given := separator(graph, a, b, set(), observed)
            ) is not None:
                yield tuple(sorted(given)), (min(a, b),), (max(a, b),)


def _minimal_minors(sigma: Residues) -> Iterator[tuple[Indices, Indices]]:
    """Size by size, each minor that vanishes while none of its cofactors does, by Laplace's expansion."""
    p = sigma.shape[1]
    table = sigma
    place: dict[tuple[int, ...], int] = {(v,): v for v in range(p)}
    for size in range(2, p):
        if comb(p, size) ** 2 > _TABLE:
            return
        subsets = list(combinations(range(p), size))
        sets = np.array(subsets)
        without = np.array([[place[s[:k] + s[k + 1 :]] for k in range(size)] for s in subsets])
        # Only the upper triangle is worked out, in slices that stay in the cache.
        larger = np.ones((2, len(sets), len(sets)), dtype=np.int32)
        for entries, smaller, minors in zip(sigma, table, larger):
            first, rest = entries[:, sets[:, 0]], smaller[:, without[:, 0]]
            for start in range(0, len(sets), 32):
                part = slice(start, start + 32)
                total = first[sets[part, 0], start:] * rest[without[part, 0], start:]
                for k in range(1, size):
                    total = first[sets[part, k], start:] * rest[without[part, k], start:] - total
                minors[part, start:] = total - total // _PRIME * _PRIME
        i, j = np.nonzero(~larger.any(axis=0))
        i, j = i[i < j], j[i < j]
        nonzero = np.asarray(table.any(axis=0))
        for row in range(size):
            for column in range(size):
                kept = nonzero[without[i, row], without[j, column]]
                i, j = i[kept], j[kept]
        yield sets[i], sets[j]
        if comb(p, size + 1) ** 2 <= _TABLE:
            table = (np.triu(larger) + np.triu(larger, 1).mT).astype(np.int64)
            place = {subset: k for k, subset in enumerate(subsets)}


def _instrumented(
    model: Model, points: list[Point], sigma: Residues, searched: int, rng: Random
) -> Iterator[tuple[Indices, Indices]]:
    """A sample of the minors past the searched size that come from single equations.

    The rows stand in for a node and its parents. One combination of them is free of the parents, and the
    columns are among the nodes uncorrelated with it: the equation's instruments (Bollen, 1996).
    """
    graph, p = model.graph, len(model.nodes)
    hidden_children = [() if v < p else children for v, children in enumerate(graph.children)]
    stand_ins = []
    for v in range(len(graph.nodes)):
        seen = sorted(w for w in reachable(hidden_children, [v]) if w < p)
        stand_ins.append([w for w in seen if len(graph.parents[w]) == 1] or seen)
    equations = [
        (v, *parents)
        for v, parents in enumerate(graph.parents)
        if searched <= len(parents) <= _MOST_PARENTS and all(stand_ins[u] for u in (v, *parents))
    ]
    by_size = defaultdict(list)
    for equation in equations * min(_ROUNDS, 1 + _SAMPLED // (1 + len(equations) * p)):
        rows = [rng.choice(stand_ins[v]) for v in equation]
        valid = sigma[0, rows].any(axis=0) & (len(set(rows)) == len(rows))
        for point, covariances in zip(points, sigma):
            effects = [[point.paths[u][v] for v in rows] for u in equation[1:]]
            kernel = lazy.flint.nmod_mat(effects, _PRIME).nullspace()[0]
            weights = np.array([int(kernel[k, 0]) for k in range(len(rows))])
            valid &= (weights @ covariances[rows] % _PRIME == 0) & weights.all()
        instruments = np.flatnonzero(valid).tolist()
        rng.shuffle(instruments)
        first = sorted(rows)
        for start in range(len(instruments) - len(rows) + 1):
            second = sorted(instruments[start : start + len(rows)])
            by_size[len(rows)].append(first + second if first < second else second + first)
    for size, pairs in sorted(by_size.items()):
        distinct = np.array(sorted(set(map(tuple, pairs))))
        yield distinct[:, :size], distinct[:, size:]
