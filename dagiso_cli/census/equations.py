"""Inclusion among many classes on few nodes: the equations of one, at a point of each of the others.

All relabellings of all the points are tried at once modulo 2^64, which is how machine words multiply. What
passes is confirmed modulo a large prime.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, combinations_with_replacement, groupby, permutations
from math import comb
from random import Random
from typing import Any

import numpy as np

from dagiso_cli import ideals
from dagiso_cli.budget import Budget, stop_if_expired
from dagiso_cli.census.half_trek_equations import half_trek_equations
from dagiso_cli.exact.terms import Monomial, Terms
from dagiso_cli.graphs.graph import Arc, Graph
from dagiso_cli.models.linear.model import LinearModel

_BITS = 128
"""With fewer than 2^34 tests, of sizes below 2^50, the chance of an error in any is below 2^-42."""
_SECONDS = 30
_MAX_UNFINISHED = 3


def by_equations(graphs: Sequence[Graph], dimensions: Sequence[int]) -> tuple[list[list[int]], list[int]]:
    """For each acyclic model, those just below it, and the number that it could not be compared with."""
    models = list(map(LinearModel, graphs))
    points, levels = _Points(models), sorted(set(dimensions), reverse=True)
    below: list[list[int]] = [[] for _ in models]
    inside: list[set[int]] = [set() for _ in models]
    undecided, unfinished = [0] * len(models), 0
    at = {level: [k for k, dimension in enumerate(dimensions) if dimension == level] for level in levels}
    for k in chain.from_iterable(at[level] for level in levels[-2::-1]):
        polynomials, are_enough = _equations(models[k], unfinished < _MAX_UNFINISHED)
        unfinished += not are_enough
        # From the top down, so that a model is tried only if it lies in none that was found.
        for level in levels[levels.index(dimensions[k]) + 1 :]:
            for j in points.zeros(polynomials, [j for j in at[level] if j not in inside[k]]):
                if are_enough:
                    below[k].append(j)
                    inside[k] |= {j, *inside[j]}
                else:
                    undecided[j] += 1
                    undecided[k] += 1
    return list(map(sorted, below)), undecided


def _equations(model: LinearModel, may_compute: bool) -> tuple[list[Terms], bool]:
    """Polynomials that vanish on the model, and whether they do so on no model outside it."""
    found = [] if model.graph.hidden else half_trek_equations(model, _BITS)
    codimension = comb(len(model.nodes) + 1, 2) - model.dimension
    if model.is_bow_free or codimension == len(found) <= 1:
        return found, True
    if not may_compute:
        return found, False
    ideal = ideals.batch.ideal_so_far(model, Budget(_SECONDS))
    stop_if_expired()
    return [f.terms for f in ideal.polynomials] + found * (not ideal.complete), ideal.complete


class _Points:
    """A random point of each of some acyclic models, which have the same number of observed nodes."""

    def __init__(self, models: Sequence[LinearModel]) -> None:
        n = len(models[0].nodes)
        self._exact = cache(lambda k: models[k].random_point(_BITS, 1))
        self._images = list(permutations(range(n)))
        sigmas = (model.point(2**64, Random(0)).sigma for model in models)
        words, images = (
            np.array([[row[:n] for row in sigma[:n]] for sigma in sigmas], np.uint64),
            np.array(self._images),
        )
        pairs = combinations_with_replacement(range(n), 2)
        self._words = {(i, j): words[:, images[:, i], images[:, j]] for i, j in pairs}

    def zeros(self, polynomials: Sequence[Terms], among: Sequence[int]) -> Iterator[int]:
        """Those of the models `among` on which, after some relabelling, all the polynomials vanish."""
        ordered = sorted((sorted(terms.items()) for terms in polynomials), key=len)
        left = np.arange(len(among) * len(self._images))
        words = {pair: values[among].ravel() for pair, values in self._words.items()}
        for terms in ordered:
            kept = np.flatnonzero(_value([(m, np.uint64(c % 2**64)) for m, c in terms], words) == 0)
            left, words = left[kept], {pair: values[kept] for pair, values in words.items()}
        for k, places in groupby(left.tolist(), lambda place: among[place // len(self._images)]):
            point = self._exact(k)
            images = (self._images[place % len(self._images)] for place in places)
            moved = ({(i, j): point.sigma[image[i]][image[j]] for i, j in words} for image in images)
            if any(not any(_value(terms, sigma) % point.prime for terms in ordered) for sigma in moved):
                yield k


def _value(terms: Sequence[tuple[Monomial, Any]], sigma: Mapping[Arc, Any], depth: int = 0) -> Any:
    """Horner's rule, on sorted terms that share their first `depth` factors."""
    total: Any = None
    for factor, group in groupby(terms, lambda term: term[0][depth : depth + 1]):
        some = list(group)
        part = sigma[factor[0]] * _value(some, sigma, depth + 1) if factor else some[0][1]
        total = part if total is None else total + part
    return total
