"""The range of an effect, against a fit of each rival by itself, and the rivals refitted in lavaan."""

import json
import random
import subprocess
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from dagiso_cli import Graph, InputError, fit, read_graph, rivals
from dagiso_cli.fitting import rival_effects

EXAMPLES = Path(__file__).parents[2] / "examples"


def simulated(graph, seed=0, rows=4000):
    rng, n = np.random.default_rng(seed), len(graph.nodes)
    errors, structure = rng.normal(size=(n, rows)), np.eye(n)
    for pair in graph.bidirected_arcs:
        errors[list(pair)] += 0.8 * rng.normal(size=rows)
    for u, v in graph.arcs:
        structure[v, u] = -rng.uniform(0.4, 0.8)
    columns = np.linalg.solve(structure, errors) * rng.uniform(0.5, 4, (n, 1))
    return {name: columns[graph.position[name]] for name in graph.observed}


def fitted_effect(graph, data, cause, outcome):
    structure, at = np.eye(len(graph.nodes)), graph.position
    for kind, a, b, estimate, *_ in fit(graph, data, cyclic=True).coefficients:
        if kind == "edge" and b != cause:
            structure[at[b], at[a]] = -estimate
    return np.linalg.inv(structure)[at[outcome], at[cause]]


def check_range(graph, data, ends, **keywords):
    found = rivals(graph, data=data, effect=ends, cyclic=True, **keywords)
    effects, effect = {h: fitted_effect(h, data, *ends) for h in found}, found.effect
    expected = fitted_effect(graph, data, *ends), min(effects.values()), max(effects.values())
    assert (effect.estimate, effect.min, effect.max) == pytest.approx(expected, rel=1e-4, abs=1e-5)
    assert (effects[effect.min_rival], effects[effect.max_rival]) == pytest.approx(
        expected[1:], rel=1e-4, abs=1e-5
    )
    return effect


@pytest.mark.parametrize("graphs", [5, pytest.param(50, marks=pytest.mark.sweep)])
def test_the_range_is_that_of_fitting_every_rival(oracle, graphs):
    rng = random.Random(graphs)
    for seed in range(graphs):
        graph = oracle.random_graph(rng, 5, 5)
        assert check_range(
            graph, simulated(graph, seed), rng.choice([*graph.edges, *graph.bidirected])
        ).complete


def test_knowledge_narrows_the_range():
    graph = read_graph("x->m->y, x->y")
    wide, narrow = (check_range(graph, simulated(graph), ("m", "y"), dags=dags) for dags in (False, True))
    assert wide.min <= narrow.min == 0 < narrow.estimate < narrow.max <= wide.max
    assert rivals(graph, data=simulated(graph), effect=("m", "y"), require="x->m->y->x").effect.min is None


@pytest.mark.parametrize(
    ("graph", "ends"),
    [("z->x->y, x<->y", "xy"), ("a->b->c->d->c, w->d, x->c", "ad"), ("a->b->c->d->c, w->d, x->c", "cd")],
)
def test_bows_and_loops(graph, ends):
    graph = read_graph(graph, cyclic=True)
    assert not check_range(graph, simulated(graph), tuple(ends)).complete


def test_a_hidden_end_has_the_unit_of_its_marker(tmp_path):
    (tmp_path / "m.lav").write_text("f =~ c + a + b\nf ~ x\ny ~ f + x")
    graph = read_graph(tmp_path / "m.lav")
    effect = check_range(graph, simulated(graph), ("f", "y"), keep_loadings=True)
    assert (
        "f is hidden, so the effect depends on its scale, which is the graph's: f -> c = 1" in effect.problems
    )


def test_tied_parameters(tmp_path):
    (tmp_path / "m.lav").write_text("m ~ x\ny ~ k*m + k*w\nw ~~ 0*x")
    graph = read_graph(tmp_path / "m.lav")
    check_range(graph, simulated(graph), ("x", "y"))


@pytest.mark.parametrize(
    "graph",
    [
        Graph([("x", "y")], bidirected=[("x", "y")]),
        Graph(
            [("x", "y"), ("u", "x"), ("u", "y"), ("u", "a"), ("u", "b"), ("a", "b"), ("x", "b")], hidden=["u"]
        ),
    ],
)
def test_an_undetermined_effect_gets_no_number(graph):
    effect = rivals(graph, data=simulated(graph), effect=("x", "y")).effect
    assert (effect.estimate, effect.min, effect.max, effect.complete) == (None, None, None, False)
    assert "do not determine" in effect.problems[-1]


def test_an_improper_fit_is_named():
    graph = Graph([("f", name) for name in "abc"], hidden=["f"])
    r = [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]]
    effect = rivals(graph, data=r, columns=list("abc"), samples=200, effect=("f", "b")).effect
    assert effect.problems[0].startswith("improper solution")


def test_a_range_that_is_cut_short_says_so(monkeypatch):
    graph = Graph(combinations("abcd", 2))
    monkeypatch.setattr(rival_effects, "MOST_RIVALS", 10)
    part, whole = (
        rivals(graph, data=simulated(graph), effect=("b", "d"), exhaustive=e).effect for e in (False, True)
    )
    assert (part.complete, whole.complete) == (False, True)
    assert whole.min <= part.min <= part.estimate <= part.max <= whole.max


def test_a_script_that_asks_for_more_is_refused_as_in_fit(tmp_path):
    (tmp_path / "m.R").write_text('m <- "y ~ x"\nsem(m, d, estimator = "MLM")')
    data = simulated(read_graph("x->y"))
    with pytest.raises(InputError, match="MLM"):
        rivals(tmp_path / "m.R", data=data, effect=("x", "y"))
    assert rivals(tmp_path / "m.R", data=data, effect=("x", "y"), estimator="ML").effect.min == 0


@pytest.mark.heavy
@pytest.mark.parametrize(
    "model",
    [
        "a ~ x; b ~ x; y ~ a + b + x",
        "b ~ a; c ~ a + b; d ~ c; b ~~ d",
        "f =~ a + b + c; g =~ d + e + h; k =~ i + j + l; g ~ f; k ~ g",
        "f =~ a + b + c + d; m ~ x + z; f ~ m + x; a ~~ b",
    ],
)
def test_lavaan_gives_listed_rivals_the_chi_square_of_the_graph(command, tmp_path, model):
    (tmp_path / "m.lav").write_text(model)
    data = simulated(read_graph(tmp_path / "m.lav"), rows=1000)
    table = np.array([column / column.std() for column in data.values()]).T
    np.savetxt(tmp_path / "d.csv", table, delimiter=",", header=",".join(data), comments="")
    lines = command("rivals", tmp_path / "m.lav", "--list", "--format", "lavaan").stdout.splitlines()
    (tmp_path / "models").write_text(
        "\n".join([model, *random.Random(0).sample(lines, min(12, len(lines)))]) + "\n"
    )
    program = """suppressMessages(library(lavaan)); d <- read.csv("d.csv")
    fit <- function(m) sem(m, d, fixed.x = FALSE, se = "none")
    test <- function(m) unlist(lavInspect(fit(m), "test")[[1]][c("stat", "df")])
    cat(jsonlite::toJSON(unname(lapply(readLines("models"), test)), digits = 10))"""
    done = subprocess.run(
        ["Rscript", "-e", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    own, *others = json.loads(done.stdout)
    assert len(others) > 2
    assert others == [pytest.approx(own, abs=1e-3)] * len(others)


@pytest.mark.parametrize("covariance, is_improper", [(-0.5, True), (0.5, False)])
def test_a_factor_that_edges_stand_for_is_still_checked_against_the_data(covariance, is_improper):
    sigma = [[2, 0.8, 0.8], [0.8, 2, covariance], [0.8, covariance, 2]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = rivals("f =~ a + b + c", data=sigma, columns="abc", samples=300, effect=("a", "b"))
    assert found.replaced == ("f",)
    assert any("negative variance for f" in problem for problem in found.effect.problems) == is_improper
