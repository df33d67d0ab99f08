"""Drawings of graphs and sheets, judged by what a reader sees."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise, permutations
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from drawing.eye import SVG, Drawing, faithful, points
from zoo import EXAMPLE_2, all_dags, chain, disguised, random_dag, random_polytree

from dagiso_cli import lazy
from dagiso_cli.errors import EngineError, InputError
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.reports.drawing import layered, limits
from dagiso_cli.reports.drawing.svg import svg_graph, svg_sheet


def named(rng, dag):
    return Dag.from_arcs([f"{'node' * rng.randrange(4)}{name}" for name in dag.nodes], dag.arcs)


def oriented(skeleton):
    return Dag.from_arcs(len(skeleton), map(tuple, map(sorted, skeleton.edges)))


def test_the_reader_of_these_tests_sees_crossings():
    assert faithful(oriented(nx.complete_bipartite_graph(3, 3))).crossings() >= 1


def test_every_dag_on_three_nodes_and_its_cpdag():
    for dag in all_dags(1) + all_dags(2) + all_dags(3):
        faithful(dag)
        faithful(cpdag(dag))


def test_small_skeletons_have_few_crossings():
    for skeleton in nx.graph_atlas_g()[2:209]:
        dag = oriented(skeleton)
        if dag.arcs:
            crossings = faithful(cpdag(dag)).crossings()
            assert crossings <= max(0, 2 * (len(dag.arcs) - 8)) + (len(dag.arcs) > 5)
            # A graph is outerplanar if it stays planar beside a node that is joined to all.
            skeleton.add_edges_from([(-1, v) for v in skeleton])
            assert crossings == 0 or not nx.is_planar(skeleton)


@pytest.mark.sweep
def test_every_skeleton_on_seven_nodes():
    for skeleton in nx.graph_atlas_g()[209:]:
        faithful(oriented(skeleton))


@pytest.mark.parametrize(
    "n", [*range(2, 11), *(pytest.param(n, marks=pytest.mark.sweep) for n in (11, 12, 13))]
)
def test_no_tree_has_a_crossing(n):
    rng = random.Random(n)
    for tree in nx.nonisomorphic_trees(n):
        dag = Dag.from_arcs(n, [edge[:: rng.choice((1, -1))] for edge in tree.edges])
        assert faithful(cpdag(dag)).crossings() == 0
        assert faithful(named(rng, dag)).crossings() == 0


@pytest.mark.parametrize("n", [13, 20, 40, 80, 300])
def test_large_trees_have_no_crossing(n):
    rng = random.Random(n)
    for _ in range(300 // n):
        dag = named(rng, random_polytree(rng, n))
        assert faithful(dag).crossings() == faithful(cpdag(dag)).crossings() == 0


@pytest.mark.parametrize(
    "seed", [*range(60), *(pytest.param(s, marks=pytest.mark.sweep) for s in range(60, 500))]
)
def test_random_graphs_with_hidden_nodes_and_bidirected_edges(seed):
    rng = random.Random(seed)
    n = rng.randrange(3, 25)
    dag = random_dag(rng, n, rng.randrange(3 * n))
    dag = named(rng, dag) if seed % 3 else dag
    faithful(cpdag(dag))
    bidirected = rng.sample(list(combinations(dag.nodes, 2)), rng.randrange(n))
    faithful(dag.replace(hidden=rng.sample(dag.nodes, 2), bidirected=bidirected))


def any_graph(rng, n):
    """With cycles, every mark, and up to four edges on a pair."""
    names = [f"{'node' * rng.randrange(3)}{v}" for v in range(n)] if rng.random() < 0.5 else range(n)
    pairs = list(permutations(names, 2))
    edges, bidirected, undirected = (rng.sample(pairs, rng.randrange(most)) for most in (2 * n - 1, n, n))
    hidden, selected = rng.sample(names, 1), rng.sample(names, 1)
    return Graph(edges, names, bidirected=bidirected, undirected=undirected, hidden=hidden, selected=selected)


@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.sweep) for s in range(1, 30))])
def test_any_graph_is_drawn_and_graphviz_prints_nothing(seed, capfd):
    rng = random.Random(seed)
    for _ in range(80):
        faithful(any_graph(rng, rng.choice([2, 3, 4, 5, 6, 8, 12, 20])))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.sweep) for s in range(1, 10))])
def test_the_method_for_tangles_draws_any_graph(seed, monkeypatch):
    monkeypatch.setattr(layered, "_MOST_ROUTED", -1)
    rng = random.Random(seed)
    for n in range(3, 25):
        faithful(any_graph(rng, n))


def test_trees_with_every_kind_of_edge_have_no_crossing():
    rng = random.Random(0)
    for n in [*range(2, 40)] * 2:
        tree = named(rng, random_polytree(rng, n))
        kinds = {"edges": [], "bidirected": [], "undirected": []}
        for edge in tree.edges:
            rng.choice(list(kinds.values())).append(edge)
        assert faithful(Graph(**kinds)).crossings() == 0


def test_the_order_of_typing_does_not_change_a_drawing():
    rng = random.Random(0)
    for n in [*range(2, 15)] * 2:
        graph = any_graph(rng, n)
        one, other = svg_graph(graph), svg_graph(graph.in_order(rng.sample(graph.nodes, n)))
        assert sorted(one.splitlines()) == sorted(other.splitlines())


def test_a_literal_and_a_networkx_graph_are_drawn_as_the_graph():
    edges = [("rain", "wet"), ("sprinkler", "wet")]
    assert svg_graph("rain->wet<-sprinkler") == svg_graph(nx.DiGraph(edges)) == svg_graph(Graph(edges))


def test_threads_draw_what_one_thread_draws():
    rng = random.Random(0)
    graphs = [any_graph(rng, 12) for _ in range(30)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(svg_graph, graphs)) == list(map(svg_graph, graphs))


def test_a_layered_drawing_needs_no_program_and_no_font(tmp_path):
    literal = "smoking->tar->cancer, smoking<->cancer"
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    bare = {"PATH": "", "GVBINDIR": str(tmp_path), "FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    command = [sys.executable, "-m", "dagiso_cli", "show", literal, "--format", "svg"]
    done = subprocess.run(command, env=bare, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (svg_graph(literal) + "\n", "")


def test_a_pygraphviz_that_does_not_load_is_one_line_with_the_remedy(monkeypatch):
    monkeypatch.delattr(lazy, "pygraphviz")
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(EngineError, match=r"needs pygraphviz.*apt-get install libglib"):
        svg_graph("rain->wet")


@pytest.mark.parametrize("literal", ["x->y, x<->y", "x->y->x", "dose->pain, dose<->pain", "dose->pain->dose"])
def test_two_edges_on_one_pair_stand_clear_of_each_other(literal):
    first, second = (np.linspace(line[:-1], line[1:]).ravel() for line in Drawing(literal).lines)
    assert abs(first[:, None] - second).min(axis=0).max() > 10


def test_arrows_point_down_among_named_nodes():
    rng = random.Random(0)
    dag = named(rng, random_dag(rng, 20, 45))
    assert all(line[0].imag < line[-1].imag for line in faithful(dag).lines)


def test_one_skeleton_has_one_shape():
    rng = random.Random(0)
    for dag in [EXAMPLE_2, random_dag(rng, 6, 9), *(random_polytree(rng, 9) for _ in range(10))]:
        other = Dag.from_arcs(dag.nodes, map(tuple, map(sorted, disguised(rng, dag).arcs)))
        shapes = [Drawing(graph).centres for graph in (dag, other)]
        lengths = [np.sort(abs(shape[:, None] - shape), axis=None) for shape in shapes]
        assert np.allclose(*lengths, atol=0.3)


def test_names_stay_text(awkward_names):
    names = [*awkward_names, "a very long name, which is broken into lines but not cut short" + "!" * 40]
    faithful(Dag(pairwise(names)))


def test_the_networks_of_the_corpus(shared):
    most_crossings = {"asia": 0, "sachs": 3, "child": 2, "alarm": 8}
    for path in sorted((shared / "corpus" / "networks").glob("*.json")):
        record = json.loads(path.read_text())
        if len(record["nodes"]) < 120:
            drawing = faithful(Dag(record["edges"], record["nodes"]))
            if path.stem in most_crossings:
                assert drawing.crossings() <= most_crossings.pop(path.stem)
    assert not most_crossings


def test_a_long_chain_needs_no_recursion():
    assert svg_graph(chain(limits.MAX_DRAWN_NODES)).count("<text") == limits.MAX_DRAWN_NODES


@pytest.mark.parametrize(
    ("dag", "limit"),
    [
        (chain(limits.MAX_DRAWN_NODES + 1), limits.MAX_DRAWN_NODES),
        (oriented(nx.complete_bipartite_graph(71, 71)), limits.MAX_DRAWN_EDGES),
        (oriented(nx.complete_graph(90)), limits.MAX_EDGE_SPAN),
    ],
    ids=["nodes", "edges", "span"],
)
def test_a_graph_past_a_limit_is_refused(dag, limit):
    with pytest.raises(InputError, match=f"too large to draw.*the limit is {limit:,}"):
        svg_graph(dag)


@pytest.mark.parametrize(
    ("dag", "copies", "fault"),
    [
        (EXAMPLE_2, 10_001, "10,001 classes"),
        (oriented(nx.complete_graph(10)), 4_000, "180,000 edges in all"),
        (Dag.from_arcs(1000, []), 121, "121,000 nodes in all"),
        (chain(101), 251, "25,100 edges in graphs of more than 12 nodes"),
    ],
)
def test_a_sheet_past_a_limit_is_refused(dag, copies, fault):
    with pytest.raises(InputError, match=fault):
        svg_sheet([ModelClass(dag)] * copies)


def test_a_sheet_numbers_its_classes_and_keeps_them_apart():
    rng = random.Random(0)
    classes = [ModelClass(random_dag(rng, n, n)) for n in (1, 4, 30, 5, 6, 12, 3, 7)]
    cells = ElementTree.fromstring(svg_sheet(classes)).findall(SVG + "g")
    assert [cell.findtext(SVG + "title") for cell in cells] == [model.id for model in classes]
    assert [cell.findtext(SVG + "text") for cell in cells] == [f"({i})" for i in range(1, 9)]
    frames = []
    for cell in cells:
        (shift,) = points(cell.find(SVG + "g").get("transform"))
        centres = shift + np.array(
            [points(f"{c.get('cx')} {c.get('cy')}") for c in cell.iter(SVG + "circle")]
        )
        frames.append((centres.real.min(), centres.real.max(), centres.imag.min(), centres.imag.max()))
    for a, b in combinations(frames, 2):
        assert max(b[0] - a[1], a[0] - b[1], b[2] - a[3], a[2] - b[3]) > 40


def test_an_empty_sheet_is_an_empty_picture():
    assert ElementTree.fromstring(svg_sheet([])).findall(SVG + "g") == []


def test_the_figure_in_the_readme_is_current(dagiso):
    figure = Path(__file__).parents[2] / "docs" / "trees-5.svg"
    printed = dagiso("classify", "--trees", 5, "--format", "svg").stdout
    assert printed.count('class="model"') == 14
    assert figure.read_text(encoding="utf-8") == printed
