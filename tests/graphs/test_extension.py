"""Partly directed graphs, against a search through every orientation."""

import random
from itertools import combinations, product

import pytest
from zoo import random_dag

from dagiso_cli import members
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.extension import consistent_extension
from dagiso_cli.graphs.graph import Dag, Graph


def v_structures(arcs, undirected=()):
    adjacent = {frozenset(edge) for edge in (*arcs, *undirected)}
    return {
        (a, v, b) for (a, v), (b, w) in product(arcs, arcs) if v == w and a < b and {a, b} not in adjacent
    }


def extensions(n, arcs, undirected):
    for choice in product(*[(edge, edge[::-1]) for edge in undirected]):
        try:
            dag = Dag.from_arcs(n, [*arcs, *choice])
        except InputError:
            continue
        if v_structures(dag.arcs) == v_structures(arcs, undirected):
            yield dag


def check(n, arcs, undirected):
    graph = Graph.from_arcs(n, arcs, undirected=undirected)
    if expected := list(extensions(n, arcs, undirected)):
        assert consistent_extension(graph) in expected
        if undirected:
            assert sorted(dag.arcs for dag in members(graph)) == sorted(dag.arcs for dag in expected)
    else:
        with pytest.raises(InputError, match="no DAG fits"):
            consistent_extension(graph)


def test_every_partly_directed_graph_on_four_nodes():
    pairs = list(combinations(range(4), 2))
    for kinds in product(range(3), repeat=6):
        check(4, *([pair for pair, k in zip(pairs, kinds) if k == kind] for kind in (1, 2)))


def test_random_partly_directed_graphs():
    rng = random.Random(1)
    for _ in range(300):
        arcs = list(random_dag(rng, 7, rng.randint(5, 12)).arcs)
        rng.shuffle(arcs)
        cut = rng.randint(1, 5)
        check(7, arcs[cut:], arcs[:cut])


def test_a_cpdag_extends_to_a_member_of_its_class():
    rng = random.Random(2)
    for n in range(2, 60):
        pattern = cpdag(random_dag(rng, n, rng.randint(1, 2 * n)))
        assert cpdag(consistent_extension(pattern)) == pattern


def test_the_reason_leaves_out_what_is_not_to_blame():
    # Ancestors of the square are stuck behind it, but have no part in the fault.
    arcs = [(v, v + 1) for v in range(4, 200)] + [(200, v) for v in range(4)]
    with pytest.raises(InputError, match="without a chord in 1 -- 2, 1 -- 4, 2 -- 3, 3 -- 4, so"):
        consistent_extension(Graph.from_arcs(201, arcs, undirected=[(0, 1), (1, 2), (2, 3), (0, 3)]))
