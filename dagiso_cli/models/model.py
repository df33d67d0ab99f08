"""The linear Gaussian model of a graph: Σ = (I − Λ)^−T Ω (I − Λ)^−1 on the observed nodes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations_with_replacement
from random import Random
from typing import Any, NamedTuple

from dagiso_cli import models, rings
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import directed, unselected
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.models.chance import random_prime
from dagiso_cli.models.points import Matrix, combination, field_matrix, integers

MAX_NODES = 2000


class Parameter(NamedTuple):
    """An entry of Λ, for the edge `u` -> `v`, or one of Ω with `u` ≤ `v`."""

    is_edge: bool
    u: int
    v: int


class Point:
    """Values of the parameters mod a prime of any size, and what follows on all nodes, observed or not."""

    def __init__(self, model: Model, prime: int, values: list[int]) -> None:
        self.prime = prime
        self.values = values
        self._graph, self._parameters = model.graph, model.parameters

    @cached_property
    def paths(self) -> Matrix:
        """(I − Λ)^−1, the total effects."""
        nodes = range(len(self._graph.nodes))
        return _transposed(self._spread([[int(u == v) for u in nodes] for v in nodes]))

    @cached_property
    def with_errors(self) -> Matrix:
        """The covariance of each node with each error."""
        errors = [[0] * len(self._graph.nodes) for _ in self._graph.nodes]
        for (is_edge, u, v), value in zip(self._parameters, self.values):
            if not is_edge:
                errors[u][v] = errors[v][u] = value
        return self._spread(errors)

    @cached_property
    def sigma(self) -> Matrix:
        return self._spread(_transposed(self.with_errors))

    @property
    def is_regular(self) -> bool:
        """Whether I − Λ has an inverse."""
        return self._graph.is_acyclic or bool(field_matrix(self._structure(), self.prime).det())

    def _spread(self, rows: Matrix) -> Matrix:
        """(I − Λ)^−T times a matrix."""
        graph = self._graph
        if not graph.is_acyclic:
            return integers(self._inverse * field_matrix(rows, self.prime))
        weight = dict(zip(graph.arcs, self.values))
        for v in graph.order:
            rows[v] = combination(rows[v], [(weight[p, v], rows[p]) for p in graph.parents[v]], self.prime)
        return rows

    @cached_property
    def _inverse(self) -> Any:
        return field_matrix(self._structure(), self.prime).inv()

    def _structure(self) -> Matrix:
        nodes, weight = range(len(self._graph.nodes)), dict(zip(self._graph.arcs, self.values))
        return [[(u == v) - weight.get((u, v), 0) for u in nodes] for v in nodes]


class Model:
    """What a graph means. Positions are those of `graph`, which lists the observed nodes first."""

    def __init__(self, graph: Graph, cyclic: bool = False) -> None:
        graph = directed(unselected(graph), cyclic)
        self.graph = graph.in_order(graph.observed + graph.hidden)
        self.nodes = graph.observed

    @property
    def dag(self) -> Dag | None:
        """The graph, if it is a DAG with no hidden variable."""
        return self.graph if isinstance(self.graph, Dag) else None

    @cached_property
    def ring(self) -> rings.ring.Ring:
        return rings.ring.Ring(self.nodes)

    @cached_property
    def parameters(self) -> list[Parameter]:
        graph = self.graph
        errors = [*((v, v) for v in range(len(graph.nodes))), *graph.bidirected_arcs]
        return [Parameter(True, *arc) for arc in graph.arcs] + [Parameter(False, *pair) for pair in errors]

    @cached_property
    def is_bow_free(self) -> bool:
        """Whether the graph has no hidden node, no cycle, and at most one edge for each pair."""
        graph = self.graph
        return not graph.hidden and graph.is_acyclic and not has_bow(graph)

    @cached_property
    def size(self) -> int:
        """A bound, in the sense of `chance`, on an entry of Σ times det(I − Λ)², and on log2 n beside it."""
        graph, n = self.graph, len(self.graph.nodes)
        if not graph.is_acyclic:
            return 2 * (n + 2) * (n.bit_length() + 1)
        depth, paths = [0] * n, [1] * n
        for v in graph.order:
            for p in graph.parents[v]:
                depth[v], paths[v] = max(depth[v], depth[p] + 1), paths[v] + paths[p]
        return 2 * (max(depth) + 1 + max(paths).bit_length() + n.bit_length())

    def at(self, prime: int, values: list[int]) -> Point | None:
        """At a value for each of the `parameters`. None if I − Λ is singular."""
        if len(self.graph.nodes) > MAX_NODES:
            fault = f"{len(self.graph.nodes):,} nodes, and the limit for this kind of graph is {MAX_NODES:,}"
            raise InputError(self.graph.placed(fault))
        point = Point(self, prime, values)
        return point if point.is_regular else None

    def point(self, prime: int, rng: Random) -> Point:
        """At uniform parameters, drawn again if I − Λ is singular."""
        while True:
            if point := self.at(prime, [rng.randrange(prime) for _ in self.parameters]):
                return point

    def random_point(self, bits: int, seed: int = 0, draw: int = 0) -> Point:
        """Modulo a random prime of so many bits. Each draw is independent of the others."""
        return self.point(random_prime(bits, seed, draw), Random(f"point {bits} {seed} {draw}"))

    def jacobian(self, point: Point) -> Any:
        """In flint, with a row for each parameter, and a column for each observed pair i ≤ j in order."""
        pairs = list(combinations_with_replacement(range(len(self.nodes)), 2))
        rows = []
        for is_edge, u, v in self.parameters:
            x, y = (point.sigma if is_edge else point.paths)[u], point.paths[v]
            if u == v:
                rows.append([x[i] * x[j] % point.prime for i, j in pairs])
            else:
                rows.append([(x[i] * y[j] + x[j] * y[i]) % point.prime for i, j in pairs])
        return field_matrix(rows, point.prime)

    @property
    def dimension(self) -> int:
        """The rank of the Jacobian at a generic point."""
        return self._rank[0]

    @property
    def dimension_proved(self) -> bool:
        """A rank at a point can only be too low, so it is certain when it meets an upper bound."""
        return self._rank[1]

    @cached_property
    def simplified(self) -> Model:
        """A model with the same variety, without the hidden nodes that edges can stand for."""
        graph = models.simplification.simplified(self.graph) if self.graph.hidden else self.graph
        return self if graph is self.graph else Model(graph, cyclic=True)

    @cached_property
    def kernel(self) -> models.tangents.Kernel:
        """The directions of the parameters that no data can see."""
        return models.tangents.kernel(self)

    @cached_property
    def _rank(self) -> tuple[int, bool]:
        model = self.simplified
        graph = model.graph
        # At Λ = 0 each parameter of a bow-free graph moves a covariance of its own.
        if model.is_bow_free:
            return len(graph.nodes) + len(graph.arcs) + len(graph.bidirected_arcs), True
        return len(model.parameters) - len(model.kernel.basis), model.kernel.proved

    def parametrization(self) -> Iterable[models.parametrization.Covariance]:
        """Each covariance by the trek rule."""
        return models.parametrization.trek_rule(self.graph)

    def vanishes(self, polynomial: rings.terms.Terms) -> bool:
        """Whether a polynomial in the observed covariances is zero on the whole model. Exact."""
        return polynomial in self._membership

    @cached_property
    def _membership(self) -> models.membership.Membership:
        return models.membership.Membership(self.graph.subdivision)


def has_bow(graph: Graph) -> bool:
    pairs = set(graph.bidirected_arcs)
    return any((u, v) in pairs or (v, u) in pairs for u, v in graph.arcs)


def _transposed(matrix: Matrix) -> Matrix:
    return list(map(list, zip(*matrix)))
