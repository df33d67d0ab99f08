from itertools import combinations
from math import factorial
from random import Random

import igraph
import networkx as nx
import pytest
from oracles import colliders, pattern, relabelled_patterns, shrikhande_and_rook
from zoo import EXAMPLE_2, VERMA, all_dags, chain, disguised, numbered, random_dag, random_polytree

from dagiso_cli.errors import InputError
from dagiso_cli.graphs import canonical, labelling
from dagiso_cli.graphs.canonical import dag_from_id, model_id
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.model_class import ModelClass


def divisors(n):
    return Dag.from_arcs(n, [(u - 1, v - 1) for u, v in combinations(range(1, n + 1), 2) if v % u == 0])


# Users store ids. If one of these fails, restore the old behaviour or change the prefix: never the value.
GOLDEN = [
    (numbered(1), "m1-1-0"),
    (numbered(3, 12, 32), "m1-3-48"),
    (chain(3), "m1-3-e4"),
    (EXAMPLE_2, "m1-4-7ac8"),
    (VERMA, "m1-5-330480"),
    (colliders(nx.complete_graph(4)), "m1-10-b02306815000000000000000"),
    (divisors(16), "m1-16-7fffac4ecc088149e400e8008005900080020008800080000000000000000000"),
    (divisors(17), "m1-17-1ecc333dba128d32e5bc5f2a5bb2f6fefc9fa4c68df49e4b35250918d8460f66"),
    (
        colliders(nx.petersen_graph()),
        "m1-25-cd2ce154e4a9204cfe3cb436d98847320dc09c3fb668749e49a195dd8213af90",
    ),
    (chain(64), "m1-64-c99824e83f7964ef012c7a37cf18dc795716582cae7c5fee2c3aa1f403383f26"),
    (chain(65), "m1-65-1f944b357aa738d9ae007f715fccf4257f64093e228abbb20815cac120e8bca1"),
    (divisors(300), "m1-300-b0a45c83db8d36ecb48fae1a3c907b3636a81f2a5392f03f37cc3daa511a8791"),
    (shrikhande_and_rook()[0], "m1-64-a9f107d949060d408303219895eb9fa5182fec7d4063732f54a3825ff0b4645a"),
    (shrikhande_and_rook()[1], "m1-64-273caf4f4f1e041dbe1489b7b4bca363211139ba68041f480408e248131a2c9c"),
    (
        colliders(nx.balanced_tree(3, 4)),
        "m1-241-269241abc6792133402cbe7763d0874d0be24fb44247dcc71e4becc979b63ae8",
    ),
    (
        colliders(nx.disjoint_union_all(map(nx.cycle_graph, [3, 4, 4, 5, 30]))),
        "m1-92-47928023206f6ca85f605da80b76489c3b3398c2721faa91b6e359c93b849fa2",
    ),
    (
        colliders(nx.complete_bipartite_graph(2, 166)),
        "m1-500-2e295088c7d8b103dad68e417747f0d90e52661a64daa1387019b875577eae6e",
    ),
    (
        colliders(nx.complete_bipartite_graph(2, 167)),
        "m1-503-4b2b24fb10d29d59d66354d7b6467d62ce5157e38d561aebef74e41092e15ece",
    ),
    (
        colliders(nx.complete_bipartite_graph(4, 101)),
        "m1-509-9c1ad0c428ea7e7683eb55d6c99abee074f84ba3bf9bb8aa09093486b73fd43e",
    ),
    (
        colliders(nx.complete_bipartite_graph(5, 101)),
        "m1-611-92331985a282d99298a592dd3551d2139d2b61bf3879821355213518e547649b",
    ),
]


@pytest.mark.parametrize(("dag", "expected"), GOLDEN, ids=range(len(GOLDEN)))
def test_golden_ids(dag, expected):
    assert model_id(dag) == model_id(disguised(Random(1), dag)) == expected


@pytest.fixture(params=["whole", "taken apart", "branched"])
def any_route(request, monkeypatch):
    """Send small graphs down the routes that large ones take."""
    if request.param != "whole":
        monkeypatch.setattr(labelling, "_MAX_WHOLE", 0)
    if request.param == "branched":
        monkeypatch.setattr(labelling, "_MAX_UNBRANCHED", 0)


@pytest.mark.usefixtures("any_route")
def test_ids_and_symmetries_agree_with_brute_force():
    pairs = set()
    for dag in all_dags(4):
        model, patterns = ModelClass(dag), relabelled_patterns(dag)
        assert model.symmetries == patterns.count(pattern(dag.arcs))
        pairs.add((model.id, frozenset(patterns)))
    assert len(pairs) == len(dict(pairs)) == len({orbit for _, orbit in pairs}) == 20


@pytest.mark.usefixtures("any_route")
def test_five_nodes_have_142_classes_and_8782_labelled_models():
    arcs = list(combinations(range(5), 2))
    dags = (Dag.from_arcs(5, [arc for k, arc in enumerate(arcs) if bits >> k & 1]) for bits in range(1024))
    classes = {model.id: model for model in map(ModelClass, dags)}
    assert len(classes) == 142
    assert sum(factorial(5) // model.symmetries for model in classes.values()) == 8782


def symmetric_graph(rng, depth):
    """Copies of regular graphs, joined by unions, complements and products."""
    if not depth:
        return nx.random_regular_graph(*rng.choice([(0, 1), (1, 2), (2, 5), (2, 7), (3, 8)]), seed=rng)
    part, other = symmetric_graph(rng, depth - 1), symmetric_graph(rng, 0)
    union = nx.disjoint_union_all([part] * rng.randint(1, 3) + [other])
    if len(part) > 12:
        return union
    product = nx.convert_node_labels_to_integers(nx.cartesian_product(part, nx.path_graph(3)))
    return rng.choice([union, nx.complement(union), product])


@pytest.mark.usefixtures("any_route")
def test_symmetric_digraphs_get_one_form_and_the_count_of_plain_bliss():
    rng = Random(2)
    for _ in range(40):
        graph = symmetric_graph(rng, rng.randint(1, 3))
        n, arcs = len(graph), list(graph.to_directed().edges)[rng.randint(0, 1) :]
        shuffled = labelling.renumbered(arcs, rng.sample(range(n), n))
        forms = [labelling.renumbered(a, labelling.canonical_order(n, a)) for a in (arcs, shuffled)]
        assert forms[0] == forms[1]
        assert labelling.order_and_symmetries(n, arcs)[1] == igraph.Graph(n, arcs, True).count_automorphisms()


def test_large_random_dags_keep_their_id_in_disguise():
    rng = Random(3)
    dags = [dag for n in (70, 150, 400) for dag in (random_polytree(rng, n), random_dag(rng, n, n // 2))]
    assert all(model_id(dag) == model_id(disguised(rng, dag)) for dag in dags)
    assert len(set(map(model_id, dags))) == len(dags)


def test_huge_groups_are_counted_exactly():
    assert ModelClass(Dag.from_arcs(3001, [(0, v) for v in range(1, 3001)])).symmetries == factorial(3000)
    assert ModelClass(colliders(nx.complete_bipartite_graph(3, 200))).symmetries == 6 * factorial(200)
    assert [ModelClass(dag).symmetries for dag in shrikhande_and_rook()] == [192, 1152]


def test_a_core_may_have_a_count_too_long_for_pythons_parser():
    ring = [(v, (v + 1) % 80) for v in range(80)]
    leaves = [(v % 80, v) for v in range(80, 80 * 46)]
    assert labelling.order_and_symmetries(80 * 46, ring + leaves)[1] == 80 * factorial(45) ** 80


def test_small_ids_decode_to_their_class():
    rng = Random(4)
    for n in [*range(1, 17)] * 4:
        identifier = model_id(random_dag(rng, n, rng.randint(0, 3 * n)))
        assert model_id(dag_from_id(identifier)) == identifier


@pytest.mark.parametrize(
    ("identifier", "message"),
    [
        ("m2-4-7ac8", "not a model id"),
        ("m1-0-0", "not a model id"),
        ("m1-4-7ac", "no CPDAG"),
        ("m1-2-2", "no CPDAG"),
        ("m1-2-1", "no CPDAG"),
        ("m1-2-16", "no CPDAG"),
        ("m1-17-" + "0" * 64, "digest"),
    ],
)
def test_damaged_ids_are_refused(identifier, message):
    with pytest.raises(InputError, match=message):
        dag_from_id(identifier)


@pytest.mark.parametrize(
    ("name", "changed"),
    [("bliss_version", lambda: "1.0.99"), ("bliss_order", lambda n, arcs: list(range(n)))],
)
def test_another_build_of_bliss_gets_another_prefix(monkeypatch, name, changed):
    expected = model_id(EXAMPLE_2)
    with monkeypatch.context() as patch:
        patch.setattr(canonical, name, changed)
        patch.setattr(canonical, "id_prefix", canonical.id_prefix.__wrapped__)
        foreign = model_id(EXAMPLE_2)
    assert foreign.startswith("m1x")
    assert model_id(dag_from_id(foreign)) == expected
