"""How Σ moves with a model's parameters and with edges that it lacks, at a random point mod a prime."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from operator import mul
from random import Random
from typing import Any, TypeAlias

from dagiso_cli.budget import keep_time
from dagiso_cli.exact.matrices import field_matrix, pivots, residue
from dagiso_cli.exact.primes import WORD
from dagiso_cli.models.kinds import GraphModel, free_model
from dagiso_cli.models.linear.model import LinearModel, Parameter

_Move: TypeAlias = Sequence[tuple[Parameter, int]]
"""The entries of Λ and Ω that change with one free parameter, each with its rate."""


class Tangents:
    """The derivatives of Σ at one point. The variances of random sums of the nodes stand for its entries."""

    def __init__(self, model: GraphModel) -> None:
        free, point = free_model(model), model.random_point(WORD)
        self.graph, self.prime, self.rng = free.graph, point.prime, Random(0)
        self.moves: list[list[tuple[Parameter, int]]] = [[] for _ in model.parameters]
        if isinstance(model, LinearModel):
            values, scalings = point.values, len(free.graph.hidden)
            self.moves = [[(parameter, 1)] for parameter in free.parameters]
        else:
            values, scalings = point.free.values, len(model.scalings)  # type: ignore[union-attr]
            for parameter, (_, terms) in zip(free.parameters, model.forms):
                for k, rate in terms:
                    self.moves[k].append((parameter, residue(rate, self.prime)))
        self.moves.reverse()  # So that those left out of `independent` are loadings.
        self.structure, self.errors = self._matrices(list(zip(free.parameters, values)))
        for v in range(len(self.graph.nodes)):
            self.structure[v, v] = 1
        self._weights: dict[int, Any] = {}
        self.factors = self._factors(self.structure, self.errors, len(self.moves) + 2)
        self.jacobian = self._jacobian(self.factors, self.moves)
        echelon, self.dimension = self.jacobian.transpose().rref()
        self.independent = [self.moves[k] for k in pivots(echelon, self.dimension)]
        self.is_identified = self.dimension + scalings == len(self.moves)
        """Whether the parameters have finitely many values, up to the units of hidden nodes."""
        self._normals = self._in_kernel(self.jacobian), self._in_kernel(self.jacobian)

    def normal_parts(self) -> tuple[list[Any], list[Any]]:
        """The products of each edge's direction with two normals of the model, by `[is_edge][u, v]`.

        Then come their derivatives along a move that leaves Σ as it is, if there is one beside rescaling.
        """
        paths, sigma = self.factors
        normals = list(map(self._diagonal, self._normals))
        weighted = [normal * paths.transpose() for normal in normals]
        parts = [(paths * right, sigma * right) for right in weighted]
        if self.is_identified or not self.moves:
            return parts, []
        structure, errors = self._along(self.moves, self._in_kernel(self.jacobian.transpose()))
        by_paths = self._rate_of(paths, structure)
        by_sigma = self.structure.solve(errors * paths + self.errors * by_paths - structure * sigma)
        return parts, [
            (by_paths * right + paths * rate, by_sigma * right + sigma * rate)
            for normal, right in zip(normals, weighted)
            for rate in [normal * by_paths.transpose()]
        ]

    def depend_nearby(self, first: Parameter, second: Parameter) -> bool:
        """Whether the parameters at the ends of two edges show that having both adds only one dimension."""
        ends = {*first[1:], *second[1:]}
        near = [move for move in self.independent if any(p.u in ends or p.v in ends for p, _ in move)]
        return self.is_identified and self.rank_with(first, second, near) < len(near) + 2

    def rank_with(self, first: Parameter, second: Parameter, moves: Sequence[_Move]) -> int:
        """The rank of some moves and of two more edges, at a point where those edges are not 0."""
        structure, errors = self._matrices(
            [(edge, self.rng.randrange(self.prime)) for edge in (first, second)]
        )
        factors = self._factors(structure + self.structure, errors + self.errors, len(moves) + 2)
        return int(self._jacobian(factors, [*moves, [(first, 1)], [(second, 1)]]).rank())

    def bend_apart(self, first: Parameter, second: Parameter) -> bool:
        """Whether the models of two edges with parallel directions part in the second order."""
        if not self.is_identified:
            return False
        edges = [[(first, 1)], [(second, 1)]]
        rows = self._jacobian(self.factors, edges).tolist()
        # Two straight lines of parameters, one in each model, along which Σ sets out at the same speed.
        *steps, last = self._in_kernel(field_matrix(self._rows + rows, self.prime).transpose())
        lines = self._along([*self.moves, edges[0]], steps), self._along(edges[1:], [-last])
        gap = [a - b for a, b in zip(*(self._curvature(*line) for line in lines))]
        (a, b), (c, d) = ([sum(map(mul, row, normal)) for normal in self._normals] for row in (rows[0], gap))
        return bool(a * d != b * c)

    @cached_property
    def _rows(self) -> list[list[Any]]:
        return list(self.jacobian.tolist())

    def _curvature(self, structure: Any, errors: Any) -> list[Any]:
        """The coefficient of t² in the variance of each sum, when the matrices move by t times these."""
        paths = self.factors[0]
        once = self._rate_of(paths, structure)
        twice = self._rate_of(once, structure)
        halves = paths.transpose() * (self.errors * twice + errors * once)
        products = halves + halves + once.transpose() * (self.errors * once)
        return [products[i, i] for i in range(products.nrows())]

    def _rate_of(self, paths: Any, structure: Any) -> Any:
        return -self.structure.transpose().solve(structure.transpose() * paths)

    def _along(self, moves: Sequence[_Move], steps: Sequence[int]) -> tuple[Any, Any]:
        return self._matrices(
            [(entry, rate * step) for move, step in zip(moves, steps) for entry, rate in move]
        )

    def _matrices(self, values: Sequence[tuple[Parameter, int]]) -> tuple[Any, Any]:
        """−Λᵀ and Ω, as the sums of these entries."""
        structure, errors = (field_matrix([], self.prime, (len(self.graph.nodes),) * 2) for _ in range(2))
        for (is_edge, u, v), value in values:
            if is_edge:
                structure[v, u] -= value
            else:
                errors[u, v] = errors[v, u] = errors[u, v] + value
        return structure, errors

    def _factors(self, structure: Any, errors: Any, count: int) -> tuple[Any, Any]:
        """The total effect of each node on `count` random sums, and its covariance with them."""
        if count not in self._weights:
            rows = [list(map(self.rng.getrandbits, repeat(WORD - 1, count))) for _ in self.graph.observed]
            self._weights[count] = field_matrix(rows + [[0] * count] * len(self.graph.hidden), self.prime)
        paths = structure.transpose().solve(self._weights[count])
        return paths, structure.solve(errors * paths)

    def _jacobian(self, factors: tuple[Any, Any], moves: Sequence[_Move]) -> Any:
        """With a row for each move, and a column for the variance of each sum."""
        count, lines, rows = factors[0].ncols(), dict[tuple[bool, int], list[int]](), []
        for move in moves:
            keep_time()
            row = [0] * count
            for (is_edge, u, v), rate in move:
                for kind, node in {(is_edge, u), (False, v)}.difference(lines):
                    lines[kind, node] = [int(factors[kind][node, i]) for i in range(count)]
                rate <<= u != v
                row = [
                    (z + rate * x * y) % self.prime
                    for z, x, y in zip(row, lines[is_edge, u], lines[False, v])
                ]
            rows.append(row)
        return field_matrix(rows or [[0] * count], self.prime)

    def _in_kernel(self, matrix: Any) -> list[int]:
        """A random vector that the matrix takes to 0."""
        basis, _ = matrix.nullspace()
        mixture = field_matrix([[self.rng.randrange(self.prime)] for _ in range(basis.ncols())], self.prime)
        return list(map(int, (basis * mixture).entries()))

    def _diagonal(self, entries: list[int]) -> Any:
        matrix = field_matrix([], self.prime, (len(entries), len(entries)))
        for i, entry in enumerate(entries):
            matrix[i, i] = entry
        return matrix
