"""The linear Gaussian model of a graph: Σ = (I − Λ)^−T Ω (I − Λ)^−1 on the observed nodes."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations_with_replacement
from random import Random
from typing import Any, NamedTuple

from dagiso_cli import lazy, models, rings
from dagiso_cli.graphs.directed import directed, unselected
from dagiso_cli.graphs.graph import Dag, Graph

_PRIME = 2**61 - 1


class Parameter(NamedTuple):
    """An entry of Λ, for the edge `u` -> `v`, or one of Ω with `u` ≤ `v`."""

    is_edge: bool
    u: int
    v: int


class Point(NamedTuple):
    """Values of the parameters mod a prime, and what follows from them on all nodes, observed or not."""

    prime: int
    values: list[int]
    paths: list[list[int]]
    """(I − Λ)^−1, the total effects."""
    sigma: list[list[int]]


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

    def point(self, prime: int, rng: Random) -> Point:
        """At uniform parameters, drawn again if I − Λ is singular."""
        n = len(self.graph.nodes)
        while True:
            values = [rng.randrange(prime) for _ in self.parameters]
            structure, errors = lazy.flint.nmod_mat(n, n, prime), lazy.flint.nmod_mat(n, n, prime)
            for v in range(n):
                structure[v, v] = 1
            for (is_edge, u, v), value in zip(self.parameters, values):
                if is_edge:
                    structure[u, v] = -value
                else:
                    errors[u, v] = errors[v, u] = value
            if structure.det():
                paths = structure.inv()
                return Point(prime, values, _rows(paths), _rows(paths.transpose() * errors * paths))

    def jacobian(self, point: Point) -> Any:
        """An nmod_mat with a row for each parameter, and a column for each observed pair i ≤ j in order."""
        pairs = list(combinations_with_replacement(range(len(self.nodes)), 2))
        entries = []
        for is_edge, u, v in self.parameters:
            x, y = (point.sigma if is_edge else point.paths)[u], point.paths[v]
            if u == v:
                entries += [x[i] * x[j] % point.prime for i, j in pairs]
            else:
                entries += [(x[i] * y[j] + x[j] * y[i]) % point.prime for i, j in pairs]
        return lazy.flint.nmod_mat(len(self.parameters), len(pairs), entries, point.prime)

    @cached_property
    def dimension(self) -> int:
        """The rank of the Jacobian at a generic point."""
        if self.dag:
            return self.dag.dimension
        return int(self.jacobian(self.point(_PRIME, Random(0))).rank())

    @cached_property
    def dimension_proved(self) -> bool:
        """A rank at a point can only be too low, so it is certain when it meets an upper bound."""
        n = len(self.nodes)
        return self.dimension == min(len(self.parameters) - len(self.graph.hidden), n * (n + 1) // 2)

    def vanishes(self, polynomial: rings.terms.Polynomial) -> bool:
        """Whether a polynomial in the observed covariances is zero on the whole model. Exact."""
        return polynomial in self._membership

    @cached_property
    def _membership(self) -> models.membership.Membership:
        return models.membership.Membership(self.graph.subdivision)


def _rows(matrix: Any) -> list[list[int]]:
    return [list(map(int, row)) for row in matrix.tolist()]
