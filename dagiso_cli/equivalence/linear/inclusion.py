"""Whether one variety equals or lies in another, with the observed nodes matched in a given way.

Both are irreducible, so G lies in H if a generic point of G has parameters in H. In each function,
`image` gives the position in H of each observed node of G. By default they are matched in order.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations
from math import inf
from random import Random

from dagiso_cli import equivalence, exact, identifiability
from dagiso_cli.budget import Budget
from dagiso_cli.equivalence.general.inclusion import FIRST_BITS, at_safe_prime
from dagiso_cli.equivalence.general.variety import Finding
from dagiso_cli.equivalence.linear.patterns import counterparts, same_pattern, skeleton, union
from dagiso_cli.equivalence.linear.variety import LinearVariety, moved, permuted
from dagiso_cli.equivalence.relabelling import inverse
from dagiso_cli.exact.terms import Pair, value
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.treks import trek_separation
from dagiso_cli.identifiability.fibre import Fibre, fibre
from dagiso_cli.models.linear.model import LinearModel
from dagiso_cli.models.linear.tangents import nonzero_covariances

_MAX_CERTIFIED = 64  # Nodes. Past them, a proof by dimensions would take longer than the test did.
_MAX_PROFILED = 32  # Nodes.
_MAX_DENSE, _MAX_FOR_ALL_MINORS = 16, 8  # Nodes.
_QUICK_EFFORT = 100_000  # A Gröbner basis that takes no longer than two profiles would.
_MAX_EFFORT = 10_000_000  # A strict inclusion may be left undecided, so it is not worth a long wait.
_MAX_IDEAL = 5  # Nodes. Only the ideal shows what lies in the closure of a model and not in the model.

Image = Sequence[int] | None


def equivalent(
    g: LinearVariety, h: LinearVariety, budget: Budget | None = None, image: Image = None
) -> Finding:
    """Whether the varieties are equal. It is decided, or the budget raises its error."""
    budget = budget or Budget()
    found = without_basis(g, h, budget, image)
    if isinstance(found, Finding):
        return found
    finding = _refuted(g, h, image, budget) or _with_hidden_shown(g, h, image, budget)
    if finding:
        return finding
    with suppress(exact.effort.Exhausted):
        return Finding(_solvable(*found, budget, _QUICK_EFFORT), False)
    return Finding(not _profiles_differ(g, h, image) and _solvable(*found, budget), False)


def _profiles_differ(g: LinearVariety, h: LinearVariety, image: Image) -> bool:
    """Whether the invariants that guide a search tell the two apart. In dense loops they mostly do."""
    if len(g.nodes) > _MAX_PROFILED:
        return False
    draws = range(max(g.profile().draws, h.profile().draws))
    return all(permuted(g.profile(k).fine_colours, image) != h.profile(k).fine_colours for k in draws)


def without_basis(
    g: LinearVariety, h: LinearVariety, budget: Budget, image: Image
) -> Finding | tuple[LinearVariety, LinearVariety, Image]:
    """Whether the varieties are equal, if linear algebra shows it. Else the easier inclusion to test."""
    graph = moved(g.graph, image)
    if g.model.is_bow_free and h.model.is_bow_free and skeleton(graph) != skeleton(h.graph):
        return Finding(False, True)
    if (g.model.is_bow_free or graph.hidden) and same_pattern(graph, h.graph):
        return Finding(True, True)
    if g.dimension != h.dimension:
        return Finding(False, (g if g.dimension < h.dimension else h).model.dimension_proved)

    # With equal dimensions either inclusion will do, so take the one with the easier equations.
    sides = [(g, h, image), (h, g, None if image is None else inverse(image))]
    sides.sort(key=lambda side: (len(side[1].graph.hidden), not side[1].model.is_bow_free))
    fibres = []
    for side in sides:
        found = point_fibre(*side, budget)
        if found.is_settled:
            conflict = found.conflict and (side[1], found.conflict)
            return Finding(not found.empty, conflict is not None, None, conflict)
        fibres.append(found.unknowns)
    return _by_union(g, h, image) or _by_minors(g, h, image) or sides[fibres.index(min(fibres))]


def included(
    g: LinearVariety, h: LinearVariety, budget: Budget | None = None, image: Image = None
) -> Finding:
    """Whether G lies in H. A smaller G may lie in the closure alone, and then this may be undecided."""
    budget = budget or Budget()
    if g.dimension > h.dimension:
        return Finding(False, h.model.dimension_proved)
    if g.dimension == h.dimension:
        holds, proved, *_ = equivalent(g, h, budget, image)
        return Finding(holds, proved and (holds or h.model.dimension_proved))
    if any(_edge_count(both) == _edge_count(outer.graph) for both, outer in _unions(g, h, image)):
        return Finding(True, True)
    found = point_fibre(g, h, image, budget)
    if found.conflict:
        return Finding(False, True)
    if found.is_settled and not found.empty:
        return Finding(True, _is_certainly_inside(g, h, image))
    if finding := _by_union(g, h, image) or _refuted(g, h, image, budget):
        return finding
    if len(h.graph.nodes) <= _MAX_IDEAL and h.graph.is_acyclic:
        return _by_ideal(g, h, image, budget)
    with suppress(exact.effort.Exhausted):
        if not found.empty and _solvable(g, h, image, budget, _MAX_EFFORT):
            return Finding(True, False)
    return Finding(None, False)


def is_certified(g: LinearVariety, h: LinearVariety, image: Image = None) -> bool:
    """Whether a proof is at hand for varieties that were found to be equal."""
    pairs = dict.fromkeys([(g.written, h.written), (g.model, h.model)])
    if any(same_pattern(moved(first.graph, image), second.graph) for first, second in pairs):
        return True
    return _is_certainly_inside(g, h, image)


def _is_certainly_inside(g: LinearVariety, h: LinearVariety, image: Image) -> bool:
    if len(g.nodes) > _MAX_CERTIFIED:
        return False
    # H may fill the space in which only some covariances vanish.
    if h.dimension == nonzero_covariances(union(moved(g.graph, image), h.graph)):
        return True
    finding = _by_union(g, h, image)
    return finding is not None and finding.proved


def point_fibre(
    g: LinearVariety, h: LinearVariety, image: Image, budget: Budget, whole: bool = False
) -> Fibre:
    """The fibre of H over a random point of G.

    Its prime is large enough to bound the chance of error in the linear steps, or with `whole` also in a
    Gröbner basis of what is left.
    """

    def at(bits: int) -> Fibre:
        sigma, prime = g.sigma(bits, image)
        rng = Random(prime)
        # Only a variety that equals G has its tangents, which are costly and so wait for the `whole`.
        normals = partial(g.normals, bits, image) if whole and g.dimension == h.dimension else list
        return fibre(
            h.model, sigma, prime, {k: rng.randrange(prime) for k in h.free_parameters}, budget, (), normals
        )

    return at_safe_prime(at, g.model.size, whole)


def _solvable(g: LinearVariety, h: LinearVariety, image: Image, budget: Budget, effort: float = inf) -> bool:
    found = point_fibre(g, h, image, budget, whole=True)
    return not found.empty and identifiability.solutions.is_solvable(found, budget, effort)


def _by_ideal(g: LinearVariety, h: LinearVariety, image: Image, budget: Budget) -> Finding:
    generators = [f.terms for f in h.ideal(budget).polynomials]
    sigma, prime = g.sigma(FIRST_BITS, image)
    entries: dict[Pair, int] = {(u, v): x for u, row in enumerate(sigma) for v, x in enumerate(row)}
    if any(value(f, entries, prime) for f in generators):
        return Finding(False, True)
    if not g.graph.is_acyclic:  # The proof would multiply out the inverse of each loop.
        return Finding(True, False)
    return Finding(all(map(LinearModel(moved(g.graph, image)).vanishes, generators)), True)


def _unions(g: LinearVariety, h: LinearVariety, image: Image) -> list[tuple[Graph, LinearModel]]:
    pairs = dict.fromkeys([(g.model, h.model), (g.written, h.written)])
    return [(union(moved(inner.graph, image), outer.graph), outer) for inner, outer in pairs]


def _by_union(g: LinearVariety, h: LinearVariety, image: Image) -> Finding | None:
    for graph, _ in _unions(g, h, image):
        both = LinearModel(graph, cyclic=True)
        if both.dimension == h.dimension:
            return Finding(True, both.dimension_proved)
    return None


def _by_minors(g: LinearVariety, h: LinearVariety, image: Image) -> Finding | None:
    """Two varieties of one dimension are equal if both lie in an irreducible variety of that dimension.

    The matrices whose inverse has k given zeros are one of codimension k, and the zeros of any minor are one
    of codimension 1. Dense loops often have such a model, and a Gröbner basis would take minutes to show it.
    """
    n, graphs = len(h.nodes), (moved(g.graph, image), h.graph)
    codimension, nodes = n * (n + 1) // 2 - h.dimension, set(range(n))
    if n > _MAX_DENSE:
        return None

    def vanishes(graph: Graph, rows: Collection[int], columns: Collection[int]) -> bool:
        return trek_separation(graph, rows, columns).rank < len(rows)

    pairs = combinations(nodes, 2)
    if codimension == sum(all(vanishes(x, nodes - {a}, nodes - {b}) for x in graphs) for a, b in pairs):
        return Finding(True, True)
    for block in h.vanishing_minors() if codimension == 1 and n <= _MAX_FOR_ALL_MINORS else ():
        if vanishes(h.graph, *block):
            return Finding(vanishes(graphs[0], *block), True)
    return None


def _with_hidden_shown(g: LinearVariety, h: LinearVariety, image: Image, budget: Budget) -> Finding | None:
    """Models that are equal on all their nodes are so on the observed ones, however hard the loadings are."""
    first, second = moved(g.graph, image), h.graph
    if not first.hidden or len(first.nodes) != len(second.nodes):
        return None
    ours, theirs = (
        LinearVariety(
            LinearModel(Graph.from_arcs(len(some.nodes), some.arcs, some.bidirected_arcs), cyclic=True),
            g.seed,
        )
        for some in (first, second)
    )
    finding = equivalent(ours, theirs, budget, counterparts(first, second))
    return finding if finding.holds else None


def _refuted(g: LinearVariety, h: LinearVariety, image: Image, budget: Budget) -> Finding | None:
    inner = g if image is None else LinearVariety(LinearModel(moved(g.graph, image), cyclic=True), g.seed)
    found = equivalence.linear.evidence.broken_equation(inner, h, budget)
    return found and Finding(False, found.proved)


def _edge_count(graph: Graph) -> tuple[int, int]:
    return len(graph.arcs), len(graph.bidirected_arcs)
