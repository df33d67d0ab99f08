"""The ML degree, against published values, the implicit equations of each model, and its own shortcuts."""

import csv
import json
from itertools import combinations
from random import Random

import networkx as nx
import pytest

from dagiso_cli import Budget, EngineError, Graph, InputError, ml_degree, vanishing_ideal
from dagiso_cli.api.models import as_read
from dagiso_cli.graphs.atoms import incomplete_atoms
from dagiso_cli.graphs.parameters import Concentration, ParameterTable, tied
from dagiso_cli.ideals.macaulay2 import engine
from dagiso_cli.identifiability.likelihood.degree import critical_points
from dagiso_cli.identifiability.likelihood.parts import Part
from dagiso_cli.models.kinds import any_model

SUR = "a->x, b->y, x<->y"
TOEPLITZ = "a ~~ v*a + p*b + c; b ~~ v*b + p*c; c ~~ v*c"


def cycle(n, mark="--"):
    return mark.join(map(str, [*range(1, n + 1), 1]))


def unsplit(graph):
    """From the likelihood equations of the whole graph, with no theorem and no product."""
    return critical_points(Part(graph), 0, Budget())


def from_the_ideal(graph):
    """By Lagrange's multipliers on the model's ideal: S = Σ − Σ M Σ with M normal. It uses no parameter."""
    ideal = vanishing_ideal(graph, cyclic=True)
    n = len(ideal.ring.nodes)
    place = {pair: k for k, pair in enumerate((i, j) for i in range(n) for j in range(i, n))}
    codimension = len(place) - any_model(graph, cyclic=True).dimension
    generators = ", ".join(
        " + ".join("*".join([f"({c})", *(f"R_{place[x]}" for x in m)]) for m, c in f.terms.items())
        for f in ideal.polynomials
    )
    program = f"""
        R = (ZZ/32003)(monoid [Variables => {len(place) + codimension}]);
        I = ideal(0_R, {generators or "0_R"});
        X = genericSymmetricMatrix(R, R_0, {n});
        S = random(R^{n}, R^{n});
        f = sum({codimension}, k -> R_({len(place)} + k) * sum(I_*, g -> random(ZZ/32003) * g));
        M = matrix table({n}, {n}, (i, j) -> (if i == j then 2 else 1) * diff(X_(i, j), 0_R + f));
        G = groebnerBasis(I + ideal(X - X * M * X - S - transpose S), Strategy => "F4");
        << "@count " << numcols basis(R / ideal leadTerm G) << endl;
    """
    return int(engine.run(program, Budget(60))[0][1])


def with_ties(literal, *groups):
    """An undirected graph in which each group of entries, such as `ab` and `cc`, has one value."""
    from_literal = as_read(literal, undirected=True)
    equations = [
        tied(*(Concentration.error(*pair) for pair in (g[0], other))) for g in groups for other in g[1:]
    ]
    return from_literal.replace(table=ParameterTable(equations))


def test_the_reference_table(shared):
    with (shared / "ideals" / "kinds.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["ml_degree"] != "-"]
    assert len(rows) == 5
    for row in rows:
        assert ml_degree(row["graph"], undirected=True).degree == int(row["ml_degree"])


@pytest.mark.parametrize("n", [4, 5, 6])
def test_the_formula_for_cycles_agrees_with_the_equations(n):
    found = ml_degree(cycle(n), undirected=True)
    assert found.proved
    assert found.degree == unsplit(as_read(cycle(n), undirected=True)) == (n - 3) * 2 ** (n - 2) + 1


def test_a_directed_cycle_counts_matrices_and_not_its_two_sets_of_parameters():
    assert ml_degree(cycle(4, "->"), cyclic=True).degree == unsplit(as_read(cycle(4, "->"), cyclic=True)) == 5


@pytest.mark.parametrize(("graph", "degree"), [(SUR, 5), (TOEPLITZ, 3)])
def test_published_values(graph, degree):
    found = ml_degree(graph)
    assert (found.degree, found.proved) == (degree, False)


@pytest.mark.sweep
def test_one_factor_has_one_degree_however_it_is_written():
    star = ml_degree("f--a, f--b, f--c, f--d", "f", undirected=True)
    assert star.degree == ml_degree("f =~ NA*a + b + c + d; f ~~ 1*f").degree == 28


QUICK = [
    as_read("1->2->3->4, 1->3, 2<->4"),
    as_read("a->x, b->y, x->y->x", cyclic=True),
    as_read("f =~ 1*a + 1*b + 1*c"),
    as_read("f =~ NA*a + k*a + k*b + c; f ~~ 1*f"),
    as_read("b ~ k*a; c ~ k*b"),
    as_read("f =~ a + b + c; a ~~ 0*a"),
    as_read("b ~ k*a; b ~~ k*b"),
    as_read("a ~~ 1*a + b; b ~~ 1*b"),
    as_read("a->b->a", cyclic=True, equal_variances=True),
    as_read("a->b->c", equal_variances=True),
    as_read("a--b--c", undirected=True, equal_variances=True),
    as_read("a--b, a->x, b->y, x<->y", undirected=True),
]
SLOW = [
    as_read("f =~ a + b + c + d"),
    as_read("f =~ a + b + c; f ~ x"),
    as_read("a<->b<->c<->d<->a"),
    as_read("a->b->c->a, d->a", cyclic=True),
    as_read("u =~ 1*a; v =~ 1*b; u ~ k*v; v ~ k*u; u ~~ 1*u; v ~~ 1*v; a ~~ 1*a", cyclic=True),
    as_read("a->b, a->c, b->c, c->d, a<->b, a<->d"),
    as_read("h->a, h->b, h->c", "h", equal_variances=True),
    as_read("a--b--c--h--a, h--d", "h", undirected=True),
    as_read("a--b--c--h--a, h->d", "h", undirected=True),
    as_read("a--b--c--d--h--a", "h", undirected=True),
    as_read("a--h--b", "h", undirected=True, equal_variances=True),
    with_ties("a--b--c--d--a", ["ab", "cd"], ["aa", "cc"]),
    as_read("a--b--c--d--a, a->h, h->x, b->x", "h", undirected=True),
    with_ties("a--h--b, h->d, b->d", ["aa", "bb", "hh"]).replace(hidden=["h"]),
    with_ties("a--b--c, c->d", ["ab", "bc"]),
]


@pytest.mark.parametrize("graph", [*QUICK, *(pytest.param(g, marks=pytest.mark.sweep) for g in SLOW)])
def test_against_the_implicit_equations(graph):
    assert ml_degree(graph, cyclic=True).degree == from_the_ideal(graph)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(40))
def test_products_agree_with_the_whole_likelihood(seed):
    rng, pairs = Random(seed), list(combinations(range(4 + seed % 2), 2))
    if seed % 2:
        graph = Graph.from_arcs(5, (), (), rng.sample(pairs, rng.randint(5, 8))).replace(kind="undirected")
    else:
        arcs = [pair[:: rng.choice([1, 1, -1])] for pair in rng.sample(pairs, 3)]
        graph = Graph.from_arcs(4, arcs, rng.sample(pairs, 2))
    assert ml_degree(graph, cyclic=True).degree == unsplit(graph)


def test_atoms_are_the_largest_sets_that_no_clique_cuts():
    def is_atom(g):
        cuts = ([], *nx.enumerate_all_cliques(g))
        return all(len(cut) == len(g) or nx.is_connected(g.subgraph(set(g) - set(cut))) for cut in cuts)

    for seed in range(25):
        g = nx.gnm_random_graph(8, 10 + seed % 6, seed)
        atoms = []
        for some in (set(some) for size in range(8, 3, -1) for some in combinations(g, size)):
            if not any(some <= atom for atom in atoms) and is_atom(nx.Graph(g.subgraph(some))):
                atoms.append(some)
        expected = sorted(sorted(atom) for atom in atoms if nx.density(g.subgraph(atom)) < 1)
        assert sorted(incomplete_atoms(Graph.from_arcs(8, (), (), g.edges), Budget())) == expected


def test_degrees_multiply_over_districts_and_atoms():
    found = ml_degree(f"{SUR}, x->p, y->q, p<->q, 1--2--3--4--1, 3--5--6--7--4, 1->a", undirected=True)
    assert [("".join(nodes), n) for nodes, n in found.factors] == [
        ("1234", 5),
        ("34567", 17),
        ("pq", 5),
        ("xy", 5),
    ]
    assert found.degree == 5**3 * 17


def test_large_models_that_need_no_equations():
    edges = [(v - k, v) for v in range(2, 1000) for k in (1, 2)]
    for found in (
        ml_degree(Graph(edges)),
        ml_degree(Graph(edges), equal_variances=True),
        ml_degree(Graph(undirected=edges), undirected=True),
        ml_degree(Graph(bidirected=combinations(range(30), 2))),
    ):
        assert (found.degree, found.proved) == (1, True)
    wheel = Graph(undirected=[*((v, (v + 1) % 40) for v in range(40)), *(("hub", v) for v in range(40))])
    assert ml_degree(wheel, undirected=True).degree == 37 * 2**38 + 1


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (as_read("a->b", discrete=True), "is for Gaussian models"),
        (as_read("b ~ a; b ~~ 0*b"), "covariance matrix of b singular"),
        (as_read("f =~ " + " + ".join(f"x{k}" for k in range(40))), "80 parameters; the limit"),
    ],
)
def test_refusals(graph, message):
    with pytest.raises(InputError, match=message):
        ml_degree(graph)


def test_the_timeout_holds_and_progress_is_told():
    stages = []
    with pytest.raises(EngineError, match="out of time"):
        ml_degree("f =~ a + b + c + d; g =~ p + q + r + s", budget=Budget(0.5, progress=stages.append))
    assert stages


def test_the_command_adds_to_the_summary(command):
    def run(*words):
        result = command("show", *words)
        return result.stdout + result.stderr

    assert run(SUR, "--ml-degree").endswith("ML degree: 5 (from random points)\n  5 from x, y\n")
    assert run(SUR, "--ml-degree", "--format", "latex").endswith(
        "5 (from random points)\n\\end{description}\n"
    )
    record = json.loads(run(cycle(6), "--undirected", "--ml-degree", "--format", "json"))
    assert (record["dimension"], record["ml_degree"], record["ml_degree_proved"]) == (12, 49, True)
    assert record["ml_degree_factors"] == [{"nodes": list("123456"), "degree": 49}]
    assert "--implied and --ml-degree cannot be combined" in run(SUR, "--ml-degree", "--implied")
    assert "needs --format" in run(SUR, "--ml-degree", "--format", "dot")
    assert "cannot be combined" in run(SUR, "--ml-degree", "--implied")
