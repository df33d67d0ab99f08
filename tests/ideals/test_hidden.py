"""Hidden nodes and bidirected edges, against elimination in GraphicalModels."""

import json
from itertools import combinations
from random import Random

import pytest
from ideals.referee import Claims, degree, evaluate, integer_covariance, listed, peer, spanned
from zoo import chain, numbered, random_dag

from dagiso_cli import Dag
from dagiso_cli.api.ideals import vanishing_ideal

ONE_FACTOR = numbered(5, 51, 52, 53, 54)
TWO_FACTORS = Dag.from_arcs(7, [(h, v) for h in (5, 6) for v in range(5)])


def test_one_hidden_parent_of_four_gives_two_tetrads():
    ideal = vanishing_ideal(ONE_FACTOR, hidden="5")
    assert (ideal.nodes, ideal.hidden, ideal.dimension) == (("1", "2", "3", "4"), ("5",), 8)
    claims = Claims()
    claims.about("tetrads", 4, L=listed(ideal.generators))
    claims.claim("#L == 2", "idealOf L == ideal(minorAt({1,2}, {3,4}), minorAt({1,3}, {2,4}))")
    claims.check()


def test_two_hidden_parents_of_five_give_the_pentad():
    ideal = vanishing_ideal(TWO_FACTORS, hidden=["6", "7"], explain=True)
    (pentad,) = ideal.generators
    assert (degree(pentad), len(ideal.polynomials[0].terms), ideal.dimension, ideal.minors) == (
        5,
        12,
        14,
        (None,),
    )
    assert evaluate(pentad, integer_covariance(TWO_FACTORS, Random(0))) == 0
    assert vanishing_ideal(TWO_FACTORS, hidden=["6", "7"], max_degree=5).generators == (pentad,)
    assert vanishing_ideal(TWO_FACTORS, hidden=["6", "7"], max_degree=4).generators == ()


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=pytest.mark.sweep)])
def test_hidden_nodes(count):
    rng, claims = Random(count), Claims()
    for k in range(count):
        observed, n = [(5, 6), (4, 6), (5, 7)][k % 3]
        dag = random_dag(rng, n, rng.randint(5, 6))
        hidden = dag.nodes[observed:]
        ideal = vanishing_ideal(dag, hidden=hidden)
        claims.about(dag, observed, P=peer(dag), L=listed(ideal.generators))
        claims.claim("idealOf L == P", "#L == numcols mingens P", f"dim P == {ideal.dimension}")
        for d in 1, 2, 3, 4:
            low = vanishing_ideal(dag, hidden=hidden, max_degree=d)
            assert len(low.generators) == sum(degree(f) <= d for f in ideal.generators)
            assert low.dimension in (None, ideal.dimension)
            claims.claim(f"{spanned(low.generators)} == upTo({d}, P)")
        unit = vanishing_ideal(dag, hidden=hidden, correlation=True)
        claims.about(dag, observed, True, L=listed(unit.generators))
        claims.claim(f"idealOf L == {spanned(ideal.generators)}", "isIrredundant L")
        claims.claim(f"dim idealOf L == {unit.dimension}")
    claims.check()


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=pytest.mark.sweep)])
def test_bidirected_edges(count):
    rng, claims = Random(count), Claims()
    verma = numbered(4, 12, 13, 23, 34), [(1, 3)]
    drawn = [(random_dag(rng, 4, 3), rng.sample(list(combinations(range(4), 2)), 2)) for _ in range(count)]
    for dag, bows in [verma, *drawn]:
        ideal = vanishing_ideal(dag.replace(bidirected=[(dag.nodes[a], dag.nodes[b]) for a, b in bows]))
        claims.about((dag, bows), 4, P=peer(dag, bows), L=listed(ideal.generators))
        claims.claim("idealOf L == P", "#L == numcols mingens P", f"dim P == {ideal.dimension}")
    claims.check()


def test_marks_in_files_and_the_option_are_one_thing(command, tmp_path):
    def result(*arguments):
        record = json.loads(command("saturate", *arguments, "--format", "json").stdout)
        return record["nodes"], record["generators"], record["dimension"]

    (tmp_path / "g.txt").write_text("dag {\na b c d\nh [latent]\nu [latent]\nh->a h->b u->h u->c u->d\n}")
    expected = result("dag{a b c d h->a h->b u->h u->c u->d}", "--hidden", "h, u")
    assert expected == (["a", "b", "c", "d"], ["s_1_4*s_2_3 - s_1_3*s_2_4"], 9)
    assert result(tmp_path / "g.txt") == expected
    assert result("dag{a b c d h [latent] h->a h->b u->h u->c u->d}", "--hidden", "u") == expected
    assert result("dag{a<->b b<->c}") == (["a", "b", "c"], ["s_1_3"], 5)


def test_a_hidden_name_may_hold_a_comma(command):
    done = command("saturate", 'a->"h,k"->b, h->k', "--hidden", "h,k", "--format", "json")
    assert json.loads(done.stdout)["nodes"] == ["a", "b", "h", "k"]


def test_a_partial_ideal_gives_a_dimension_only_where_it_is_proved():
    assert vanishing_ideal(ONE_FACTOR, hidden="5", max_degree=1).dimension == 8
    assert vanishing_ideal(TWO_FACTORS, hidden=["6", "7"], max_degree=2).dimension == 14  # 5 + 2·5 − 1
    assert vanishing_ideal(chain(300), hidden="2", max_degree=1).dimension is None
