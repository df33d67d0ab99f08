"""The classes of acyclic mixed graphs of one dimension, and which of them a given model is in."""

from dataclasses import replace
from functools import cache, lru_cache
from itertools import permutations, product
from math import prod

from dagiso_cli.budget import Budget
from dagiso_cli.census.batch import MixedBatch
from dagiso_cli.census.family import Family
from dagiso_cli.census.mixed_class import SAFETY, MixedClass, class_id, decoded
from dagiso_cli.census.mixed_graphs import candidates
from dagiso_cli.equivalence.linear.inclusion import equivalent
from dagiso_cli.equivalence.linear.matching import relabelling
from dagiso_cli.equivalence.linear.variety import LinearVariety
from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.separation import d_connected
from dagiso_cli.models.linear.model import LinearModel


def mixed_batch(family: Family, edges: int) -> MixedBatch:
    """The classes whose sparsest graphs have so many edges, in the order of their least graphs."""
    n, classes = family.n, []
    for code, variety in _varieties(n, edges).items():
        graph = variety.graph
        if family.kind == "bow-free" and not variety.model.is_bow_free:
            continue
        if family.connected and len(components(range(n), graph.arcs + graph.bidirected_arcs)) > 1:
            continue
        if least_code(variety) == code:
            classes.append(MixedClass(graph, class_id(n, code), n + edges, _symmetries(variety)))
    with_dags = MixedBatch([found for found in classes if isinstance(found.graph, Dag)])
    replace(family, edges=range(edges, edges + 1)).verify(*with_dags.totals())
    return MixedBatch(classes)


def least_code(variety: LinearVariety, timeout: float | None = None) -> int | None:
    """The code of the least mixed graph that has this variety after some relabelling, if any has."""
    n, rough = len(variety.nodes), _separated(variety.graph)
    for code, other in _varieties(n, variety.dimension - n).items():
        if other is variety or (
            _separated(other.graph) == rough
            and other.invariant == variety.invariant
            and relabelling(variety, other, Budget(timeout)).holds
        ):
            return code
    return None


@lru_cache(maxsize=1 << 12)
def _separated(graph: Graph) -> list[tuple[int, ...]]:
    """An invariant that costs little: how many nodes each is independent of, given none or one other."""
    nodes = set(range(len(graph.observed)))

    def counts(v: int) -> tuple[int, ...]:
        given_one = sorted(len(nodes - {u} - d_connected(graph, [v], [u])) for u in nodes - {v})
        return len(nodes - d_connected(graph, [v], ())), *given_one

    return sorted(map(counts, nodes))


@cache
def _varieties(n: int, edges: int) -> dict[int, LinearVariety]:
    return {
        code: LinearVariety(LinearModel(decoded(n, code)), safety=SAFETY) for code in candidates(n, edges)
    }


def _symmetries(variety: LinearVariety) -> int:
    """The product, over the nodes, of the places that each can go to while the earlier ones stay."""
    nodes = range(len(variety.nodes))
    # A false zero in one profile could hide a symmetry, but not in all of them.
    colourings = [variety.profile(draw).colours for draw in range(variety.profile().draws)]
    places = [{v} for v in nodes]
    for image in permutations(nodes):
        first = next((v for v in nodes if image[v] != v), 0)
        if (
            image[first] not in places[first]
            and any(
                all(c[image[u]][image[v]] == c[u][v] for u, v in product(nodes, nodes)) for c in colourings
            )
            and equivalent(variety, variety, image=image).holds
        ):
            places[first].add(image[first])
    return prod(map(len, places))
