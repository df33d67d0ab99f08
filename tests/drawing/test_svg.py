"""The geometry is read back from the SVG itself, with none of the code that made it."""

import json
import random
import re
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from zoo import EXAMPLE_2, all_dags, chain, disguised, random_dag, random_polytree

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.graph import Dag, LatentDag
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.reports.drawing import limits
from dagiso_cli.reports.drawing.svg import svg_graph, svg_sheet
from dagiso_cli.reports.text import printable

SVG = "{http://www.w3.org/2000/svg}"


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def points(text):
    return np.array(numbers(text)).view(complex)


class Drawing:
    """What a reader sees: outlines, the name in each, lines, and arrowheads."""

    def __init__(self, graph):
        root = ElementTree.fromstring(svg_graph(graph))
        self.view = numbers(root.get("viewBox"))
        picture = root.find(SVG + "g")
        shapes = list(picture.find(SVG + "g"))
        outlines = [shape for shape in shapes if shape.tag != SVG + "path"]
        self.centres, self.halves, self.radii = map(np.array, zip(*map(self._outline, outlines)))
        names = {
            self.node_at(complex(float(text.get("x")), float(text.get("y")))): "".join(text.itertext())
            for text in picture.iter(SVG + "text")
        }
        self.names = [names[v] for v in range(len(outlines))]
        self.hidden = {names[v] for v, shape in enumerate(outlines) if shape.get("stroke-dasharray")}
        self.lines = [self._polyline(shape.get("d")) for shape in shapes if shape.tag == SVG + "path"]
        heads = "".join(path.get("d") for path in picture.findall(SVG + "path"))
        # A line stops in the notch of its arrowhead, and the tip continues it.
        tips = {head[2]: head[0] for head in map(points, heads.split("Z")[:-1])}
        self.ends = [[self.node_at(tips.get(end, end)) for end in line[[0, -1]]] for line in self.lines]
        self.edges = sorted(
            (names[u], "<" * (line[0] in tips) + "-" + ">" * (line[-1] in tips), names[v])
            for (u, v), line in zip(self.ends, self.lines)
        )

    @staticmethod
    def _outline(shape):
        if shape.tag == SVG + "circle":
            x, y, r = (float(shape.get(key)) for key in ("cx", "cy", "r"))
            return complex(x, y), complex(r, r), r
        x, y, width, height, r = (float(shape.get(key)) for key in ("x", "y", "width", "height", "rx"))
        return complex(x + width / 2, y + height / 2), complex(width, height) / 2, r

    @staticmethod
    def _polyline(data):
        line = []
        for command, text in re.findall(r"([MLQ])([^MLQ]+)", data):
            if command == "Q":
                t, (control, end) = np.linspace(0, 1, 7)[1:], points(text)
                line += list((1 - t) ** 2 * line[-1] + 2 * t * (1 - t) * control + t**2 * end)
            else:
                line += list(points(text))
        return np.array(line)

    def distances(self, point):
        """To each outline; negative inside it."""
        offset = point - self.centres
        dx = np.maximum(abs(offset.real) - self.halves.real + self.radii, 0)
        dy = np.maximum(abs(offset.imag) - self.halves.imag + self.radii, 0)
        return np.hypot(dx, dy) - self.radii

    def node_at(self, point):
        (v,) = np.flatnonzero(self.distances(point) < 3)
        return v

    def crossings(self):
        a, b, edge = map(
            np.array, zip(*((p, q, i) for i, line in enumerate(self.lines) for p, q in pairwise(line)))
        )
        before, after = (((b - a).conj()[:, None] * (end - a[:, None])).imag for end in (a, b))
        straddles = before * after < -1e-6
        return int((straddles & straddles.T & (edge[:, None] < edge)).sum())

    def check_room(self):
        """No two nodes touch, no line nears a node that is not its end, and nothing is off the page."""
        apart, reach = self.centres[:, None] - self.centres, self.halves[:, None] + self.halves
        core = self.radii[:, None] + self.radii
        dx, dy = abs(apart.real) - reach.real + core, abs(apart.imag) - reach.imag + core
        gaps = np.hypot(np.maximum(dx, 0), np.maximum(dy, 0)) - core
        assert (gaps < 5).sum() == len(self.centres)
        for ends, line in zip(self.ends, self.lines):
            samples = np.concatenate([np.linspace(p, q, 2 + int(abs(p - q) / 4)) for p, q in pairwise(line)])
            distances = self.distances(samples[:, None]).min(axis=0)
            assert distances.min() > -0.5
            assert set(np.flatnonzero(distances < 2)) <= set(ends)
        left, top, width, height = self.view
        everything = np.concatenate([*self.lines, self.centres - self.halves, self.centres + self.halves])
        assert left < everything.real.min() < everything.real.max() < left + width
        assert top < everything.imag.min() < everything.imag.max() < top + height


def faithful(graph):
    """The drawing of `graph`, checked to be tidy and to show exactly that graph."""
    drawing = Drawing(graph)
    drawing.check_room()
    if isinstance(graph, Dag):
        graph = LatentDag(graph)
    if isinstance(graph, LatentDag):
        nodes = graph.dag.nodes
        edges = [(a, "->", b) for a, b in graph.dag.edges] + [(a, "<->", b) for a, b in graph.bidirected]
        assert drawing.hidden == set(graph.hidden)
    else:
        nodes = graph.nodes
        edges = [(nodes[u], "->", nodes[v]) for u, v in graph.arcs]
        edges += [(nodes[u], "-", nodes[v]) for u, v in graph.undirected_arcs]
    assert drawing.names == list(map(printable, nodes))
    assert drawing.edges == sorted((printable(a), mark, printable(b)) for a, mark, b in edges)
    return drawing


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
    faithful(LatentDag(dag, tuple(rng.sample(dag.nodes, 2)), tuple(bidirected)))


def test_a_bidirected_edge_stands_clear_of_an_arrow_on_the_same_nodes():
    first, second = faithful(LatentDag(Dag([("x", "y")]), (), (("x", "y"),))).lines
    assert abs(first[:, None].real - second.real).max() > 15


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
