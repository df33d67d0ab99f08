import csv
from itertools import combinations, islice, permutations
from math import factorial
from random import Random

import networkx as nx
import pytest
from oracles import equivalent_orientations, pattern
from zoo import all_dags, chain, random_dag

from dagiso_cli import read_graph
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.members import members
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.graphs.separation import implied_independences
from dagiso_cli.graphs.v_structures import v_structure_counts, v_structures


def random_chordal(rng, n):
    """A DAG without v-structures: each node's parents are part of an earlier node's family."""
    parents = [()]
    for v in range(1, n):
        u = rng.randrange(v)
        parents.append((u, *(p for p in parents[u] if rng.random() < 0.8)))
    return Dag.from_arcs(n, [(u, v) for v in range(n) for u in parents[v]])


def complete(n):
    return Dag.from_arcs(n, combinations(range(n), 2))


def test_members_and_their_count_agree_with_brute_force():
    rng = Random(1)
    for dag in [*all_dags(4)[::5], *(random_dag(rng, 7, 9) for _ in range(15))]:
        expected = equivalent_orientations(dag)
        assert sorted(member.arcs for member in members(dag)) == sorted(expected)
        assert ModelClass(dag).equivalent_dags == len(expected)


def test_clique_picking_counts_what_is_listed_on_chordal_graphs():
    rng = Random(2)
    for _ in range(40):
        dag = random_chordal(rng, rng.randint(4, 11))
        listed = [member.arcs for member in members(dag)]
        assert {pattern(arcs) for arcs in listed} == {pattern(dag.arcs)}
        assert len(listed) == len(set(listed)) == ModelClass(dag).equivalent_dags


def test_huge_classes_are_counted_exactly():
    assert ModelClass(complete(200)).equivalent_dags == factorial(200)
    # He, Jia and Yu (2015): a complete graph on n nodes less one edge has 2(n - 1)! - (n - 2)! members.
    almost = Dag.from_arcs(60, complete(60).arcs[:-1])
    assert ModelClass(almost).equivalent_dags == 2 * factorial(59) - factorial(58)
    assert ModelClass(chain(5000)).equivalent_dags == 5000


def test_long_and_wide_chordal_graphs_are_counted():
    def band(n):
        return Dag.from_arcs(n, [(v - lag, v) for lag in (1, 2) for v in range(lag, n)])

    def book(n):
        return Dag.from_arcs(n, [(0, 1), *((hub, v) for hub in (0, 1) for v in range(2, n))])

    for shape in band, book:
        assert [len(equivalent_orientations(shape(n))) for n in (4, 5, 6, 7)] == [10, 14, 18, 22]
    assert ModelClass(book(20_000)).equivalent_dags == 4 * 20_000 - 6
    assert ModelClass(band(100_000)).equivalent_dags == 4 * 100_000 - 6


@pytest.mark.parametrize(
    "dag", [complete(60), chain(3000), Dag.from_arcs(6000, [(v, v + 3000) for v in range(3000)])]
)
def test_members_of_huge_classes_stream(dag):
    first = list(islice(members(dag), 5))
    assert len(set(first)) == 5 and {pattern(member.arcs) for member in first} == {pattern(dag.arcs)}


def test_implied_independences_are_the_d_separations_of_networkx():
    rng = Random(3)
    for _ in range(25):
        dag = random_dag(rng, 6, rng.randint(0, 12))
        graph = nx.relabel_nodes(dag.to_networkx(), lambda name: int(name) - 1)
        expected = [
            ((a,), (b,), given)
            for a, b in combinations(range(6), 2)
            for size in range(5)
            for given in combinations(sorted(set(range(6)) - {a, b}), size)
            if nx.is_d_separator(graph, a, b, set(given))
        ]
        assert sorted(implied_independences(dag)) == sorted(expected)


def test_implied_independences_never_walk_through_all_subsets():
    assert list(implied_independences(complete(60))) == []
    almost = Dag.from_arcs(60, complete(60).arcs[:-1])
    assert list(implied_independences(almost)) == [((58,), (59,), tuple(range(58)))]
    assert next(implied_independences(chain(20_000))) == ((0,), (2,), (1,))


def test_v_structures_agree_with_their_definition():
    rng = Random(4)
    for _ in range(200):
        dag = random_dag(rng, 7, rng.randint(0, 21))
        expected = pattern(dag.arcs)[1]
        assert {(frozenset((a, b)), c) for a, c, b in v_structures(dag)} == expected
        assert v_structure_counts(dag) == [sum(c == v for _, c in expected) for v in range(7)]


def test_the_cpdag_does_not_depend_on_the_order_of_names():
    for x, y, z, w in permutations("abcd"):
        model = ModelClass(Dag([(x, y), (x, z), (y, z), (z, w)], "abcd"))
        assert (len(model.cpdag.undirected), model.equivalent_dags) == (4, 8)


def test_the_corpus_table_is_reproduced(shared):
    with open(shared / "corpus/MODELS.tsv") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    assert len(rows) >= 22
    for name, *expected in rows:
        model = ModelClass(read_graph(str(shared / f"corpus/networks/{name}.json")))
        dag, graph = model.dag, model.cpdag
        lists = dag.nodes, dag.arcs, list(v_structures(dag)), graph.arcs, graph.undirected_arcs
        assert [*map(len, lists), model.equivalent_dags] == list(map(int, expected)), name
