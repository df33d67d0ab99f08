"""Dense and mixed graphs: each search against plain elimination, and the graphs on which that stalls."""

import csv
from collections import Counter
from functools import partial
from random import Random

import pytest
from ideals.referee import Claims, rational_covariance, spanned, value
from mixed_zoo import random_mixed, retyped
from zoo import random_dag

from dagiso_cli import Budget, EngineError, read_graph, vanishing_ideal
from dagiso_cli.exact.terms import degree, multidegree
from dagiso_cli.ideals.general import certificate, interpolation, monomials
from dagiso_cli.ideals.linear import choice, conditioning, dag_points, leaves, marginals, modular, rounds
from dagiso_cli.ideals.linear.problem import Problem
from dagiso_cli.models.linear.model import LinearModel

SWEEP = pytest.mark.sweep
STALL = "1->2, 1->3, 1->5, 2->4, 2->6, 3->4, 3->6, 4->5, 5->6"


def counts(ideal):
    return " ".join(f"{d}:{n}" for d, n in sorted(Counter(f.degree for f in ideal.polynomials).items()))


def assert_vanishes(ideal):
    sigma = rational_covariance(ideal.model.graph, Random(0))
    assert not any(value(f, sigma) for f in ideal.polynomials)


def by_elimination(graph, monkeypatch, **options):
    with monkeypatch.context() as patch:
        patch.setattr(choice, "CERTIFIED_CODIMENSION", -1)
        patch.setattr(leaves, "hubs", lambda _: {})
        return vanishing_ideal(graph, cyclic=True, **options)


@pytest.mark.parametrize("count", [12, pytest.param(200, marks=SWEEP)])
def test_searches_that_are_cut_short(count, monkeypatch):
    """With next to no allowance, small graphs go the way that hard ones do."""
    monkeypatch.setattr(rounds, "_FIRST_ALLOWANCE", 3)
    verdicts, certify = [], certificate.certify
    monkeypatch.setattr(certificate, "certify", lambda *a: verdicts.append(certify(*a)) or verdicts[-1])
    rng, claims = Random(count), Claims()
    for k in range(count):
        graph = [
            random_dag(rng, 5, rng.randint(5, 7)),
            random_mixed(rng, 5, 4, 3),
            random_mixed(rng, 5, 7, 0, hidden=1),
            random_mixed(rng, 4, 4, 0, cyclic=True),
        ][k % 4]
        ideal = vanishing_ideal(graph, cyclic=True, hilbert=True)
        plain = by_elimination(graph, monkeypatch, hilbert=True)
        assert ideal.complete and counts(ideal) == counts(plain), graph
        assert (ideal.hilbert_numerator, ideal.dimension) == (plain.hilbert_numerator, plain.dimension)
        claims.about(graph, len(ideal.nodes))
        claims.claim(f"{spanned(ideal.generators)} == {spanned(plain.generators)}")
    claims.check()
    assert sum(isinstance(verdict, certificate.Proof) for verdict in verdicts) >= count // 4


def connected_dags(count, monkeypatch):
    """Each with its minimal generators."""
    rng = Random(count)
    for _ in range(count):
        problem = max(Problem(LinearModel(random_dag(rng, 5, 6))).parts, key=lambda part: len(part.variables))
        ideal = by_elimination(problem.model.graph, monkeypatch)
        yield problem, [f.terms for f in ideal.polynomials if f.degree > 1]


def assert_alike(problem, found, expected):
    assert sorted(map(multidegree, found)) == sorted(map(multidegree, expected))
    assert all(map(problem.model.vanishes, found))


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=SWEEP)])
def test_conditioning(count, monkeypatch):
    for problem, whole in connected_dags(count, monkeypatch):
        found = rounds._run(conditioning.truncated(problem, 10**9), Budget())
        assert found.degree is None
        assert_alike(problem, found.terms, whole)


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=SWEEP)])
def test_the_search_mod_p(count, monkeypatch):
    for problem, whole in connected_dags(count, monkeypatch):
        found = modular.search(problem, 10**9, Budget())
        assert found.degree is None
        assert_alike(problem, found.terms, whole)


def test_the_search_mod_p_gives_up_past_its_allowance():
    assert modular.search(Problem(LinearModel(read_graph(STALL))), 10, Budget()) == ([], 1, None)


@SWEEP
def test_a_dag_whose_sections_all_have_torsion():
    """Undoing Cholesky's factorisation finds as many generators, but cannot prove that they are all."""
    graph = read_graph("1->3->4->5->6, 1->4, 1->5->7, 1->6, 1->7, 2->4, 2->6, 3->7")
    ideal, problem = vanishing_ideal(graph), Problem(LinearModel(graph.sorted()))
    other = rounds._run(conditioning.truncated(problem, 45_000), Budget()).terms
    assert ideal.complete and sorted(map(degree, other)) == [f.degree for f in ideal.polynomials][2:]
    assert_vanishes(ideal)


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize("count", [3, pytest.param(40, marks=SWEEP)])
def test_the_ideal_comes_back_from_its_part_in_which_some_nodes_occur(count, size, monkeypatch):
    rng = Random(size)
    for problem, whole in connected_dags(count, monkeypatch):
        doubted, found = rng.sample(range(len(problem.model.nodes)), size), whole
        for v in doubted:
            row = [p for p in problem.variables if v in p]
            lacking = [f for f in found if v not in multidegree(f)]
            found = [f for f in found if f not in lacking]
            found += [{tuple(sorted((*m, p))): c for m, c in f.items()} for f in lacking for p in row]
        completion = rounds._Completion(problem, None, Budget())
        for v in doubted:
            marginal = completion._marginal(found, v, v == doubted[-1], 10**9)
            found = marginals.joined(found, v, marginal, Budget())
        assert_alike(problem, found, whole)


def test_a_six_node_graph_on_which_elimination_stalls():
    ideal = vanishing_ideal(STALL, hilbert=True)
    assert ideal.complete and counts(ideal) == "2:1 3:5 4:5 5:1 6:10"
    assert_vanishes(ideal)
    assert vanishing_ideal(retyped(Random(0), read_graph(STALL))) == ideal
    assert counts(vanishing_ideal(STALL, max_degree=50)) == counts(ideal)
    assert not vanishing_ideal(STALL, max_degree=50).complete


def test_the_last_generators_may_lack_a_node():
    graph = read_graph("1->2->3->4->5->7, 1->4, 1->5, 1->6->7, 2->6, 3->6, 1->7, 2->7")
    ideal = vanishing_ideal(graph)
    last = [f.terms for f in ideal.polynomials if f.degree == 9]
    assert ideal.complete and len(last) == 3 and not any(0 in multidegree(f) for f in last)
    assert_vanishes(ideal)
    # Together they pass with no node in doubt.
    variety = Problem(LinearModel(graph)).cone
    locate = partial(dag_points.zero_rows, graph, variety, Budget())
    generators = [f.terms for f in ideal.polynomials]
    assert certificate.certify(variety, generators, 1, 1000, Random(1), Budget(), locate).exceptions == ()


def test_a_marginal_hypersurface_of_high_degree():
    graph = "1->2->3->4->5->6, 1->4->7, 1->7, 2->4, 2->5->7, 2->6, 2->7, 3->6"
    ideal = vanishing_ideal(graph)
    assert ideal.complete and counts(ideal) == "2:1 3:4 4:20 5:10 6:9 13:1"
    assert_vanishes(ideal)
    assert vanishing_ideal(retyped(Random(0), read_graph(graph))) == ideal


@pytest.mark.parametrize("stage", ["undoing", "proving"])
def test_a_stop_leaves_the_degrees_that_elimination_reached(stage):
    def progress(text):
        if stage in text:
            raise budget.out_of_memory()

    budget = Budget(progress=progress)
    with pytest.raises(EngineError) as caught:
        vanishing_ideal(STALL, budget=budget)
    partial = caught.value.partial
    assert not partial.complete and partial.max_degree >= 5
    assert counts(partial) == counts(vanishing_ideal(STALL, max_degree=partial.max_degree))


@pytest.mark.parametrize(
    ("name", "rows"),
    [("mixed", slice(None)), ("dense", slice(3, 5)), pytest.param("dense", slice(12), marks=SWEEP)],
)
def test_listed_counts(shared, name, rows):
    with open(shared / f"ideals/{name}.tsv") as file:
        for row in list(csv.DictReader(file, delimiter="\t"))[rows]:
            ideal = vanishing_ideal(row["graph"])
            assert ideal.complete and ideal.dimension == int(row["dimension"])
            assert row["generators_by_degree"] in ("unknown", counts(ideal))
            assert_vanishes(ideal)


def test_a_long_loop():
    ideal = vanishing_ideal("1->2->3->4->5->1", cyclic=True)
    assert ideal.complete and (counts(ideal), ideal.dimension) == ("3:15", 10)
    assert_vanishes(ideal)


def test_two_factors_on_six_indicators():
    """The off-diagonal minors of size 3 and the pentads (Drton, Sturmfels and Sullivant, 2007)."""
    ideal = vanishing_ideal(", ".join(f"g->{v}<-h" for v in range(6)), hidden=["g", "h"], hilbert=True)
    assert (counts(ideal), ideal.dimension, ideal.degree) == ("3:5 5:6", 17, 45)


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=SWEEP)])
def test_linear_algebra_to_degree_five(count, monkeypatch):
    monkeypatch.setattr(monomials, "_WORTH_NUMPY", 0)
    rng = Random(count)
    for k in range(count):
        graph = random_mixed(rng, 6, 6, k % 3)
        for part in Problem(LinearModel(graph), max_degree=5).parts:
            *_, found = interpolation.generators(part.cone, 5, Budget())
            whole = [f.terms for f in vanishing_ideal(part.model.graph).polynomials]
            expected = [multidegree(f) for f in whole if 2 <= degree(f) <= 5]
            assert found.degree == 5 and sorted(map(multidegree, found.terms)) == sorted(expected)
