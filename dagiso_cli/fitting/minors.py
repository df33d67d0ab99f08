"""The vanishing minors of a model with hidden variables: independences, tetrads and larger ones.

Independences come from d-separation. The others are read off two random points of the model mod a prime.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli import lazy
from dagiso_cli.fitting.system import Indices, typical_correlations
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


class Minors(NamedTuple):
    """Minors of one shape, one to a line. The first `given` rows are the first columns too."""

    rows: Indices
    columns: Indices
    given: int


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
    searched = 1
    for rows, columns in _minimal_minors(sigma):
        searched = rows.shape[1]
        overlap = (rows[:, :, None] == columns[:, None, :]).any(axis=(1, 2))
        disjoint.append(Minors(rows[~overlap], columns[~overlap], 0))
        found.update(map(_statement, rows[overlap].tolist(), columns[overlap].tolist()))
        if len(rows) and _define(model, _grouped(found) + disjoint, df):
            return _grouped(found) + disjoint, True
    if searched >= p - 1:
        return _grouped(found) + disjoint, False
    found.update(_instrumented(model, points, sigma, searched, rng))
    minors = _grouped(found) + disjoint
    return minors, searched > 1 and _rank(model, minors) >= df


def _statement(rows: Sequence[int], columns: Sequence[int]) -> Statement:
    both = set(rows) & set(columns)
    return tuple(sorted(both)), *sorted(tuple(sorted(set(part) - both)) for part in (rows, columns))


def _grouped(statements: set[Statement]) -> list[Minors]:
    groups = defaultdict(list)
    for given, a, b in sorted(statements):
        groups[len(given), len(a)].append((given + a, given + b))
    return [Minors(*np.array(group).swapaxes(0, 1), given) for (given, _), group in sorted(groups.items())]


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
        larger = np.empty((2, len(sets), len(sets)), dtype=np.int64)
        for entries, smaller, minors in zip(sigma, table, larger):
            first, rest = entries[:, sets[:, 0]], smaller[:, without[:, 0]]
            for start in range(0, len(sets), 32):  # In slices that stay in the cache.
                part = slice(start, start + 32)
                total = first[sets[part, 0]] * rest[without[part, 0]]
                for k in range(1, size):
                    total = first[sets[part, k]] * rest[without[part, k]] - total
                minors[part] = total - total // _PRIME * _PRIME
        i, j = np.nonzero(np.triu(~larger.any(axis=0)))
        nonzero = table.any(axis=0)
        for row in range(size):
            for column in range(size):
                kept = nonzero[without[i, row], without[j, column]]
                i, j = i[kept], j[kept]
        yield sets[i], sets[j]
        table, place = larger, {subset: k for k, subset in enumerate(subsets)}


def _instrumented(
    model: Model, points: list[Point], sigma: Residues, searched: int, rng: Random
) -> Iterator[Statement]:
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
        for start in range(len(instruments) - len(rows) + 1):
            yield _statement(rows, instruments[start : start + len(rows)])


def _define(model: Model, minors: list[Minors], df: int) -> bool:
    """Whether the gradients have rank `df`. It is enough that so many minors differ in their last entry."""
    last = [_last_entries(group, len(model.nodes)) for group in minors if not group.given]
    return np.count_nonzero(np.bincount(np.concatenate(last))) >= df or _rank(model, minors) >= df


def _last_entries(minors: Minors, p: int) -> Indices:
    i, j = minors.rows[:, -1], minors.columns[:, -1]
    entries: Indices = np.maximum(i, j) * p + np.minimum(i, j)
    return entries


def _rank(model: Model, minors: list[Minors]) -> int:
    """A lower bound on the rank of the gradients, at a typical real point of the model."""
    p, rng = len(model.nodes), np.random.default_rng(0)
    sigma = typical_correlations(model, Random(0))
    count = p * (p + 1) // 2
    entry = np.zeros((p, p), dtype=np.intp)
    entry[np.tril_indices(p)] = entry.T[np.tril_indices(p)] = np.arange(count)
    gram = np.zeros(count * count)
    for group in minors:
        # A few for each last entry are as good as all.
        shuffled = rng.permutation(len(group.rows))
        last = _last_entries(group, p)[shuffled]
        order = np.argsort(last, kind="stable")
        few = shuffled[order[np.arange(len(last)) - np.searchsorted(last[order], last[order]) < 24]]
        rows, columns = group.rows[few, :, None], group.columns[few, None, :]
        left, _, right = np.linalg.svd(sigma[rows, columns])
        shape = len(few), rows.shape[1] ** 2
        gradients = (left[:, :, -1:] * right[:, -1:, :]).reshape(shape)
        entries = entry[rows, columns].reshape(shape)
        for k in range(shape[1]):
            np.add.at(gram, entries[:, k, None] * count + entries, gradients[:, k, None] * gradients)
    return int((np.linalg.eigvalsh(gram.reshape(count, count)) > 1e-10).sum())
