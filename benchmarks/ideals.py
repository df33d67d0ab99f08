"""`dagiso saturate` beside GraphicalModels' `gaussianVanishingIdeal`, at its best setting and node order.

Without SETS it measures three graphs each of named, seven and mixed. The sets named, dense and stalls are
read from $DAGISO_SHARED/ideals, and the random ones are drawn from the seed.
"""

import json
import os
import random
import re
import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import click
import networkx as nx

from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed
from dagiso_cli import Budget, Dag, EngineError, Graph, graph_text, read_graph
from dagiso_cli.algebra import engine
from dagiso_cli.algebra.installation import find_macaulay2
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.models.model import Model
from dagiso_cli.rings.terms import Terms, parse, renamed

PEER = """
needsPackage "GraphicalModels";
R = gaussianRing {graph};
I = gaussianVanishingIdeal(R, OldVersion => {old});
covariances = select(gens ring I, x -> match("^s_", toString x));
hidden = select(covariances, x -> any(last baseName x, v -> member(v, {hidden})));
if #hidden > 0 then I = eliminate(hidden, I);
scan(I_*, f -> print toString f);
"""
HIDDEN = {
    "one factor, 8 indicators": ("h->a, h->b, h->c, h->d, h->e, h->f, h->i, h->j", "h"),
    "two factors, 6 indicators": (", ".join(f"g->{v}<-h" for v in range(6)), "gh"),
    "two factors, 7 indicators": (", ".join(f"g->{v}<-h" for v in range(7)), "gh"),
    "three linked factors": ("x->y->z, x->z, a<-x->b, x->c, d<-y->e, y->f, i<-z->j", "xyz"),
    "confounded chain": ("a->b->c->d->e->f, b<->d, c<->f", ""),
}
SHARED = Path(os.environ.get("DAGISO_SHARED", "no-such-folder"))


class Case(NamedTuple):
    name: str
    graph: Graph
    max_degree: int | None = None


def named(_: random.Random) -> Iterator[Case]:
    return (Case(path.stem, read_graph(str(path))) for path in sorted(SHARED.glob("ideals/*.json")))


def listed(name: str) -> Iterator[Case]:
    for path in SHARED.glob(f"ideals/{name}.tsv"):
        for k, line in enumerate(path.read_text().splitlines()[1:], 1):
            yield Case(str(k), read_graph(line.partition("\t")[0]))


def sparse(rng: random.Random) -> Iterator[Case]:
    for k in range(20):
        n = 10 + k % 5
        yield Case(f"{k + 1}: {n} nodes", random_dag(rng, n, round(1.3 * n)))


def seven(rng: random.Random) -> Iterator[Case]:
    """Uniform among the labelled DAGs: one with m topological orders is kept once in m times."""
    for k in range(1, 121):
        while True:
            dag = Dag.from_arcs(7, [pair for pair in combinations(range(7), 2) if rng.random() < 0.5])
            most = 1 / (1 - rng.random())
            if sum(1 for _ in islice(nx.all_topological_sorts(dag.to_networkx()), int(most) + 1)) <= most:
                break
        yield Case(f"{k}: {len(dag.arcs)} edges", dag)


def mixed(rng: random.Random) -> Iterator[Case]:
    """Half of them are bow-free."""
    for k in range(40):
        n = 5 + k // 2 % 2
        pairs = list(combinations(range(n), 2))
        arcs = [pair for pair in pairs if rng.random() < 0.5]
        free, chance = (pairs, 0.25) if k % 2 else ([pair for pair in pairs if pair not in arcs], 0.6)
        both = [pair for pair in free if rng.random() < chance]
        yield Case(f"{k + 1}: {n} nodes", Graph.from_arcs([str(v + 1) for v in range(n)], arcs, both))


def hidden(_: random.Random) -> Iterator[Case]:
    return (
        Case(name, read_graph(text).replace(hidden=list(nodes))) for name, (text, nodes) in HIDDEN.items()
    )


def low_degrees(rng: random.Random) -> Iterator[Case]:
    yield from (Case(f"{k}: 13 nodes, degree 4", random_dag(rng, 13, 17), 4) for k in range(1, 11))
    for name, degree in ("child", 3), ("alarm", 2), ("hailfinder", 2):
        for path in SHARED.glob(f"corpus/networks/{name}.json"):
            yield Case(f"{name}, degree {degree}", read_graph(str(path)), degree)


SETS: dict[str, Callable[[random.Random], Iterator[Case]]] = {
    "named": named,
    "sparse": sparse,
    "dense": lambda _: listed("dense"),
    "seven": seven,
    "stalls": lambda _: listed("mixed"),
    "mixed": mixed,
    "hidden": hidden,
    "low": low_degrees,
}


def saturate(case: Case, limit: float) -> Run:
    options = ["--max-degree", case.max_degree] if case.max_degree else []
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(graph_text(case.graph, "json"))
        file.flush()
        return timed([DAGISO, "saturate", file.name, "--format", "json", *options], limit)


def peer_programs(graph: Graph) -> Iterator[tuple[str, list[int]]]:
    """Each setting under three topological orders, with the position of each of the peer's nodes."""
    rng = random.Random(0)
    for _ in range(3):
        dag = graph.subdivision
        rank = {name: rng.random() for name in dag.nodes}
        names = list(nx.lexicographical_topological_sort(dag.to_networkx(), rank.get))
        yield _program(dag, names, old=True)
        yield _program(dag, names, old=False)
        if graph.bidirected:
            yield _program(graph, [name for name in names if name in graph.position], old=False)


def _program(graph: Graph, names: list[str], old: bool) -> tuple[str, list[int]]:
    def numbers(value: object) -> str:
        if isinstance(value, tuple):
            return "{" + ", ".join(map(numbers, value)) + "}"
        return str(names.index(str(value)) + 1)

    text = f'digraph({numbers(tuple(names))}, {numbers(tuple(graph.edges))}, EntryMode => "edges")'
    if graph.bidirected:
        text = f"mixedGraph({text}, bigraph {numbers(tuple(graph.bidirected))})"
    program = PEER.format(graph=text, old=str(old).lower(), hidden=numbers(tuple(graph.hidden)))
    return program, [graph.position[name] for name in names]


def peer(graph: Graph, limit: float) -> tuple[float, list[Terms] | None]:
    """Its best time, or the limit. Each run is stopped at the best time so far."""
    generators = None
    for program, positions in peer_programs(graph):
        with tempfile.NamedTemporaryFile("w", suffix=".m2") as script:
            script.write(program)
            script.flush()
            run = timed([find_macaulay2(), "--script", script.name], limit)
        if run.status == 0:
            lines = re.sub(r"s_\((\d+),(\d+)\)", r"s_\1_\2", run.output.decode()).split()
            limit, generators = run.seconds, [renamed(f, positions) for f in map(parse, lines) if f]
    return limit, generators


def agreement(model: Model, ours: list[Terms], theirs: list[Terms], limit: float) -> str:
    """Our generators vanish on the model, and the peer's lie in the ideal that ours generate."""
    program = render("containment", generators=ours, tested=theirs, **matrix_values(model.graph, False))
    try:
        is_contained = not theirs or (ours and not engine.run(program, Budget(limit)))
    except EngineError:
        return "not checked in time"
    if not is_contained or not all(map(model.vanishes, ours)):
        raise AssertionError(f"dagiso and the peer disagree on {model.graph}")
    return "yes"


def measure(title: str, cases: list[Case], limit: float, peer_limit: float) -> None:
    runs: list[Run] = []
    ratios: list[float] = []

    def row(case: Case) -> list[object]:
        graph = Model(case.graph).graph
        runs.append(run := saturate(case._replace(graph=graph), limit))
        ours = list(map(parse, json.loads(run.output)["generators"])) if run.status == 0 else None
        cells: list[object] = [case.name, "", "unfinished", ""]
        if ours is not None:
            cells[1:] = len(ours), run.seconds, run.cpu_seconds
        if not peer_limit or case.max_degree:
            return cells
        seconds, theirs = peer(graph, peer_limit)
        cells.append("unfinished" if theirs is None else seconds)
        if ours is not None:
            # A peer that was stopped counts at the limit, so the mean is a lower bound.
            ratios.extend([seconds / run.seconds] * (seconds >= 2))
            cells.append(f"{'> ' * (theirs is None)}{seconds / run.seconds:.1f}")
            cells.append("" if theirs is None else agreement(Model(graph), ours, theirs, limit))
        return cells

    header = [title, "generators", "dagiso, s", "CPU, s", *["peer, s", "ratio", "agree"] * bool(peer_limit)]
    print_table(header, map(row, cases))
    within = [sum(run.status == 0 and run.seconds <= s for run in runs) for s in (5, 10, limit)]
    print(
        f"Of {len(runs)}, {within[0]} within 5 s, {within[1]} within 10 s, {within[2]} within the limit.",
        end=" ",
    )
    print(f"Median {median(run.seconds for run in runs):.2f} s.")
    if ratios:
        print(
            f"Geometric mean of {len(ratios)} ratios, where the peer needs 2 s: {geometric_mean(ratios):.1f}."
        )
    print()


def census() -> None:
    """The whole table of six nodes, on one core. A class that takes over 5 s makes the status 3."""
    run = timed(
        [DAGISO, "classify", "--dags", 6, "--ideals", "--timeout", 5, "--jobs", 1, "--format", "json"]
    )
    complete = sum(json.loads(line)["complete"] for line in run.output.splitlines())
    print_table(["six", "complete within 5 s each", "s", "CPU, s"], [[2201, complete, *run[:2]]])


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, type=click.Choice([*SETS, "six"]))
@click.option("--seed", default=2027)
@click.option("--count", type=int, help="Measure only the first so many graphs of each set.")
@click.option("--limit", default=20.0, help="Seconds for dagiso.")
@click.option("--peer-limit", default=2.0, help="Seconds for each of the peer's runs. 0 leaves the peer out.")
def main(sets: tuple[str, ...], seed: int, count: int | None, limit: float, peer_limit: float) -> None:
    for name in sets or ("named", "seven", "mixed"):
        if name == "six":
            census()
        elif cases := list(islice(SETS[name](random.Random(seed)), count if sets else count or 3)):
            measure(name, cases, limit, peer_limit)


if __name__ == "__main__":
    main()
