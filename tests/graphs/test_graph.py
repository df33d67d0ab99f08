import pickle
from dataclasses import FrozenInstanceError
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from zoo import EXAMPLE_2, chain

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag, reachable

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
