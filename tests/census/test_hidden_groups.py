"""Sorting given graphs with hidden variables."""

import csv
import json
import random
from contextlib import nullcontext
from itertools import combinations, permutations

import networkx as nx
import pytest
from census.sieve import Sieve
from mixed_zoo import factor_model, random_mixed, renamed, retyped, under_other_names

from dagiso_cli.api.classes import classify, dag_classes, mixed_classes
from dagiso_cli.api.graphs import model_id, read_graph
from dagiso_cli.api.ideals import vanishing_ideal
from dagiso_cli.census.hidden import canonical_graph
from dagiso_cli.census.recognition import equivalent_dag
from dagiso_cli.commands.main import run
from dagiso_cli.equivalence.linear.variety import LinearVariety
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.models.linear.model import LinearModel

VERMA = "1->2->3->4, 1->3, 2<->4"
ONE_FACTOR = "dag { f [latent]; f -> {a b c d} }"


def test_graphs_on_four_nodes_go_to_their_classes_of_the_census():
    rng = random.Random(0)
    sifted = [rng.sample(graphs, min(len(graphs), 6)) for graphs, _, _ in Sieve(4, False).classes()]
    given = [(k, Graph.from_arcs(4, *graph)) for k, graphs in enumerate(sifted) for graph in graphs]
    groups = classify(under_other_names(rng, rng.choice([g, g.subdivision])) for _, g in given)
    assert [{given[k][0] for k in members} for members in groups.values()] == [{k} for k in range(34)]
    census = list(mixed_classes(4))
    assert classify(c.graph for c in census) == {c.id: [k] for k, c in enumerate(census)}
    assert set(groups) == {c.id for c in census}


def test_a_dag_is_found_exactly_when_one_has_the_same_ideal():
    rng = random.Random(1)
    dags = [(c.dag, vanishing_ideal(c.dag)) for c in dag_classes(4)]
    found = 0
    for _ in range(40):
        graph = random_mixed(rng, 4, rng.randrange(2, 6), rng.randrange(3), hidden=rng.randrange(2))
        model, ideal = LinearModel(graph), vanishing_ideal(graph)
        dag = equivalent_dag(model)
        if dag:
            found += 1
            assert vanishing_ideal(dag) == ideal
        else:
            names = [dict(zip("1234", image)) for image in permutations("1234")]
            rivals = (d for d, _ in dags if d.dimension == model.dimension)
            assert not any(vanishing_ideal(renamed(d, some)) == ideal for d in rivals for some in names)
    assert 10 < found < 40


@pytest.mark.parametrize(
    "literal",
    [
        VERMA,  # No independence, but an equation.
        ONE_FACTOR,
        "1->2<->3<-4",  # The v-structures clash.
        "1<->2<->3<->4<->1",
    ],
)
def test_models_of_no_dag(literal):
    assert equivalent_dag(LinearModel(read_graph(literal))) is None


@pytest.mark.parametrize("method", ["exact", "random"])
def test_hidden_variables_may_be_in_the_class_of_a_dag(method):
    three = "dag { f [latent]; f -> {a b c} }"
    graphs = ["x<->y<->z", "a->b->c", VERMA, "p->q<-r", three, "1->2, 1->3, 2->3", "a->b->c, b<->c"]
    groups = classify(graphs, method)
    assert list(groups.values()) == [[0, 3], [1], [2], [4, 5, 6]]
    assert [*groups][:2] == [model_id("p->q<-r"), model_id("a->b->c")]


def test_a_large_graph_is_in_the_class_of_a_dag():
    chain = [(f"x{k}", f"x{k + 1}") for k in range(30)]
    plain, confounded = Graph(chain), Graph(chain[1:], bidirected=chain[:1])
    assert classify([confounded, plain]) == {model_id(plain): [0, 1]}


def test_factor_models_are_told_apart_and_recognised():
    rng = random.Random(2)
    sizes = [3, 3, 4]
    correlated, second_order = (factor_model(rng, sizes, s) for s in ("correlated", "second-order"))
    others = [factor_model(rng, [3, 3, 4], "none"), factor_model(rng, [2, 4, 4]), read_graph(ONE_FACTOR)]
    groups = classify(under_other_names(rng, g) for g in [correlated, *others, second_order, *others])
    assert list(groups.values()) == [[0, 4], [1, 5], [2, 6], [3, 7]]
    assert all(name.startswith("g-") for name in groups)


def test_equal_invariants_are_not_taken_for_one_class(monkeypatch):
    monkeypatch.setattr(LinearVariety, "invariant", 0)
    rng = random.Random(3)
    graphs = [factor_model(rng, sizes, s) for s in ("correlated", "paths") for sizes in ([3, 3], [2, 4])]
    assert list(classify(graphs).values()) == [[0, 2], [1, 3]]


def test_the_number_of_hidden_nodes_tells_no_classes_apart():
    one = "dag { f [latent]; f -> {a b c d x y}; x <-> y }"
    two = "dag { f [latent]; g [latent]; f -> {a b c d g}; g -> {x y} }"
    assert len(classify([one, two])) == 1


def test_the_answer_does_not_depend_on_the_typing():
    rng = random.Random(4)
    graphs = [random_mixed(rng, rng.randint(3, 6), 4, rng.randrange(4), rng.randrange(2)) for _ in range(30)]
    assert classify(retyped(rng, g) for g in graphs) == classify(graphs)


def test_canonical_graphs_are_equal_exactly_for_isomorphic_graphs():
    rng = random.Random(5)
    graphs = [random_mixed(rng, 3, 2, rng.randrange(3), hidden=1) for _ in range(40)]

    def marked(graph):
        digraph = nx.DiGraph(graph.subdivision.edges)
        digraph.add_nodes_from((name, {"kind": name in graph.hidden}) for name in graph.nodes)
        return digraph

    for g, h in combinations(graphs, 2):
        same = nx.is_isomorphic(marked(g), marked(h), node_match=dict.__eq__)
        assert (canonical_graph(g) == canonical_graph(h)) == same


def test_the_reference_pairs(shared):
    with (shared / "hidden" / "pairs.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            together = len(classify([row["g"], row["h"]])) == 1
            assert together == (row["verdict"] in ("equivalent", "isomorphic")), row


def test_lines_of_json_read_back_as_the_representatives(capsys):
    given = [ONE_FACTOR, VERMA, "a<->b", "a->b"]
    assert run(["classify", *given, "--format", "json"]) == 0
    output, caveat = capsys.readouterr()
    assert list(map(read_graph, output.splitlines())) == list(map(read_graph, given[:3]))
    records = list(map(json.loads, output.splitlines()))
    assert [(r["dimension"], len(r["members"])) for r in records] == [(8, 1), (9, 1), (3, 2)]
    assert "inequalities are not compared" in caveat


@pytest.mark.parametrize(
    ("line", "words"), [("dag { s [selected]; a->s; b->s }", "node s is selected"), ("a->b->c->a", "acyclic")]
)
def test_a_graph_without_a_model_is_left_out_by_its_place(capsys, tmp_path, line, words):
    path = tmp_path / "graphs.txt"
    path.write_text(f"dag {{ a->b }}\n{line}\ndag {{ x<->y }}\n")
    assert run(["classify", str(path), "--count"]) == 2
    output, error = capsys.readouterr()
    assert output == "1\n"
    assert f"{path}: line 2" in error and words in error
    with pytest.raises(InputError, match=words):
        classify([line])


def test_digraph6_takes_no_hidden_variables(capsys):
    assert run(["classify", "a<->b", "a->b->c", "--format", "d6"]) == 2
    output, error = capsys.readouterr()
    assert output.count("\n") == 1 and "a <-> b" in error


def test_one_graph_is_not_taken_for_many():
    with pytest.raises(InputError, match="several graphs"):
        classify("a->b")


def test_a_comparison_that_does_not_finish_is_no_verdict(command, monkeypatch):
    linked = "dag { f [latent]; g [latent]; f -> {a b c}; g -> {x y z}; f -> g }"
    done = command("classify", linked, "--timeout", "1e-9")
    assert (done.returncode, done.stdout) == (3, "") and "while examining the model" in done.stderr
    monkeypatch.setattr("dagiso_cli.census.hidden.examining", lambda *_: nullcontext())
    done = command("classify", linked, linked.replace("f -> g", "f <-> g; f -> g"), "--timeout", "1e-9")
    assert (done.returncode, done.stdout) == (3, "")
    assert "comparing " in done.stderr and "out of time" in done.stderr


def test_graphs_too_large_for_the_fine_invariant_are_still_sorted():
    rng = random.Random(6)
    chain = [(k, k + 1) for k in range(4, 160)]
    verma = Graph([(1, 2), (2, 3), (3, 4), (1, 3), *chain], bidirected=[(2, 4)])
    groups = classify([verma, verma.replace(bidirected=()), under_other_names(rng, verma.subdivision)])
    assert list(groups.values()) == [[0, 2], [1]]
