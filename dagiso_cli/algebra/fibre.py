"""The fibre of a model over a matrix: the equations that its parameters must meet to give that Σ.

The unknowns are the edge coefficients, numbered as the arcs, and then the covariances of the hidden nodes.
The equations are the entries of (I − Λ)^T Σ (I − Λ) that Ω lacks.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from dagiso_cli import lazy
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.fibre_linear import Terms, eliminated
from dagiso_cli.graphs.strong_components import strong_components
from dagiso_cli.graphs.treks import ancestor_masks
from dagiso_cli.models.half_treks import half_trek_ends, regressions
from dagiso_cli.models.model import Model
from dagiso_cli.models.points import Matrix, minor
from dagiso_cli.models.tangents import pivots

_MAX_SPANS = 200


class Fibre(NamedTuple):
    """What is left of the equations once linear algebra has done all that it can."""

    prime: int
    equations: list[Terms]
    loops: list[list[Terms]]
    """The entries, row by row, of each block of I − Λ that must be regular and is not yet known."""
    targets: list[Terms]
    """The parameters that were asked for, in the remaining unknowns."""
    size: int
    """Of all that was tested or found, in units of the size of an entry of Σ."""
    empty: bool = False
    conflict: tuple[int, int] | None = None
    """As in `Regressions`. It proves that the matrix is not even in the closure of the model."""

    @property
    def is_settled(self) -> bool:
        return not (self.equations or self.loops)

    @property
    def unknowns(self) -> int:
        return len({x for f in chain(self.equations, *self.loops) for monomial in f for x in monomial})


def fibre(
    model: Model,
    sigma: Matrix,
    prime: int,
    fixed: Mapping[int, int],
    budget: Budget,
    targets: Sequence[int] = (),
) -> Fibre:
    """Over the observed block `sigma`, with the parameters in `fixed` set to those values."""
    graph = model.graph
    known = {graph.arcs[k]: value for k, value in fixed.items() if k < len(graph.arcs)}
    solved: Mapping[int, list[int]] = {}
    size = len(graph.nodes) ** 2
    if not graph.hidden:
        solved, conflict, size = regressions(graph, sigma, prime)
        if conflict:
            return Fibre(prime, [], [], [], size, True, conflict)
        if len(solved) == len(graph.nodes) and graph.is_acyclic and not targets:
            return Fibre(prime, [], [], [], size)
        known |= {(p, v): c for v, found in solved.items() for p, c in zip(graph.parents[v], found)}
    entries = _Entries(model, sigma, known)
    equations = [
        f
        for u, v in combinations(range(len(graph.nodes)), 2)
        if not (u in solved and v in solved) and u not in graph.siblings[v]
        for f in entries.uncorrelated(u, v)
    ]
    for k in fixed.keys() - range(len(graph.arcs)):
        equations.append(f := entries.parameter(k))
        f[()] = f.get((), 0) - fixed[k]
    blocks = [block for block in strong_components(graph) if len(block) > 1]
    carried = [entries.structure(u, v) for block in blocks for u in block for v in block]
    carried += map(entries.parameter, targets)
    result = eliminated(equations, carried, prime, budget)
    size *= result.growth
    if result.equations and graph.hidden and (spans := list(entries.spans(prime))):
        result = eliminated(equations + spans, carried, prime, budget)
        size += result.growth * (len(graph.nodes) * (len(spans) + _MAX_SPANS)) ** 3
    if result.equations is None:
        return Fibre(prime, [], [], [], size, empty=True)
    values, loops = iter(result.carried), []
    for block in blocks:
        every = range(len(block))
        matrix = [[next(values) for _ in block] for _ in block]
        if any(any(f) for row in matrix for f in row):
            loops.append(list(chain(*matrix)))
        elif not minor([[f.get((), 0) for f in row] for row in matrix], every, every, prime):
            return Fibre(prime, [], [], [], size, empty=True)
    return Fibre(prime, result.equations, loops, list(values), size)


def fixing_order(model: Model) -> list[int]:
    """The parameters, with first those whose fixing is likeliest to leave linear equations.

    These are the loadings of the purest indicators, one indicator after another.
    """
    graph, n = model.graph, len(model.nodes)

    def impurity(k: int) -> tuple[bool | int, ...]:
        is_edge, u, v = model.parameters[k]
        return not is_edge, u < n, len(graph.parents[v]), v >= n, len(graph.siblings[v]), v

    return sorted(range(len(model.parameters)), key=impurity)


class _Entries:
    """Covariances of nodes and errors as polynomials. What the graph makes zero is left out of them."""

    def __init__(self, model: Model, sigma: Matrix, known: Mapping[tuple[int, int], int]) -> None:
        graph = model.graph
        self._model, self._sigma = model, sigma
        self._ends, self._masks = half_trek_ends(graph), ancestor_masks(graph)
        # An error is a sum of nodes, each with a number and at most one unknown.
        self._errors: list[dict[int, tuple[int, tuple[int, ...]]]] = [
            {v: (1, ())} for v in range(len(graph.nodes))
        ]
        for k, (p, v) in enumerate(graph.arcs):
            self._errors[v][p] = (-known[p, v], ()) if (p, v) in known else (-1, (k,))

    def uncorrelated(self, u: int, v: int) -> Iterator[Terms]:
        """That two errors do not covary, in the lowest degree that the graph allows."""
        apart = [(y, w) for y, w in ((u, v), (v, u)) if y not in self._ends[w]]
        for y, w in apart:
            yield self._covariance({y: (1, ())}, w)
        if not apart:
            yield self._of_errors(u, v)

    def spans(self, prime: int) -> Iterator[Terms]:
        """Linear equations for the loadings of factors that have no pure indicator.

        If the parents of the nodes B lie in P, and Y is uncorrelated with their errors, then Σ[Y, B] is
        Σ[Y, P] Λ[P, B]. Where that has the rank |P|, its kernel is the kernel of Λ[P, B].
        """
        graph, nodes = self._model.graph, range(len(self._model.nodes))
        families: dict[frozenset[int], list[int]] = {}
        for v in nodes:
            if any(p not in nodes for p in graph.parents[v]):
                families.setdefault(frozenset(graph.parents[v]), []).append(v)
        unions = (frozenset[int]().union(*some) for k in (1, 2, 3) for some in combinations(families, k))
        blocks = (
            (parents, [v for family, members in families.items() if family <= parents for v in members])
            for parents in dict.fromkeys(islice(unions, 100 * _MAX_SPANS))
        )
        wide = ((parents, block) for parents, block in blocks if len(block) > len(parents.difference(nodes)))
        field = lazy.flint.fmpz_mod_ctx(prime)
        for parents, block in islice(wide, _MAX_SPANS):
            columns = block + sorted(parents.intersection(nodes).difference(block))
            rows = sorted(set(nodes).difference(*[self._ends[v] for v in block]))
            if len(rows) < len(parents):
                continue
            matrix = [[self._sigma[y][v] for v in columns] for y in rows]
            echelon, rank = lazy.flint.fmpz_mod_mat(matrix, field).rref()
            if rank != len(parents):
                continue
            basis = [columns[k] for k in pivots(echelon, rank)]
            for k, v in enumerate(columns):
                if v not in basis:
                    weights = {v: -1} | {b: int(echelon[r, k]) for r, b in enumerate(basis)}
                    yield from (self._loading(p, weights, block) for p in sorted(parents))

    def _loading(self, p: int, weights: Mapping[int, int], block: list[int]) -> Terms:
        """That of a sum of nodes on p, with each node of the block written by its parents."""
        f: Terms = {(): 0 if p in block else weights.get(p, 0)}
        for v in (weights.keys() & block) - {p}:
            for monomial, number in self.structure(p, v).items():
                f[monomial] = f.get(monomial, 0) - weights[v] * number
        return f

    def parameter(self, k: int) -> Terms:
        is_edge, u, v = self._model.parameters[k]
        return {m: -c for m, c in self.structure(u, v).items()} if is_edge else self._of_errors(u, v)

    def structure(self, u: int, v: int) -> Terms:
        """An entry of I − Λ."""
        number, monomial = self._errors[v].get(u, (0, ()))
        return {monomial: number}

    def _of_errors(self, u: int, v: int) -> Terms:
        return self._covariance({y: term for y, term in self._errors[u].items() if y in self._ends[v]}, v)

    def _covariance(self, nodes: Mapping[int, tuple[int, tuple[int, ...]]], v: int) -> Terms:
        n, first, total = len(self._model.nodes), len(self._model.graph.arcs), len(self._errors)
        f: Terms = {}
        for y, (a, left) in nodes.items():
            for z, (b, right) in self._errors[v].items():
                if y < n and z < n:
                    number, monomial = a * b * self._sigma[y][z], left + right
                elif self._masks[y] & self._masks[z]:
                    number, monomial = a * b, (*left, *right, first + max(y, z) * total + min(y, z))
                else:
                    continue
                monomial = tuple(sorted(monomial))
                f[monomial] = f.get(monomial, 0) + number
        return f
