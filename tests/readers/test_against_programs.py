"""Generated DOT and dagitty code means what Graphviz and dagitty take it to mean."""

import json
import random
import re
import subprocess

import pytest

from dagiso_cli.errors import InputError
from dagiso_cli.readers.sources import read_source

pytestmark = pytest.mark.heavy


def parts(graph):
    pairs = [set(map(frozenset, edges)) for edges in (graph.bidirected, graph.undirected)]
    return set(graph.nodes), set(graph.edges), *pairs, set(graph.hidden), set(graph.selected)


def expected(nodes, edges, hidden=(), selected=()):
    """As `parts`, from triples such as (a, "<-", b); None if there is a self-loop or nothing is observed."""
    if any(a == b for a, _, b in edges) or set(nodes) <= set(hidden):
        return None
    arrows = {(a, b) if mark == "->" else (b, a) for a, mark, b in edges if mark in ("->", "<-")}
    pairs = [{frozenset((a, b)) for a, mark, b in edges if mark == kind} for kind in ("<->", "--")]
    return set(nodes), arrows, *pairs, set(hidden), set(selected)


def read_or_none(text):
    try:
        return parts(read_source(text))
    except InputError:
        return None


def random_dot(rng):
    strict, is_directed = rng.random() < 0.4, rng.random() < 0.8
    arrow = " -> " if is_directed else " -- "

    def style():
        choices = ["dir=back", "dir=both", "dir=none", "dir=forward", "arrowhead=none", "arrowtail=none"]
        choices += ['dir=""', "arrowhead=vee", "color=red", *["key=k", "key=j"] * (not strict)]
        return f" [{rng.choice(', ;').join(rng.sample(choices, rng.randint(1, 2)))}]"

    def end(names, depth):
        if depth < 3 and rng.random() < 0.25:
            return rng.choice(["", "subgraph ", f"subgraph s{names[0]} ", "subgraph t "]) + block(
                names, depth + 1
            )
        a, b = rng.choices(names, k=2)
        return rng.choice([a, a, f'"{a}"', f"{a}:n", f"{a}, {b}"])

    def statement(names, depth):
        kind = rng.random()
        if kind < 0.2:
            return "edge" + style()
        if kind < 0.3:
            return f"{rng.choice(['node', *names])} [latent={rng.choice(['true', 'false'])}]"
        if kind < 0.55 or len(names) < 2:
            return end(names, depth)
        halves = rng.sample([names[: len(names) // 2], names[len(names) // 2 :]], 2)
        return arrow.join(end(half, depth) for half in halves) + style() * rng.randrange(2)

    def block(names, depth):
        return (
            "{" + "; ".join(statement(names, depth) for _ in range(rng.randint(1, 6 - 3 * bool(depth)))) + "}"
        )

    return "strict " * strict + "di" * is_directed + "graph " + block("abcdef", 0)


def as_drawn(picture):
    nodes = {node["_gvid"]: node for node in picture.get("objects", [])[picture["_subgraph_cnt"] :]}
    edges = []
    for edge in picture.get("edges", []):
        direction = edge.get("dir") or ("forward" if picture["directed"] else "none")
        tail = direction in ("back", "both") and edge.get("arrowtail") != "none"
        head = direction in ("forward", "both") and edge.get("arrowhead") != "none"
        mark = ["--", "->", "<-", "<->"][head + 2 * tail]
        edges.append((nodes[edge["tail"]]["name"], mark, nodes[edge["head"]]["name"]))
    hidden = [node["name"] for node in nodes.values() if node.get("latent") == "true"]
    return expected([node["name"] for node in nodes.values()], edges, hidden)


def test_dot_means_what_it_does_in_graphviz():
    rng, compared = random.Random(0), 0
    for text in (random_dot(rng) for _ in range(400)):
        drawn = subprocess.run(["dot", "-Tdot_json"], input=text, capture_output=True, text=True, check=True)
        answer = as_drawn(json.loads(drawn.stdout))
        assert read_or_none(text) == answer, text
        compared += answer is not None
    assert compared > 250


def random_dagitty(rng):
    def end(names, depth):
        if depth < 2 and rng.random() < 0.3:
            return "{" + body(names, depth + 1) + "}"
        return rng.choice(["{}", '"{}"', "{}.1"]).format(rng.choice(names))

    def statement(names, depth):
        if len(names) < 3 or rng.random() < 0.3:
            marks = ["latent", "u", "l", "unobserved", "s", "selected", "e", "outcome", "a", 'pos="1,2"']
            return rng.choice(names) + f" [{','.join(rng.sample(marks, 2))}]" * (rng.random() < 0.3)
        first, *rest = (end(names[i::3], depth) for i in rng.sample(range(3), rng.randint(2, 3)))
        steps = "".join(rng.choice(["->", " <- ", "<->", " -- "]) + other for other in rest)
        return first + steps + " [beta=.5]" * rng.randrange(2)

    def body(names, depth):
        return rng.choice([" ", ";", "\n"]).join(statement(names, depth) for _ in range(rng.randint(1, 4)))

    return rng.choice(["dag {{ {} }}", "pdag g{{{}}}", "{} y -> z"]).format(body("abcdefghi", 0))


def test_dagitty_code_means_what_it_does_in_dagitty(tmp_path):
    rng = random.Random(0)
    texts = [random_dagitty(rng) for _ in range(300)]
    (tmp_path / "in.json").write_text(json.dumps(texts))
    script = 'for (x in jsonlite::fromJSON("in.json")) cat(dagitty::dagitty(x), "\\f")'
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    for text, written in zip(texts, done.stdout.split("\f")[:-1], strict=True):
        nodes = dict(re.findall(r"(?m)^([\w.]+)(?: \[(.*)\])?$", written))
        edges = re.findall(r"(?m)^(\S+) (->|<->|--) (\S+)", written)
        marked = ([name for name in nodes if mark in nodes[name]] for mark in ("latent", "selected"))
        (tmp_path / "g.dagitty").write_text(text)
        assert read_or_none(tmp_path / "g.dagitty") == expected(nodes, edges, *marked), text
