"""The order of inclusion, against independences from networkx and against vanishing ideals."""

import random
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import pytest
from zoo import chain, disguised, random_dag

from dagiso_cli import dag_classes
from dagiso_cli.census import deletions, inclusion
from dagiso_cli.census.inclusion import inclusion_order
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.model_class import ModelClass


@cache
def statements(dag):
    graph = nx.DiGraph(dag.arcs)
    graph.add_nodes_from(nodes := range(len(dag.nodes)))
    return [
        (a, b, given)
        for a, b in combinations(nodes, 2)
        for size in nodes
        for given in combinations(set(nodes) - {a, b}, size)
        if nx.is_d_separator(graph, a, b, set(given))
    ]


@cache
def relabelled(dag):
    """The independences as a bit set, under each relabelling. The identity is first."""
    n = len(dag.nodes)
    return list(
        dict.fromkeys(
            sum(
                1 << (min(p[a], p[b]) * n + max(p[a], p[b]) << n | sum(1 << p[c] for c in given))
                for a, b, given in statements(dag)
            )
            for p in permutations(range(n))
        )
    )


def dag_is_inside(inner, outer):
    needed = relabelled(outer.graph)[0]
    return len(inner.graph.nodes) == len(outer.graph.nodes) and any(
        needed & found == needed != found for found in relabelled(inner.graph)
    )


def covers(classes, is_inside):
    order = nx.DiGraph()
    order.add_nodes_from(range(len(classes)))
    order.add_edges_from((j, i) for i, j in permutations(order, 2) if is_inside(classes[i], classes[j]))
    reduced = nx.transitive_reduction(order)
    return [sorted(reduced[j]) for j in order]


@pytest.fixture(params=["deletions", "pairs"])
def method(request, monkeypatch):
    monkeypatch.setattr(inclusion, "_FEW", 0 if request.param == "deletions" else 10**6)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_all_classes_of_dags(n, method):
    classes = list(dag_classes(n))
    assert inclusion_order(classes) == (covers(classes, dag_is_inside), [0] * len(classes))


@pytest.mark.parametrize("seed", range(4))
def test_some_classes_of_several_sizes_under_any_names(seed, method):
    rng = random.Random(seed)
    some = rng.sample([*dag_classes(4), *dag_classes(5)], 25)
    some += [ModelClass(random_dag(rng, 6, rng.randrange(4, 11))) for _ in range(10)]
    some += rng.sample(some, 2)
    classes = [ModelClass(disguised(rng, found.dag)) for found in some]
    assert inclusion_order(classes) == (covers(some, dag_is_inside), [0] * len(some))


@pytest.mark.sweep
def test_all_classes_on_six_nodes():
    classes = list(dag_classes(6))
    for outer, below in zip(classes, inclusion_order(classes).below):
        nearest = (k for k, inner in enumerate(classes) if inner.dimension + 1 == outer.dimension)
        assert below == [k for k in nearest if dag_is_inside(classes[k], outer)]


def test_the_two_methods_agree_on_seven_and_eight_nodes():
    rng = random.Random(0)
    for n in 7, 8:
        classes = [ModelClass(random_dag(rng, n, rng.randrange(4, 9))) for _ in range(20)]
        assert inclusion_order(classes).below == deletions.by_deletion([found.cpdag for found in classes])


def test_a_submodel_need_not_be_a_subgraph():
    collider, triangle = Dag([(1, 2), (3, 2)]), Dag([(2, 1), (2, 3), (1, 3)])
    order = inclusion_order(list(map(ModelClass, (triangle, chain(3), collider))))
    assert (order.below, order.above) == ([[1, 2], [], []], [[], [0], [0]])


@pytest.mark.parametrize("n", [12, 40, 150])
def test_nested_networks_are_found_under_other_names(n):
    rng = random.Random(n)
    large = random_dag(rng, n, 2 * n)
    dags = [Dag.from_arcs(n, large.arcs[:edges]) for edges in (2 * n - 4, 2 * n, 2 * n - 1)]
    assert inclusion_order([ModelClass(disguised(rng, dag)) for dag in dags]) == ([[], [2], [0]], [0, 0, 0])


def test_a_search_that_is_cut_short_is_no_no(monkeypatch):
    monkeypatch.setattr(inclusion, "_PAIR_EFFORT", 10)
    rng = random.Random(0)
    large = random_dag(rng, 12, 24)
    classes = [ModelClass(large), ModelClass(disguised(rng, Dag.from_arcs(12, large.arcs[1:])))]
    assert inclusion_order(classes) == ([[], []], [1, 1])
