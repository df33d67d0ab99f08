"""From any graph to its core: an acyclic graph without bows, whose rivals give those of the graph."""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations
from random import Random
from typing import NamedTuple

from dagiso_cli import models
from dagiso_cli.budget import Budget, keep_time
from dagiso_cli.equivalence.rivals.choices import Skeleton
from dagiso_cli.equivalence.rivals.masks import closure, mask, members, strong_components, union
from dagiso_cli.equivalence.rivals.target import PRIME, fits
from dagiso_cli.graphs.graph import Arc, Graph
from dagiso_cli.graphs.parameters import ParameterTable
from dagiso_cli.models.linear.simplification import simplified


class Core(NamedTuple):
    graph: Graph
    """It has the same nodes, and no marks."""
    held: int = 0
    """The nodes whose equations every rival keeps. The core lacks the edges that point at them."""
    stands_in: bool = False
    """Whether the core is itself another graph with the same equations."""
    obstacle: str | None = None
    """The bow, loop or constraint because of which some equivalent graphs may be missed."""


def without_needless_nodes(graph: Graph, kept: Collection[str]) -> Graph:
    """With edges in place of the hidden nodes that edges can stand for, except those `kept`."""
    if graph.is_constrained or not graph.hidden:
        return graph
    plain = simplified(graph.replace(hidden=[name for name in graph.hidden if name not in kept]))
    if len(plain.nodes) == len(graph.nodes):
        return graph
    units = [form for form in graph.table.equations if plain.has(form.terms[0][0])]
    hidden = [name for name in graph.hidden if name in plain.position]
    return plain.replace(hidden=hidden, table=ParameterTable(units))


def core_of(graph: Graph, seed: int, budget: Budget) -> Core:
    """The graph itself if possible; else another with its equations; else its part that has no obstacle."""
    children, parents, siblings = ([*map(mask, a)] for a in (graph.children, graph.parents, graph.siblings))
    nodes = (1 << len(graph.nodes)) - 1
    loops = [] if graph.is_acyclic else strong_components(children, parents, nodes)
    loops = [loop for loop in loops if loop.bit_count() > 1]
    bows = [(u, v) for u, v in graph.arcs if siblings[v] >> u & 1]
    trouble, plain = sum(loops) | mask({v for _, v in bows}), _with_edges(graph, parents, siblings)
    if graph.is_constrained:
        obstacle = f"the constraint {graph.table.describe(graph.table.constraints(set(graph.hidden))[0])}"
        trouble |= mask({graph.position[entry.b] for entry in graph.table.entries})
    elif not trouble:
        return Core(plain)
    else:
        obstacle = f"the loop {graph.describe_cycle()}" if loops else "the bow {0} -> {1}, {0} <-> {1}"
        obstacle = obstacle if loops else obstacle.format(*(graph.nodes[v] for v in bows[0]))
        budget.reach("looking for an equivalent graph without bows or loops")
        other = _with_edges(graph, *_without_bows(*_without_loops(parents, siblings, loops)))
        if _has_same_equations(plain, other, seed):
            return Core(other, 0, True, obstacle)
    held = closure(siblings, trouble, nodes)
    for v in members(held):
        parents[v] = siblings[v] = 0
    return Core(_with_edges(graph, parents, siblings), held, False, obstacle)


def held_edges(graph: Graph, held: int) -> tuple[list[Arc], list[Arc]]:
    """The arrows and the bidirected edges that point at the held nodes."""
    arrows, bidirected = (
        [arc for arc in arcs if held >> arc[1] & 1] for arcs in (graph.arcs, graph.bidirected_arcs)
    )
    return arrows, bidirected


def _with_edges(graph: Graph, parents: list[int], siblings: list[int]) -> Graph:
    arrows, bidirected = (
        [(u, v) for v, some in enumerate(a) for u in members(some)] for a in (parents, siblings)
    )
    return Graph.from_arcs(graph.nodes, arrows, bidirected)


def _without_loops(parents: list[int], siblings: list[int], loops: list[int]) -> tuple[list[int], list[int]]:
    """A larger model: the nodes of each loop share their parents and siblings, and are siblings."""
    parents, siblings = parents.copy(), siblings.copy()
    for loop in loops:
        above, beside = union(parents, loop) & ~loop, union(siblings, loop) | loop
        for v in members(loop):
            parents[v], siblings[v] = above, beside ^ 1 << v
        for u in members(beside & ~loop):
            siblings[u] |= loop
    return parents, siblings


def _without_bows(parents: list[int], siblings: list[int]) -> tuple[list[int], list[int]]:
    """A larger model: the maximal arid projection of Shpitser, Evans and Richardson (2018)."""

    def knot(some: int, found: int) -> int:
        """The largest set whose nodes all lead to `some` within it, by arrows and by bidirected edges.

        It is known to lie in `found`.
        """
        keep_time()
        before = 0
        while found != before:
            before, found = found, closure(parents, some, closure(siblings, some, found))
        return found

    nodes = range(len(parents))
    lineage = [closure(parents, 1 << v, -1) for v in nodes]
    above, beside = [union(parents, knot(1 << v, lineage[v])) for v in nodes], [0] * len(nodes)
    for district in {closure(siblings, 1 << v, -1) for v in nodes}:
        for u, v in combinations(members(district), 2):
            both = lineage[u] | lineage[v]
            if (
                siblings[v] & both
                and not (above[u] >> v | above[v] >> u) & 1
                and closure(siblings, 1 << u, both) >> v & 1
                and closure(siblings, 1 << u, knot(1 << u | 1 << v, both)) >> v & 1
            ):
                beside[u] |= 1 << v
                beside[v] |= 1 << u
    return above, beside


def _has_same_equations(graph: Graph, other: Graph, seed: int) -> bool:
    """Whether the acyclic graph `other`, which has no bow, has the dimension of a graph and a point of it."""
    edges = len(other.arcs) + len(other.bidirected_arcs)
    if edges > len(graph.arcs) + len(graph.bidirected_arcs):
        return False
    model = models.linear.model.LinearModel(graph, cyclic=True)
    if model.dimension != len(graph.nodes) + edges:
        return False
    skeleton, rng = Skeleton(other), Random(f"core {seed}")
    point = model.at(PRIME, [rng.randrange(PRIME) for _ in model.parameters])
    return point is not None and fits(
        skeleton.part(skeleton.code(other.arcs, other.bidirected_arcs)), point.sigma
    )
