"""Path diagrams of graphs and of fits, judged by what a reader sees."""

import csv
import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from drawing.eye import Drawing, faithful
from drawing.path_models import DEMOCRACY, MODELS, THREE, model, simulated_fit
from zoo import random_dag

from dagiso_cli import fit, read_graph, rivals
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.parameters import Concentration, Entry, ParameterTable, fixed, tied
from dagiso_cli.reports.drawing.rivals import rival_pictures
from dagiso_cli.reports.drawing.svg import svg_cells, svg_fit, svg_graph
from dagiso_cli.reports.drawing.tikz import tikz_fit, tikz_graph

pytestmark = pytest.mark.filterwarnings("ignore")
TIKZ = r"\usepackage{tikz}"


def key(a, mark, b):
    return (a, mark, b) if mark == "->" else (min(a, b), mark, max(a, b))


def values(drawing):
    """With the two names of a symmetric edge in alphabetical order."""
    return {key(*edge): text for edge, text in drawing.values().items()}


def seen(result):
    graph = result.graph.in_order([*result.nodes, *result.graph.hidden])
    return faithful(graph, svg_fit(result))


def with_every_value_fixed(graph):
    """The model with a text of an estimate's size on every edge and node, and what a reader should see."""
    entries = [Entry.edge(*edge) for edge in graph.edges]
    entries += [Entry.error(*pair) for pair in (*graph.bidirected, *zip(graph.nodes, graph.nodes))]
    numbers = {entry: Fraction(10 * k + 1, 100) for k, entry in enumerate(entries)}
    table = ParameterTable(fixed(entry, number) for entry, number in numbers.items())
    texts = {key(e.a, "->" if e.is_edge else "<->", e.b): f"{float(x):.2f}" for e, x in numbers.items()}
    return graph.replace(table=table), texts


def listed(drawing):
    pattern = r"([^\s:]+) ([→↔]) ([^\s:]+): ([\d.]+\d)"
    found = re.findall(pattern, drawing.notes.partition("With no room in the picture:")[2])
    return {key(a, "->" if mark == "→" else "<->", b): text for a, mark, b, text in found}


@pytest.mark.parametrize("name", MODELS)
def test_nothing_covers_anything_in_a_usual_model(name):
    faithful(graph := model(name)).values()
    full, texts = with_every_value_fixed(graph)
    drawing = faithful(full)
    assert values(drawing) | listed(drawing) == texts
    assert not listed(drawing) or name in ("growth with covariates", "feedback")  # Covariates' covariances.


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.sweep) for name in MODELS])
def test_every_estimate_of_a_usual_model_has_its_place(name):
    drawing = seen(simulated_fit(model(name)))
    assert len(drawing.values()) > len(drawing.lines)
    assert "no room" not in drawing.notes


@pytest.mark.parametrize(
    "seed", [*range(15), *(pytest.param(s, marks=pytest.mark.sweep) for s in range(15, 200))]
)
def test_no_value_of_a_random_model_is_covered_or_lost(seed):
    rng = random.Random(seed)
    n = rng.randrange(2, 9 if seed % 5 else 18)
    core = random_dag(rng, n, rng.randrange(2 * n))
    hidden = rng.sample(core.nodes, rng.randrange(n) if seed % 5 else 0)
    loadings = [(h, f"{'item' * rng.randrange(3)}{h}_{k}") for h in hidden for k in range(rng.randrange(5))]
    nodes = [*core.nodes, *(item for _, item in loadings)]
    loadings += [(rng.choice(hidden), item) for _, item in loadings if rng.random() < 0.15]
    pairs = rng.sample(list(combinations(nodes, 2)), rng.randrange(n))
    full, texts = with_every_value_fixed(
        Graph([*core.edges, *loadings], nodes, bidirected=pairs, hidden=hidden)
    )
    drawing = faithful(full)
    assert values(drawing) | listed(drawing) == texts


def test_the_reader_of_these_tests_sees_a_covered_value():
    svg = svg_graph(DEMOCRACY)
    tag = re.search(r"<g><rect.*</g>", svg)[0]
    with pytest.raises(AssertionError):
        Drawing(None, svg.replace(tag, tag + tag)).values()


def test_political_democracy_looks_as_in_the_textbooks():
    drawing = faithful(read_graph(DEMOCRACY))
    at = dict(zip(drawing.names, drawing.centres))
    assert {name for name, oval in zip(drawing.names, drawing.is_oval) if oval} == {"ind60", "dem60", "dem65"}
    for items in ["x1", "x2", "x3"], [f"y{k}" for k in range(1, 9)]:
        assert all(at[a].real == at[b].real and at[a].imag < at[b].imag for a, b in pairwise(items))
    assert at["x1"].real < at["ind60"].real < at["dem60"].real < at["y1"].real
    assert at["y2"].imag < at["dem60"].imag < at["y3"].imag < at["y6"].imag < at["dem65"].imag < at["y7"].imag
    assert sorted(len(line) > 2 for line in drawing.lines) == [False] * 14 + [True] * 6
    assert values(drawing) == {
        ("ind60", "->", "x1"): "1",
        **{("dem60", "->", f"y{k}"): text for k, text in enumerate("1abc", 1)},
        **{("dem65", "->", f"y{k}"): text for k, text in enumerate("1abc", 5)},
    }


def test_indicators_keep_their_order_and_nothing_else_follows_the_typing():
    drawing = Drawing("f =~ pear + apple + fig")
    assert [drawing.names[v] for v in np.argsort(drawing.centres.imag) if not drawing.is_oval[v]] == [
        "pear", "apple", "fig",
    ]  # fmt: skip
    rng = random.Random(0)
    for name in MODELS:
        graph = model(name)
        leaves = [v for v, children in zip(graph.nodes, graph.children) if not children]
        order = rng.sample(graph.nodes, len(graph.nodes))
        kept = iter(leaves)
        other = graph.in_order([next(kept) if v in leaves else v for v in order])
        assert sorted(svg_graph(graph).splitlines()) == sorted(svg_graph(other).splitlines())


def test_a_constraint_that_no_edge_can_hold_is_a_line_under_the_picture():
    drawing = faithful(model("linear constraint"))
    assert "c = −a − b + 3." in drawing.notes
    assert values(drawing)["x4", "<->", "x4"] == "0.3"
    ab, bc = Entry.edge("a", "b"), Entry.edge("b", "c")
    half = tied(ab, bc)._replace(terms=((ab, 1), (bc, -3)))
    graph = Graph([("a", "b"), ("b", "c")], table=ParameterTable([half]))
    assert faithful(graph).notes == "(b → c) = 1/3 (a → b)."


def test_a_label_cannot_pass_for_a_number_or_a_tie():
    edges = list(pairwise("uvwxyz"))
    e = [Entry.edge(*edge) for edge in edges]
    table = ParameterTable([tied(e[0], e[1])], {e[0]: "2", e[2]: "a", e[3]: "a", e[4]: "own"})
    assert values(faithful(Graph(edges, table=table))) == {
        ("u", "->", "v"): "b",
        ("v", "->", "w"): "b",
        ("y", "->", "z"): "own",
    }


def test_equal_variances_and_tied_concentrations_are_shown():
    drawing = faithful(read_graph("x->y->z").with_equal_variances())
    assert values(drawing) == {(v, "<->", v): "a" for v in "xyz"}
    pairs = list(pairwise("wxyzw"))
    table = ParameterTable([tied(Concentration.error("w", "x"), Concentration.error("y", "z"))])
    drawing = faithful(Graph(undirected=pairs, kind="undirected", table=table))
    assert values(drawing) == {("w", "-", "x"): "a", ("y", "-", "z"): "a"}


def test_what_a_picture_cannot_show_is_said():
    assert "constrains the means" in faithful(read_graph("f =~ a + b + c; a ~ m*1; b ~ m*1")).notes
    rows = np.random.default_rng(0).normal(size=(3, 50))
    assert "one of the equivalent ways" in seen(fit("a--b--c", dict(zip("abc", rows)))).notes


def test_the_values_of_a_huge_graph_are_listed():
    full, texts = with_every_value_fixed(Graph(pairwise(range(620)), hidden=[0]))
    assert listed(Drawing(full)) == texts


def test_the_standardised_estimates_of_political_democracy(shared):
    with open(shared / "hidden" / "fits.tsv", encoding="utf-8") as file:
        row = next(row for row in csv.DictReader(file, delimiter="\t") if "dem65" in row["model"])
    data = np.genfromtxt(shared / "corpus" / "data" / row["data"], delimiter=",", names=True)
    found = values(seen(fit(row["model"], {name: data[name] for name in data.dtype.names})))
    # The column Std.all of lavaan's summary.
    assert found["ind60", "->", "dem60"] == "0.45"
    assert found["dem60", "->", "dem65"] == "0.89"
    assert found["ind60", "->", "x1"] == "0.92 [1]"
    assert found["y2", "<->", "y6"] == "0.36"
    assert found["dem65", "<->", "dem65"] == "0.04"
    assert len(found) == 14 + 6 + 13


def test_an_undirected_fit_has_its_partial_correlations_on_its_edges():
    covariances = [[4, 2, 1], [2, 4, 2], [1, 2, 4]]
    result = fit("a--b--c", covariances, columns="abc", samples=100, undirected=True)
    drawing = seen(result)
    assert values(drawing) == {("a", "-", "b"): "0.45", ("b", "-", "c"): "0.45"}
    assert "partial correlation" in drawing.notes
    assert "do not determine" not in drawing.notes


def test_undetermined_estimates_have_no_number():
    drawing = seen(simulated_fit(read_graph("dag { u [latent]; u -> x -> y; u -> y; y -> w }")))
    found = values(drawing)
    assert found["x", "->", "y"] == "?"
    assert float(found["y", "->", "w"]) > 0.4
    assert "?: the data do not determine" in drawing.notes


def test_every_estimate_of_an_improper_fit_is_marked():
    rng = np.random.default_rng(0)
    rows = rng.multivariate_normal([0] * 3, [[1, 0.8, 0.8], [0.8, 1, 0.45], [0.8, 0.45, 1]], 500)
    result = fit("f =~ a + b + c", dict(zip("abc", rows.T)))
    drawing = seen(result)
    assert all("!" in text for text in drawing.values().values())
    assert values(drawing)["a", "<->", "a"].startswith("−")
    assert result.problems[0] in drawing.notes


def test_a_fit_that_did_not_converge_or_may_have_a_second_value_says_so():
    result = simulated_fit(read_graph("f =~ a + b + c"))
    failed = seen(replace(result, converged=False, coefficients=(), problems=("did not converge",)))
    assert values(failed) == {("f", "->", "a"): "1"}
    assert "No estimates are shown. Problem: did not converge." in failed.notes
    doubtful = seen(replace(result, coefficients=[c._replace(determined=None) for c in result.coefficients]))
    assert all("(?)" in text for text in doubtful.values().values())


def test_rivals_share_the_path_diagram_and_keep_their_marks():
    graph = read_graph(THREE)
    found = list(rivals(graph, keep_loadings=True))
    pictures = rival_pictures(graph, found)
    assert any(picture.changed for picture in pictures)
    for rival, picture in zip(found, pictures):
        cell = svg_cells([picture], [""], [""])
        assert cell.count("<ellipse") == 3
        assert cell.count("stroke-dasharray") == len(rival.bidirected)
        for stroke in picture.strokes:
            for v, end in zip(stroke[:2], stroke.ends, strict=True):
                ray = end - picture.nodes[v].centre
                assert abs(picture.nodes[v].box.border(ray) - ray) < 1e-6


def hostile_models(names):
    for start in range(0, len(names) - 6, 6):
        factor, a, b, c, label, other = names[start : start + 6]
        loadings = [Entry.edge(factor, item) for item in (a, b, c)]
        double = tied(*loadings[1:])._replace(terms=((loadings[1], 2), (loadings[2], 1)))
        labels = {loadings[0]: "p" + label, Entry.error(a, a): other}
        yield Graph(
            [entry[1:] for entry in loadings], hidden=[factor], table=ParameterTable([double], labels)
        )


def test_names_and_labels_stay_text(awkward_names):
    texts = set()
    for graph in hostile_models(awkward_names):
        svg_graph(graph).encode()
        texts.update(faithful(graph).values().values())
    assert "p{{ 7 }}" in texts


@pytest.mark.heavy
def test_hostile_path_diagrams_compile(pdflatex, awkward_names):
    models = [*hostile_models(awkward_names), *hostile_models(awkward_names[3:])]
    text = pdflatex("\n\n".join(map(tikz_graph, models)), TIKZ)
    for shown in "</script>", "\\input{x}", "p{{ 7 }}":
        assert shown in text


@pytest.mark.heavy
def test_tikz_shows_the_values_of_the_svg_with_tikz_alone(pdflatex):
    result = simulated_fit(read_graph(DEMOCRACY))
    body = f"\\newcommand\\figurebody{{{tikz_fit(result)}}}\\figurebody"
    printed = re.findall(r"\d\.\d\d", pdflatex(body, TIKZ))
    assert sorted(printed) == sorted(re.findall(r"\d\.\d\d", " ".join(seen(result).values().values())))


def test_the_figure_in_the_manual_is_current(dagiso):
    docs = Path(__file__).parents[2] / "docs"
    script = re.search(
        r"\$ dagiso show '([^']*)' --format svg > path-diagram", (docs / "drawings.md").read_text()
    )
    printed = dagiso("show", script[1], "--format", "svg").stdout
    assert (docs / "path-diagram.svg").read_text(encoding="utf-8") == printed
