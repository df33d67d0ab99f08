"""A mark means the same in every format that has attributes, and in networkx. None is dropped."""

import json
import random

import networkx
import pytest

from dagiso_cli import Dag, Graph, InputError, graph_text, read_graph, vanishing_ideal
from dagiso_cli.readers.sources import as_graph, read_source


def dot(graph, path, keyword="digraph"):
    def listed(data):
        return "[" + ", ".join(f'"{key}"="{value}"' for key, value in data.items()) + "]"

    lines = [f"{v} {listed(data)}" for v, data in graph.nodes(data=True)]
    lines += [f"{a} -> {b} {listed(data)}" for a, b, data in graph.edges(data=True)]
    path.write_text(f"{keyword} {{ {'; '.join(lines)} }}")


def table(graph, path):
    rows = [{"source": v, **data} for v, data in graph.nodes(data=True) if data]
    rows += [{"source": a, "target": b, **data} for a, b, data in graph.edges(data=True)]
    titles = list(dict.fromkeys(["source", "target", *(key for row in rows for key in row)]))
    lines = [titles, *([row.get(title, "") for title in titles] for row in rows)]
    path.write_text("".join(";".join(map(str, line)) + "\n" for line in lines))


WRITERS = {
    "networkx": None,
    "graphml": networkx.write_graphml,
    "gml": networkx.write_gml,
    "node-link": lambda graph, path: path.write_text(json.dumps(networkx.node_link_data(graph))),
    "adjacency": lambda graph, path: path.write_text(json.dumps(networkx.adjacency_data(graph))),
    "dot": dot,
    "csv": table,
}


@pytest.fixture(params=WRITERS)
def carried(request, tmp_path):
    """a -> b -> c with attributes on b and on b -> c, written in one of the formats and read."""

    def run(node=(), edge=()):
        graph = networkx.DiGraph([("a", "b"), ("b", "c", dict(edge))])
        graph.nodes["b"].update(node)
        if not WRITERS[request.param]:
            return as_graph(graph)
        WRITERS[request.param](graph, tmp_path / "g")
        return read_source(tmp_path / "g")

    return run


CHAIN = Graph([("a", "b"), ("b", "c")])
NODE_MARKS = {
    "hidden": [
        {"latent": True}, {"Latent": "yes"}, {"hidden": 1}, {"is_latent": True}, {"unmeasured": True},
        {"observed": False}, {"observed": "no"}, {"isObserved": 0.0}, {"measured": False}, {"type": "latent"},
        {"nodeType": "LATENT"}, {"role": "unobserved"}, {"status": "Latent variable"}, {"note": "latent"},
    ],
    "selected": [{"selected": True}, {"selection": 1}, {"type": "selection"}, {"role": "selected"}],
    "": [
        {"latent": False}, {"latent": "NaN"}, {"observed": True}, {"observed": "high"}, {"latency": 1},
        {"type": "observed confounder"}, {"role": "confounder"}, {"observations": 1}, {"selected": 0},
    ],
}  # fmt: skip
EDGE_MARKS = {
    "bidirected": [
        {"type": "bidirected"}, {"edge_type": "<->"}, {"kind": "Bi-directed"}, {"bidirected": True},
        {"dir": "both"}, {"label": "<->"}, {"description": "U"}, {"arrow": "both"}, {"op": "~~"},
        {"heads": 2},
        {"type": "bidirected", "directed": True}, {"endpoint1": "ARROW", "endpoint2": "ARROW"},
    ],
    "undirected": [{"type": "undirected"}, {"directed": False}, {"dir": "none"}, {"arrowhead": "none"}],
    "edges": [
        {"type": "directed"}, {"type": "direct"}, {"type": "indirect"}, {"bidirected": False}, {"lag": 0},
        {"remark": "--"}, {"weight": -0.5}, {"arrowtail": "normal"}, {"p": "<0.05"}, {"arrow": "last"},
    ],
}  # fmt: skip


@pytest.mark.parametrize("kind", NODE_MARKS)
def test_marks_on_nodes(carried, kind):
    for attributes in NODE_MARKS[kind]:
        assert carried(node=attributes) == CHAIN.replace(**{kind: ["b"]} if kind else {}), attributes


@pytest.mark.parametrize("kind", EDGE_MARKS)
def test_marks_on_edges(carried, kind):
    graph = CHAIN if kind == "edges" else CHAIN.replace(edges=[("a", "b")], **{kind: [("b", "c")]})
    for attributes in EDGE_MARKS[kind]:
        assert carried(edge=attributes) == graph, attributes


def test_an_arrow_drawn_backwards(carried):
    for attributes in {"dir": "back"}, {"dir": "back", "type": "directed"}, {"type": "<--"}:
        assert carried(edge=attributes) == Graph([("a", "b"), ("c", "b")])


def test_a_doubtful_mark_on_a_node_is_refused(carried):
    for key, value in [
        ("latents", True), ("latnet", 1), ("hiden", "true"), ("latent", "flase"), ("obsreved", False),
        ("not_observed", True), ("selectd", True), ("type", "latnet"), ("kind", "unobserved confounder"),
    ]:  # fmt: skip
        with pytest.raises(InputError, match=f"node b has {key}=.*no known mark"):
            carried(node={key: value})


def test_a_doubtful_mark_on_an_edge_is_refused(carried):
    for attributes in [
        {"type": "bidirectd"}, {"type": "undirceted"}, {"bidirectd": True}, {"type": "confounding"},
        {"confounded": True}, {"latent": True}, {"type": "unobserved"}, {"type": "<=>"}, {"type": "o->"},
        {"lag": 1}, {"dir": "up"}, {"arrowhead": "odot"}, {"direction": "reverse"}, {"directed": "maybe"},
        {"arrows": "to, from"}, {"type": "cov"}, {"type": "undirected", "bidirected": True},
    ]:  # fmt: skip
        with pytest.raises(InputError, match=r"b (o?->|--o) c "):
            carried(edge=attributes)


@pytest.mark.parametrize("write", [None, networkx.write_gml, WRITERS["node-link"]])
def test_latent_nodes_listed_on_the_graph(tmp_path, write):
    def carried(**attributes):
        graph = networkx.DiGraph(CHAIN.edges, **attributes)
        if write:
            write(graph, tmp_path / "g")
        return as_graph(tmp_path / "g" if write else graph)

    assert carried(latent=["a", "b"]).hidden == ("a", "b")
    assert carried(latent_nodes=["b"], name="a", selection="bic", n_latent=1).hidden == ("b",)
    for attributes in {"latnet": ["b"]}, {"observed": ["a", "c"]}, {"hidden": ["z"]}:
        with pytest.raises(InputError, match="is not"):
            carried(**attributes)


def random_graph(rng):
    names = rng.sample(["1", "2", "10", "a b", "latent", "undirected", "é", "x"], rng.randint(3, 7))
    edges, bidirected, undirected = ([rng.sample(names, 2) for _ in range(rng.randint(0, 3))] for _ in "abc")
    hidden, selected = (rng.sample(names, rng.randint(0, 2)) for _ in "ab")
    return Graph(edges, names, bidirected=bidirected, undirected=undirected, hidden=hidden, selected=selected)


def test_conversions_keep_every_mark(tmp_path):
    rng = random.Random(0)
    for graph in (random_graph(rng) for _ in range(100)):
        assert Graph.from_networkx(graph.to_networkx()) == graph
        for file_format in "json", "dot", "dagitty":
            assert read_source(graph_text(graph, file_format)) == graph
        for name in "graphml", "gml", "node-link":
            WRITERS[name](graph.to_networkx(), tmp_path / "g")
            assert read_source(tmp_path / "g") == graph


def test_networkx_graphs_of_other_libraries():
    pgmpy = networkx.DiGraph(CHAIN.edges)
    pgmpy.latents = {"b"}
    assert as_graph(pgmpy).hidden == ("b",)
    pydot = networkx.MultiDiGraph([("a", "b", {"dir": '"both"'}), ("b", "c")], edge={"dir": "back"})
    assert as_graph(pydot) == Graph([("c", "b")], bidirected=[("a", "b")])
    keyed = networkx.MultiDiGraph([("a", "b", "directed", {}), ("a", "b", "bidirected", {})])
    for form in (
        keyed,
        json.dumps(networkx.node_link_data(keyed)),
        json.dumps(networkx.to_dict_of_dicts(keyed), default=dict),
    ):
        assert as_graph(form) == Graph([("a", "b")], bidirected=[("a", "b")])
    with pytest.raises(InputError, match="a Dag has nothing hidden"):
        Dag.from_networkx(pgmpy)
    with pytest.raises(InputError, match=r"DiGraph, not networkx\.Graph"):
        as_graph(networkx.Graph(CHAIN.edges))


@pytest.mark.parametrize(
    "text",
    [
        "dag{ s [selected]; a->s; b->s }",
        "digraph{ s [s]; a->s; b->s }",
        "Graph Nodes:\na;b;[s]\n\nGraph Edges:\n1. a --> s\n2. b --> [s]\n",
        '{"edges": [["a", "s"], ["b", "s"]], "selected": ["s"]}',
    ],
)
def test_selection_is_kept_and_has_no_model(text):
    assert read_graph(text) == Graph([("a", "s"), ("b", "s")], selected=["s"])
    with pytest.raises(InputError, match="node s is selected"):
        vanishing_ideal(text)
    with pytest.raises(InputError, match="unselected"):
        graph_text(text, "d6")


def test_dagittys_short_mark_in_a_digraph_gives_the_tetrads():
    assert len(vanishing_ideal("digraph { u [u] u->a u->b u->c u->d }").generators) == 2
