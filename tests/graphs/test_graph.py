import pickle
from dataclasses import FrozenInstanceError
from itertools import pairwise
from random import Random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from zoo import EXAMPLE_2, chain, random_graph

from dagiso_cli import read_graph
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag, Graph, reachable
from dagiso_cli.graphs.literal import arrow_literal

NAMES = "fbdaec"


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES)), max_size=7))
def test_any_edges_give_what_networkx_has_or_a_real_cycle(edges):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(NAMES)
    if not nx.is_directed_acyclic_graph(graph):
        with pytest.raises(InputError, match=r"^(not acyclic|self-loop): ") as error:
            Dag(edges, NAMES)
        cycle = str(error.value).partition(": ")[2].split(" -> ")
        assert cycle[0] == cycle[-1] and set(pairwise(cycle)) <= set(edges)
        return
    dag = Dag(edges, NAMES)
    assert set(dag.edges) == set(edges) and dag.dimension == 6 + len(set(edges))
    assert [NAMES[v] for v in dag.order] == list(nx.lexicographical_topological_sort(graph))
    for v, name in enumerate(NAMES):
        assert {NAMES[u] for u in reachable(dag.parents, [v])} == nx.ancestors(graph, name) | {name}
        assert {NAMES[u] for u in dag.children[v]} == set(graph[name])
    assert Dag.from_networkx(dag.to_networkx()) == dag == eval(repr(dag))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[], []], "no nodes"),
        ([[("a", "b")], ["a"]], "node b is in an edge but not among the nodes"),
        ([[], ["a", "b", "b"]], "node b is declared twice"),
        ([[("a", "")]], "non-empty string"),
        ([[(1.5, 2)]], "or an integer, not 1.5"),
        (["a->b"], "read_graph reads a literal"),
    ],
)
def test_malformed_graphs(arguments, message):
    with pytest.raises(InputError, match=message):
        Dag(*arguments)


@pytest.mark.parametrize("graph", [nx.path_graph(2), 3, nx.DiGraph([(1, "1")])])
def test_what_is_no_dag_is_refused(graph):
    with pytest.raises(InputError):
        Dag.from_networkx(graph)


def test_a_long_cycle_is_abridged():
    with pytest.raises(InputError, match=r"1 -> 2 .* \(9976 more\) .* 10000 -> 1$"):
        Dag.from_arcs(10_000, [*chain(10_000).arcs, (9_999, 0)])


def test_it_is_a_frozen_value():
    copy = pickle.loads(pickle.dumps(EXAMPLE_2))
    assert {copy, Dag(reversed(EXAMPLE_2.edges), "1234")} == {EXAMPLE_2} and copy.order == EXAMPLE_2.order
    with pytest.raises(FrozenInstanceError):
        copy.nodes = ()


def test_graphs_compare_by_their_nodes_and_edges():
    verma = Graph([(1, 2), (2, 3), (3, 4), (1, 3)], bidirected=[(2, 4)])
    assert {verma, read_graph("4<->2, 3<-1, 4<-3<-2<-1"), verma.in_order("4231"), eval(repr(verma))} == {
        verma
    }
    others = [
        verma.replace(bidirected=()),
        verma.replace(bidirected=(), undirected=[(2, 4)]),
        verma.replace(hidden=[1]),
        verma.replace(selected=[1]),
        verma.replace(nodes="12345"),
        verma.replace(edges=[(2, 1), (2, 3), (3, 4), (1, 3)]),
    ]
    assert len({verma, *others}) == 7
    assert all(Graph.from_networkx(graph.to_networkx()) == graph for graph in [verma, *others])


def test_numbered_names_go_in_numerical_order_unless_one_is_declared():
    assert Dag([(1, 3), (10, 3), (2, 3)]).nodes == ("1", "2", "3", "10")
    assert Dag([("x3", "y"), ("h", "x1")]).nodes == ("x1", "y", "h", "x3")
    assert Dag([(1, 3), (2, 3)], [3, 1, 2]).nodes == ("3", "1", "2")


def test_a_literal_reads_back_as_its_graph():
    rng = Random(0)
    for k in range(200):
        n = rng.randint(1, 6)
        graph = random_graph(
            rng, n, rng.randint(0, 6), rng.randrange(n), rng.randrange(n) * (k % 2), k % 3 == 0
        )
        assert read_graph(arrow_literal(graph), cyclic=True) == graph
