"""The enumerations and the formulas, against each other and against independent oracles."""

import subprocess
from collections import Counter
from hashlib import sha256
from itertools import combinations, permutations
from math import comb, factorial

import networkx as nx
import pytest
from zoo import all_dags

from dagiso_cli.api.classes import count_dag_classes, count_tree_classes, dag_classes, tree_classes
from dagiso_cli.census.family import Family
from dagiso_cli.census.run import Census
from dagiso_cli.census.skeletons import all_skeletons, canonical
from dagiso_cli.census.trees import tree_batch
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.canonical import model_id
from dagiso_cli.graphs.digraph6 import encode, encode_matrices
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.model_class import ModelClass

# By brute force over nauty's generators.
TREES = [1, 1, 2, 5, 14, 42, 142, 495, 1840, 7049, 27881]
DAGS = [1, 2, 5, 20, 142, 2201, 76907]
A007984 = [1, 2, 11, 185, 8782, 1067825, 312510571, 212133402500, 326266056291213]
A000088 = [1, 2, 4, 11, 34, 156, 1044]


def relabelled_models(dag):
    """The skeleton and v-structures under every relabelling: the class, by its definition."""
    colliders = [
        (a, b, v)
        for v, parents in enumerate(dag.parents)
        for a, b in combinations(parents, 2)
        if (a, b) not in dag.arcs and (b, a) not in dag.arcs
    ]
    return frozenset(
        (
            frozenset(frozenset((p[u], p[v])) for u, v in dag.arcs),
            frozenset((frozenset((p[a], p[b])), p[v]) for a, b, v in colliders),
        )
        for p in permutations(range(len(dag.nodes)))
    )


def nauty_ids(pipeline):
    ids = set()
    for line in subprocess.check_output(pipeline, shell=True, text=True).splitlines():
        n, _, *ends = map(int, line.split())
        ids.add(model_id(Dag.from_arcs(n, zip(ends[::2], ends[1::2]))))
    return ids


def totals(family):
    *_, last = [(0, 0), *((p.classes, p.labelled_models) for p in Census(family).run())]
    return last


def test_formulas_give_the_known_counts():
    assert [count_tree_classes(n) for n in range(1, 12)] == TREES
    assert [count_dag_classes(n) for n in range(1, 8)] == DAGS
    assert [Family("dags", n).labelled_models for n in range(1, 10)] == A007984


@pytest.mark.parametrize("n", range(1, 15))
def test_the_formula_for_dags_specializes_to_the_unrelated_one_for_trees(n):
    as_dags, trees = Family("dags", n, connected=True, edges=range(n - 1, n)), Family("trees", n)
    assert (as_dags.classes, as_dags.labelled_models) == (trees.classes, trees.labelled_models)


def test_counts_by_edges_add_up():
    assert sum(count_dag_classes(10, edges=m) for m in range(46)) == count_dag_classes(10)
    assert count_dag_classes(10, edges=range(3, 10**9)) == count_dag_classes(10) - 1 - 1 - 3
    assert count_dag_classes(4, edges=7) == 0 == len(list(dag_classes(4, edges=7)))


@pytest.mark.parametrize("n", range(1, 5))
def test_the_listing_is_the_classes_by_definition(n):
    expected = Counter(set(map(relabelled_models, all_dags(n))))
    assert Counter(relabelled_models(c.dag) for c in dag_classes(n)) == expected


@pytest.mark.parametrize("n", range(1, 8))
def test_skeletons_and_their_groups(n):
    skeletons = canonical(all_skeletons(n))
    assert len(skeletons.graphs) == A000088[n - 1]
    assert sum(factorial(n) // order for order in Counter(skeletons.owners).values()) == 2 ** comb(n, 2)


def test_six_nodes_give_distinct_classes_in_order_of_edges():
    classes = list(dag_classes(6))
    assert len({c.id for c in classes}) == len(classes) == 2201
    assert [c.dimension for c in classes] == sorted(c.dimension for c in classes)
    assert all(c.dag.order == tuple(range(6)) for c in classes)


@pytest.mark.parametrize("n", range(1, 10))
def test_trees_are_distinct_trees_with_the_right_symmetries(n):
    batch = tree_batch(n, 0, 10**9)
    classes = list(map(ModelClass, batch.dags()))
    assert len({c.id for c in classes}) == len(classes) == TREES[n - 1]
    assert [c.symmetries for c in classes] == batch.symmetries.tolist()
    assert all(nx.is_tree(c.dag.to_networkx()) and c.dag.order == tuple(range(n)) for c in classes)
    assert [c.dag for c in tree_classes(n)] == [c.dag for c in classes]
    assert encode_matrices(batch.adjacency).splitlines() == [encode(c.dag) for c in classes]


@pytest.mark.parametrize("start", [0, 5 * 10**9, 13288542469 - 300])
def test_the_largest_trees_at_any_rank(start):
    batch = tree_batch(20, start, start + 300)
    classes = list(map(ModelClass, batch.dags()))
    assert len({c.id for c in classes}) == 300
    assert [c.symmetries for c in classes] == batch.symmetries.tolist()


@pytest.mark.parametrize("connected", [False, True])
@pytest.mark.parametrize("edges", range(11))
def test_filters(connected, edges):
    expected = [
        c.dag
        for c in dag_classes(5)
        if len(c.dag.arcs) == edges and (not connected or nx.is_weakly_connected(c.dag.to_networkx()))
    ]
    assert [c.dag for c in dag_classes(5, connected, edges)] == expected
    assert count_dag_classes(5, connected, edges) == len(expected)


def test_seven_nodes():
    assert totals(Family("dags", 7)) == (76907, A007984[6])


def test_patterns_fit_in_a_word_on_the_densest_skeletons():
    family = Family("dags", 9, edges=range(31, 32))
    assert totals(family) == (family.classes, family.labelled_models)


def test_totals_that_the_formulas_deny_are_a_fault():
    with pytest.raises(AssertionError, match="deny"):
        Family("dags", 4).verify(20, 184)


@pytest.mark.parametrize("n", range(1, 8))
def test_the_papers_procedure_finds_the_same_trees(n):
    assert sorted(c.id for c in tree_classes(n, "random")) == sorted(c.id for c in tree_classes(n))


def test_the_papers_procedure_finds_the_same_dags():
    assert sorted(c.id for c in dag_classes(5, method="random")) == sorted(c.id for c in dag_classes(5))


@pytest.mark.parametrize(
    "request_",
    [
        lambda: tree_classes(21),
        lambda: tree_classes(9, "random"),
        lambda: tree_classes(3, "quick"),
        lambda: dag_classes(10),
        lambda: dag_classes(4, edges=-1),
        lambda: dag_classes(4, edges="3"),
        lambda: count_dag_classes(15),
        lambda: count_tree_classes(0),
        lambda: count_tree_classes(2.5),
    ],
)
def test_bad_requests_are_refused_at_the_call(request_):
    with pytest.raises(InputError):
        request_()


@pytest.mark.parametrize(
    ("arguments", "digest"),
    [
        (("--trees", 10), "8f9b381573bbe906"),
        (("--dags", 7), "587ed27ae868b394"),
    ],
)
@pytest.mark.parametrize("jobs", [1, 3])
def test_the_order_is_fixed(dagiso, arguments, digest, jobs):
    """Stored checkpoints rest on this order."""
    output = dagiso("classify", *arguments, "--format", "d6", "--jobs", jobs).stdout
    assert sha256(output.encode()).hexdigest()[:16] == digest


@pytest.mark.sweep
def test_eight_nodes():
    assert totals(Family("dags", 8)) == (5903878, A007984[7])


@pytest.mark.sweep
def test_trees_on_fourteen_nodes(dagiso):
    lines = dagiso("classify", "--trees", 14, "--format", "d6").stdout.splitlines()
    assert len(set(lines)) == len(lines) == 1947958


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("pipeline", "classes"),
    [
        ("nauty-geng -q 6 | nauty-directg -q -a -T", lambda: dag_classes(6)),
        ("nauty-gentreeg -q 10 | nauty-directg -q -o -T", lambda: tree_classes(10)),
    ],
)
def test_against_nauty(pipeline, classes):
    assert sorted(nauty_ids(pipeline)) == sorted(c.id for c in classes())


@pytest.mark.heavy
def test_the_formula_past_the_limit_of_enumeration():
    ids = nauty_ids("nauty-geng -q 12 0:8 | nauty-directg -q -a -T")
    assert len(ids) == count_dag_classes(12, edges=range(9))


@pytest.mark.heavy
@pytest.mark.parametrize("n", [1, 4, 62, 63, 100])
def test_nauty_reads_our_digraph6(n):
    dag = Dag.from_arcs(n, [(v, v // 2) for v in range(1, n)])
    shown = subprocess.check_output(["nauty-showg", "-eq"], input=encode(dag) + "\n", text=True)
    order, _, *ends = map(int, shown.split())
    assert Dag.from_arcs(order, zip(ends[::2], ends[1::2])) == dag


@pytest.mark.parametrize("whole", [lambda census: list(census.run()), Census.classes])
def test_a_census_that_loses_a_unit_is_noticed(monkeypatch, whole):
    monkeypatch.setattr(Census, "units", Census(Family("dags", 4)).units - 1)
    with pytest.raises(AssertionError, match="formulas deny"):
        whole(Census(Family("dags", 4)))
