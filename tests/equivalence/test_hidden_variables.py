"""Verdicts with hidden variables and cycles, against ideals, CPDAGs and exact covariances."""

import csv
from collections import Counter
from itertools import combinations, permutations, product
from random import Random

import pytest
import sympy
from ideals.referee import Claims, peer
from mixed_zoo import altered, factor_model, random_mixed, renamed, retyped, under_other_names
from zoo import all_dags, disguised, random_dag

from dagiso_cli import Budget, Graph, compare, vanishing_ideal
from dagiso_cli.equivalence.linear import comparison as hidden
from dagiso_cli.equivalence.linear import inclusion, matching
from dagiso_cli.equivalence.linear.patterns import same_pattern
from dagiso_cli.equivalence.linear.variety import LinearVariety
from dagiso_cli.errors import EngineError, InputError
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.models.linear.model import LinearModel

VERMA = "1->2->3->4, 1->3, 2<->4"


def variety(graph):
    return LinearVariety(LinearModel(graph, cyclic=True))


def neighbours(seed, count, nodes=(4, 5, 6), most_hidden=2, cyclic=False):
    """Pairs that differ in an edge or two, of which many are equivalent or nested."""
    rng = Random(seed)
    for _ in range(count):
        n, unseen = rng.choice(nodes), rng.randint(0, most_hidden)
        g = random_mixed(rng, n, rng.randint(2, n) + 2 * unseen, rng.randint(1, 3), unseen, cyclic)
        h = altered(rng, g, cyclic)
        yield g, altered(rng, h, cyclic) if rng.random() < 0.5 else h


def covariances(graph, seed):
    """Exact, at random integers, and by name."""
    rng, n = Random(seed), len(graph.nodes)
    structure, errors = sympy.eye(n), sympy.diag(*[rng.randrange(1, 10**6) for _ in graph.nodes])
    for u, v in graph.arcs:
        structure[u, v] = rng.randrange(2, 10**6)
    for u, v in graph.bidirected_arcs:
        errors[u, v] = errors[v, u] = rng.randrange(1, 10**6)
    paths = structure.inv()
    sigma = paths.T * errors * paths
    return lambda *sides: sigma.extract(*[[graph.position[name] for name in side] for side in sides])


def test_the_reference_pairs(shared):
    with open(shared / "hidden/pairs.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows and [compare(row["g"], row["h"]).relation for row in rows] == [row["verdict"] for row in rows]


def assert_agrees_with_graphical_models(pairs):
    claims, seen = Claims(), Counter()
    for g, h in pairs:
        verdict, n = compare(g, retyped(Random(0), h)), len(g.observed)
        seen[verdict.relation, verdict.submodel] += 1
        moved = "p -> (map(R, R, apply(entryList, e -> x(p#(e#0 - 1), p#(e#1 - 1))))) I"
        ideals = {name: peer(graph, graph.bidirected_arcs) for name, graph in (("I", g), ("K", h))}
        claims.about(f"{g} and {h}", n, **ideals, moved=moved)
        truths = {
            "I == K": verdict.equivalent,
            f"any(permutations toList(1 .. {n}), p -> moved p == K)": verdict.isomorphic,
        }
        if verdict.submodel:
            truths |= {"isSubset(K, I)": verdict.submodel == "G", "isSubset(I, K)": verdict.submodel == "H"}
        if verdict:
            truths[f"moved {{{', '.join(verdict.relabelling[name] for name in g.observed)}}} == K"] = True
        claims.claim(*[f"({claim}) == {str(truth).lower()}" for claim, truth in truths.items()])
    claims.check()
    assert seen["equivalent", None] and seen["none", "G"] and seen["none", "H"]


def within_reach(pairs):
    """GraphicalModels stalls on dense graphs, and on hidden nodes beside bidirected edges."""
    for pair in pairs:
        g, h = (graph.replace(bidirected=()) if graph.hidden else graph for graph in pair)
        if all(len(graph.arcs + graph.bidirected_arcs) <= 6 for graph in (g, h)):
            yield g, h


def test_verdicts_agree_with_the_ideals_of_graphical_models():
    assert_agrees_with_graphical_models(within_reach(neighbours(1, 16, [4], most_hidden=1)))


@pytest.mark.sweep
def test_many_verdicts_agree_with_the_ideals_of_graphical_models():
    assert_agrees_with_graphical_models(within_reach(neighbours(2, 300, [4], most_hidden=1)))


def test_verdicts_with_cycles_agree_with_ideals():
    seen = Counter()
    for pair in neighbours(3, 30, [4], most_hidden=0, cyclic=True):
        g, h = (graph.replace(bidirected=()) for graph in pair)
        verdict = compare(g, h, cyclic=True, keep_labels=True)
        assert verdict.equivalent == (vanishing_ideal(g, cyclic=True) == vanishing_ideal(h, cyclic=True))
        seen[verdict.equivalent] += 1
    assert min(seen[True], seen[False]) > 3


def test_on_dags_the_general_path_agrees_with_the_cpdag(monkeypatch):
    monkeypatch.setattr(inclusion, "same_pattern", lambda *_: False)
    monkeypatch.setattr(matching, "pattern_relabelling", lambda *_: None)
    rng, seen = Random(4), Counter()
    for k in range(200):
        n = rng.randint(3, 7)
        g, rank = random_dag(rng, n, rng.randint(2, 2 * n)), rng.sample(range(n), n)
        h = Dag.from_arcs(n, [tuple(sorted(arc, key=rank.__getitem__)) for arc in g.arcs[k % 3 == 0 :]])
        h = disguised(rng, h) if k % 2 else h
        ours, theirs = (
            hidden.compare(LinearModel(g), LinearModel(h), "random", False, 0, Budget()),
            compare(g, h),
        )
        assert (ours.relation, ours.submodel) == (theirs.relation, theirs.submodel)
        seen[ours.relation] += 1
    assert min(seen.values()) > 2 and len(seen) == 4


@pytest.mark.parametrize(
    ("n", "labelled", "classes"), [(3, 11, 5), pytest.param(4, 389, 34, marks=pytest.mark.sweep)]
)
def test_the_counts_of_van_ommen_and_mooij(n, labelled, classes):
    pairs, models, unlabelled = list(combinations(range(n), 2)), [], []
    for dag in all_dags(n):
        for k in range(len(pairs) + 1 - len(dag.arcs)):
            for both in combinations(pairs, k):
                new = variety(Graph.from_arcs(n, dag.arcs, both))
                if not any(inclusion.equivalent(new, old).holds for old in models):
                    models.append(new)
    for new in models:
        if not any(matching.relabelling(new, old).holds for old in unlabelled):
            unlabelled.append(new)
    assert (len(models), len(unlabelled), len({v.invariant for v in models})) == (labelled, classes, classes)


@pytest.mark.parametrize("cyclic", [False, True])
def test_the_evidence_for_a_no_is_true(cyclic):
    seen = Counter()
    rng = Random(5)
    factors = [factor_model(rng, [3, 2, 3], "paths", 1, 1) for _ in range(6)]
    for g, h in [*neighbours(5, 30, cyclic=cyclic), *((g, altered(rng, g, cyclic)) for g in factors)]:
        verdict = compare(g, h, keep_labels=True, cyclic=cyclic)
        if found := verdict.witness:
            sides = (found.a, *found.given), (found.b, *found.given)
        elif (found := verdict.constraint) and found.kind == "minor":
            sides = found.rows, found.columns
        else:
            continue
        holds, fails = (g, h) if found.holds_in == "G" else (h, g)
        assert covariances(holds, 1)(*sides).det() == 0 != covariances(fails, 2)(*sides).det()
        assert verdict.proved and not verdict
        seen[type(found)] += 1
    assert len(seen) == 2


def test_the_verma_constraint_is_named_by_its_regression():
    verdict = compare(VERMA, "1->2->3->4, 1->3, 1->4, 2<->4", keep_labels=True)
    assert verdict.constraint == ("errors", ("1",), ("4",), "G")
    assert (verdict.submodel, verdict.proved, verdict.submodel_proved) == ("G", True, True)


def test_a_constraint_that_is_no_minor_is_named_by_its_covariances():
    pentad = Graph(product("fg", "12345"), hidden=["f", "g"])
    verdict = compare(pentad, Graph(bidirected=combinations("12345", 2)), keep_labels=True)
    kind, rows, columns, side = verdict.constraint
    assert (kind, list(zip(rows, columns)), side) == ("relation", list(combinations("12345", 2)), "G")
    assert (verdict.submodel, verdict.proved) == ("G", False)


def test_a_model_may_lie_in_the_closure_alone():
    # The instrument 1 is cut off, so no coefficient of 2 -> 4 can be solved for.
    assert compare("1<->3<->4, 2<->3, 2<->4, 1, 2", "2->4->3, 1<->2<->3, 2<->4").submodel == "G"
    assert compare("1<->3<->2<->4<->3", "1<->3<->2->4->3, 1<->2<->4").submodel == "G"


def test_a_pattern_never_proves_what_the_algebra_denies(monkeypatch):
    proofs = [(g, h) for g, h in neighbours(6, 600, most_hidden=1) if same_pattern(g, h)]
    monkeypatch.setattr(inclusion, "same_pattern", lambda *_: False)
    assert len(proofs) > 20 and all(inclusion.equivalent(variety(g), variety(h)).holds for g, h in proofs)


@pytest.mark.parametrize("cyclic", [False, True])
def test_equivalent_graphs_have_one_profile_and_are_found_under_other_names(monkeypatch, cyclic):
    monkeypatch.setattr(matching, "pattern_relabelling", lambda *_: None)
    monkeypatch.setattr(matching, "likely_relabelling", lambda *_: None)
    rng, found = Random(7), 0
    factors = [
        factor_model(rng, [2, 3, 4], kind, k % 2, k % 3) for k in range(6) for kind in ("paths", "correlated")
    ]
    for g, h in [*neighbours(8, 60, cyclic=cyclic), *((g, altered(rng, g)) for g in factors * 4)]:
        if compare(g, h, keep_labels=True, cyclic=True):
            assert variety(g).profile(0).fine_colours == variety(h).profile(1).fine_colours
            other = under_other_names(rng, h)
            names = compare(g, other, cyclic=True).relabelling
            assert compare(
                renamed(g, names | {v: f"h{v}" for v in g.hidden}), other, keep_labels=True, cyclic=True
            )
            found += 1
    assert found > 12


def test_the_search_agrees_with_trying_every_relabelling():
    seen = Counter()
    for g, h in neighbours(9, 150, [4, 5], most_hidden=1):
        first, second = variety(g), variety(under_other_names(Random(0), h))
        if first.dimension == second.dimension:
            images = permutations(range(len(first.nodes)))
            truth = any(inclusion.equivalent(first, second, None, image).holds for image in images)
            assert matching.relabelling(first, second).holds == truth
            seen[truth] += 1
    assert min(seen[True], seen[False]) > 10


def test_the_search_is_complete_without_its_invariants(monkeypatch):
    monkeypatch.setattr(matching, "pattern_relabelling", lambda *_: None)
    monkeypatch.setattr(matching, "likely_relabelling", lambda *_: None)
    rng = Random(10)
    for _ in range(40):
        g = random_mixed(rng, 5, rng.randint(0, 3), rng.randint(1, 4))
        first, second = variety(g), variety(under_other_names(rng, g))
        for some, draw in product((first, second), range(first.profile().draws)):
            some.profile(draw).colours = [[u == v for v in range(5)] for u in range(5)]
        image = matching.relabelling(first, second).image
        assert image and inclusion.equivalent(first, second, None, image).holds


def test_no_part_of_a_verdict_depends_on_the_typing_or_the_seed():
    rng = Random(11)
    for k, (g, h) in enumerate(neighbours(12, 60)):
        h = under_other_names(rng, h) if k % 2 else h
        assert compare(retyped(rng, g), retyped(rng, h), seed=k) == compare(g, h)


@pytest.mark.parametrize(
    ("g", "h", "relation"),
    [
        (VERMA, VERMA, "same"),
        ("a<->b", "a->b", "equivalent"),
        ("a<->b<->c", "a->b<-c", "equivalent"),
        ("z->x->y, x<->y", "z->x->y, z->y", "equivalent"),
        ("dag{u [latent] u->2 u->4 1->2->3->4 1->3}", VERMA, "equivalent"),
        ("dag{m [latent] a->m->b->c}", "a->b->c", "equivalent"),
        ("f =~ a + b + c + d", "g =~ d + c + b + a", "equivalent"),
        ("a->b->c->a", "a->c->b->a", "equivalent"),
        ("f =~ a + b + c + d", "g =~ w + x + y + z", "isomorphic"),
        ("f =~ a + b + c + d", "a->b, a->c, a->d", "none"),
        (VERMA, "a->b", "none"),
    ],
)
def test_simple_verdicts_are_proved(g, h, relation):
    verdict = compare(g, h, cyclic=True)
    assert (verdict.relation, verdict.proved, verdict.algebraic) == (relation, True, True)
    assert verdict.distance is verdict.reversed_edges is None


@pytest.mark.parametrize(
    ("g", "h", "reason"),
    [
        (VERMA, "a->b->c", "observed nodes differ: 4 in G, 3 in H"),
        ("a<->b<->c", "x->y->z", "covariances that vanish differ: 1 in G, 0 in H"),
        ("a<->b<->c<->d", "w<->x, w<->y, w<->z", "nodes of degree 3 in the skeletons differ: 0 in G, 1 in H"),
        ("f =~ a + b + c + d", VERMA, "the dimensions differ: 8 in G, 9 in H"),
        ("f =~ a + b + c + d", "w->x->y->z, w->y", "3 × 3 minors that vanish differ: 0 in G, 2 in H"),
    ],
)
def test_the_reason_is_the_simplest(g, h, reason):
    assert compare(g, h).reason.endswith(reason)


def loop(*order):
    """Four nodes in a feedback loop. Reversing it keeps the equations, and only Macaulay2 shows that."""
    return Graph(zip(order, order[1:] + order[:1]))


def test_macaulay2_says_yes_and_no_where_linear_algebra_cannot(monkeypatch):
    monkeypatch.setattr(inclusion, "_refuted", lambda *_: None)
    monkeypatch.setattr(inclusion, "_by_union", lambda *_: None)
    monkeypatch.setattr(inclusion, "_by_minors", lambda *_: None)
    g = variety(loop(1, 2, 3, 4))
    assert not inclusion.point_fibre(g, g, None, Budget()).is_settled
    assert inclusion.equivalent(g, variety(loop(4, 3, 2, 1)))[:2] == (True, False)
    pentads = [
        variety(Graph(product("fg", five), "fg123456", hidden=["f", "g"])) for five in ("12345", "12346")
    ]
    pentads = [
        variety(some.graph.replace(bidirected=[(x, y) for y in "123456" if y != x]))
        for some, x in zip(pentads, "65")
    ]
    assert not inclusion.point_fibre(*pentads, None, Budget()).is_settled
    assert inclusion.equivalent(*pentads)[:2] == (False, False)


def test_dense_loops_with_one_independence_need_no_basis(monkeypatch):
    monkeypatch.setattr(inclusion, "_solvable", None)
    g = "1->2->1->3->2, 1->4->2->6->2, 1->6->5->1->7->2, 3->4->3->5->7->4, 3->7->6, 2<->4"
    h = "1->5->2->6->1->6->2, 3->5->3, 4->2, 4->3, 4->6->5->6->7->1, 5->7->2, 7->3, 7->4, 7->6, 2<->4"
    verdict = compare(g, h, cyclic=True)
    assert (verdict.relation, verdict.proved) == ("isomorphic", True)


@pytest.mark.parametrize("pairs", [150, pytest.param(3000, marks=pytest.mark.sweep)])
def test_common_minors_agree_with_solving_for_the_parameters(pairs):
    rng, seen = Random(0), Counter()
    for _ in range(pairs):
        n = rng.choice((4, 5))
        graph = random_mixed(rng, n, n * (n - 1) // 2 - rng.randint(2, 3), 1, 0, True)
        g, h = variety(graph), variety(altered(rng, graph, True))
        if g.nodes == h.nodes and g.dimension == h.dimension and (found := inclusion._by_minors(g, h, None)):
            assert found.holds == inclusion._solvable(g, h, None, Budget())
            seen[found.holds] += 1
    assert seen[True] > pairs / 30 and seen[False]


def test_the_prime_grows_with_the_bound(monkeypatch):
    monkeypatch.setattr("dagiso_cli.equivalence.general.inclusion.FIRST_BITS", 64)
    g = variety(loop(*range(8)))
    linear, whole = (inclusion.point_fibre(g, g, None, Budget(), whole) for whole in (False, True))
    assert linear.size * g.model.size / linear.prime < 2**-70
    assert whole.size * g.model.size * 3**whole.unknowns / whole.prime < 2**-70


def test_a_test_that_does_not_finish_is_no_verdict():
    with pytest.raises(EngineError, match="out of time"):
        compare(loop(1, 2, 3, 4), loop(4, 3, 2, 1), cyclic=True, budget=Budget(1e-9))


def test_a_laborious_inclusion_is_left_undecided_and_the_verdict_stands(monkeypatch):
    pair = (
        Graph(loop(4, 3, 2, 1).edges, range(1, 7)),
        loop(1, 2, 3, 4).replace(nodes=range(1, 7), bidirected=["56"]),
    )
    assert compare(*pair, cyclic=True).submodel == "G"
    monkeypatch.setattr(inclusion, "_MAX_EFFORT", 0)
    verdict = compare(*pair, cyclic=True)
    assert (verdict.relation, verdict.submodel) == ("none", None)


def test_the_ideal_method_proves_what_points_suggest():
    pair = "1->2->3->4->1->5<-3", "4->3->2->1->4, 1->5<-3"
    assert [compare(*pair, cyclic=True, method=method).proved for method in ("random", "ideal")] == [
        False,
        True,
    ]
    assert compare(VERMA, "d->c->b->a, d->b, c<->a", method="ideal").relation == "isomorphic"
    assert not compare(VERMA, "z->x->y->w, x<->y, y<->w", method="ideal")


def test_a_large_search_is_refused_but_a_renaming_is_not():
    g = Graph([(v, v + 1) for v in range(200)], bidirected=[(5, 7)])
    assert compare(g, under_other_names(Random(0), g))
    with pytest.raises(InputError, match="201 observed nodes, and the limit is 150"):
        compare(*(g.replace(bidirected=[(v, v + 1)]) for v in (5, 50)))
