"""The directions in which the parameters can move while Σ stays: the kernel of the Jacobian."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain, combinations, repeat
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from dagiso_cli import lazy
from dagiso_cli.budget import keep_time
from dagiso_cli.errors import InputError
from dagiso_cli.exact.matrices import Matrix, integers, nullspace, pivots, residue
from dagiso_cli.exact.primes import WORD, draws_for
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.parameters import Rational
from dagiso_cli.graphs.treks import ancestor_masks
from dagiso_cli.models.linear.half_treks import half_trek_ends, regressions

if TYPE_CHECKING:
    from dagiso_cli.models.linear.constrained import ConstrainedModel
    from dagiso_cli.models.linear.model import LinearModel, LinearPoint

MAX_PARAMETERS = 3000


class Kernel(NamedTuple):
    """A basis of the kernel at `point`. Each vector has an entry for each parameter of the model."""

    point: LinearPoint
    """For a constrained model, this is the same point of the free one."""
    basis: Matrix
    proved: bool
    """Whether it is certain to be no larger than at a generic point."""

    def free(self, preferred: Sequence[int]) -> list[int]:
        """The first parameters in this order that, once fixed, leave finitely many values for the rest."""
        if not self.basis:
            return []
        rows = [[vector[k] for k in preferred] for vector in self.basis]
        return [preferred[k] for k in pivots(*lazy.flint.nmod_mat(rows, self.point.prime).rref())]


def kernel(model: LinearModel, seed: int = 0, units: Mapping[int, Rational] | None = None) -> Kernel:
    """The smallest kernel at a few random points. One that meets a bound from the graph needs no second.

    `units` gives values to some parameters, which must do no more than set the scales of hidden nodes.
    """
    graph, m = model.graph, len(model.parameters)
    found: list[Kernel] = []
    for draw in range(draws_for(4 * m * model.size)):
        point = model.random_point(WORD, seed, draw)
        if units:
            values = [residue(units.get(k, x), point.prime) for k, x in enumerate(point.values)]
            point = model.at(point.prime, values) or point
        basis, bound = _of_covariances(model, point) if graph.hidden else _of_regressions(model, point)
        rank = m - len(basis)
        if rank == bound or rank == nonzero_covariances(graph):
            return Kernel(point, basis, True)
        found.append(Kernel(point, basis, False))
    return min(found, key=lambda some: len(some.basis))


def constrained_kernel(model: ConstrainedModel, seed: int = 0) -> Kernel:
    """As `kernel`, for a model with fixed or tied parameters."""
    m, found = len(model.parameters), []
    for draw in range(draws_for(4 * m * model.size)):
        point = model.random_point(WORD, seed, draw)
        basis = nullspace(model.sketch(point)) if m else []
        if m - len(basis) in (m - len(model.scalings), nonzero_covariances(model.graph)):
            return Kernel(point.free, basis, True)
        found.append(Kernel(point.free, basis, False))
    return min(found, key=lambda some: len(some.basis))


def nonzero_covariances(graph: Graph) -> int:
    """The number of pairs i ≤ j of observed nodes that a trek joins."""
    masks = ancestor_masks(graph)[: len(graph.observed)]
    return len(masks) + sum(1 for a, b in combinations(masks, 2) if a & b)


def sketch(model: LinearModel, point: LinearPoint, columns: Sequence[int], rows: int) -> Any:
    """The Jacobian by these parameters, with the variances of random sums standing for the entries of Σ."""
    n, prime, rng = len(model.nodes), point.prime, Random(point.prime + point.values[0])
    bits = prime.bit_length() - 1
    weights = lazy.flint.nmod_mat(rows, n, list(map(rng.getrandbits, repeat(bits, rows * n))), prime)
    # The derivative by a parameter is the product of two factors: a row of Σ or of the paths, and the latter.
    places = [((is_edge, u), (False, v)) for is_edge, u, v in map(model.parameters.__getitem__, columns)]
    row = {factor: k for k, factor in enumerate(dict.fromkeys(chain(*places)))}
    factors = lazy.flint.nmod_mat(
        [(point.sigma if is_edge else point.paths)[u][:n] for is_edge, u in row], prime
    )
    pairs = [(row[first], row[second]) for first, second in places]
    entries: list[int] = []
    for x in integers(weights * factors.transpose()):
        keep_time()
        entries += [x[i] * x[j] % prime for i, j in pairs]
    return lazy.flint.nmod_mat(rows, len(columns), entries, prime)


def _of_covariances(model: LinearModel, point: LinearPoint) -> tuple[Matrix, int]:
    """A basis of the kernel, from the derivatives of Σ, and an upper bound on the rank of the Jacobian."""
    graph, prime = model.graph, point.prime
    n, m, ends = len(model.nodes), len(model.parameters), half_trek_ends(graph)
    # A regression on its parents finds the edges into such a node, and then the variance of its error.
    solved = {v for v in range(n) if all(p < n and p not in ends[v] for p in graph.parents[v])}
    loose = [
        k for k, (is_edge, u, v) in enumerate(model.parameters) if not {v, v if is_edge else u} <= solved
    ]
    rows = min(checked(graph, len(loose)), n * (n + 1) // 2)
    basis = []
    for vector in nullspace(sketch(model, point, loose, rows)):
        basis.append([0] * m)
        for k, x in zip(loose, vector):
            _, u, v = model.parameters[k]
            # But for variances, the derivatives are twice the sketch's.
            basis[-1][k] = (x << (u == v)) % prime
    # Rescaling a hidden node changes its variance and no covariance.
    return basis, m - len(graph.hidden)


def _of_regressions(model: LinearModel, point: LinearPoint) -> tuple[Matrix, int]:
    """The same without hidden nodes, where Λ gives Ω, and only edges that no regression finds can move."""
    graph, prime, m = model.graph, point.prime, len(model.parameters)
    solved = regressions(graph, point.sigma, prime).coefficients
    loose = [k for k, (_, v) in enumerate(graph.arcs) if v not in solved]
    if not checked(graph, len(loose)):
        return [], m
    # The derivative of the entry (u, v) of (I − Λ)^T Σ (I − Λ) by the edge p -> v is −cov(p, error of u).
    ends, covariances = half_trek_ends(graph), point.with_errors
    rows: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for column, k in enumerate(loose):
        keep_time()
        p, v = graph.arcs[k]
        for u in range(len(graph.nodes)):
            if p in ends[u]:
                rows.setdefault((min(u, v), max(u, v)), []).append((column, covariances[p][u] << (u == v)))
    errors = [rows.pop((u, v), []) for is_edge, u, v in model.parameters if not is_edge]
    matrix = lazy.flint.nmod_mat(len(rows), len(loose), prime)
    for r, row in enumerate(rows.values()):
        for column, value in row:
            matrix[r, column] = value
    vectors = nullspace(matrix)
    basis = [
        [0] * len(graph.arcs) + [-sum([vector[c] * x for c, x in row]) % prime for row in errors]
        for vector in vectors
    ]
    for whole, vector in zip(basis, vectors):
        for k, x in zip(loose, vector):
            whole[k] = x
    # Hall's bound: some columns add no more to the rank than there are rows that meet them.
    moving = {column for vector in vectors for column, x in enumerate(vector) if x}
    return basis, m - len(moving) + sum(any(c in moving for c, _ in row) for row in rows.values())


def checked(graph: Graph, count: int) -> int:
    """The number of parameters in one linear system, which is refused if it is past the limit."""
    if count > MAX_PARAMETERS:
        fault = f"{count:,} parameters to solve for at once, and the limit is {MAX_PARAMETERS:,}"
        raise InputError(graph.placed(fault))
    return count
