"""`dagiso saturate` beside GraphicalModels' `gaussianVanishingIdeal`, at its best setting and numbering.

Without SETS it measures all but `child`, which takes about half an hour. The sets named, dense, stalls, table
and child are read from $DAGISO_SHARED/ideals, and the random ones are drawn from the seed. The set `peers` is
beside Singular and MultigradedImplicitization instead, in CPU seconds.
"""

import json
import os
import random
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, permutations
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

import click
import networkx as nx

from benchmarks import implicitization
from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed, warm
from dagiso_cli import (
    Budget,
    Dag,
    EngineError,
    Graph,
    graph_text,
    mixed_classes,
    model_of,
    read_graph,
    vanishing_ideal,
)
from dagiso_cli.exact.terms import Terms, parse, renamed
from dagiso_cli.ideals.linear.term_order import trek_weights
from dagiso_cli.ideals.macaulay2 import engine
from dagiso_cli.ideals.macaulay2.installation import find_macaulay2
from dagiso_cli.ideals.macaulay2.scripts import render, ring_values
from dagiso_cli.models.linear.model import LinearModel

PEER = """
needsPackage "GraphicalModels";
warm = elapsedTiming(R = gaussianRing {graph};
I = gaussianVanishingIdeal(R, OldVersion => {old});
covariances = select(gens ring I, x -> match("^s_", toString x));
hidden = select(covariances, x -> any(last baseName x, v -> member(v, {hidden})));
if #hidden > 0 then I = eliminate(hidden, I));
print toString first warm;
scan(I_*, f -> print toString f);
"""
HIDDEN = {
    "one factor, 6 indicators": ("h->a, h->b, h->c, h->d, h->e, h->f", "h"),
    "two linked factors, 6 indicators": ("g->h, a<-g->b, g->c, d<-h->e, h->f", "gh"),
    "two factors, 6 indicators": (", ".join(f"g->{v}<-h" for v in range(6)), "gh"),
    "two factors, 7 indicators": (", ".join(f"g->{v}<-h" for v in range(7)), "gh"),
    "three linked factors": ("x->y->z, x->z, a<-x->b, x->c, d<-y->e, y->f, i<-z->j", "xyz"),
    "confounded chain": ("a->b->c->d->e->f, b<->d, c<->f", ""),
}
FACTORS = {
    "one factor, 20 indicators": [20],
    "three factors, 9 indicators": [3] * 3,
    "five factors, 15 indicators": [3] * 5,
    "ten factors, 50 indicators": [5] * 10,
}
DENSE = [
    ("1->2->3->4->5, 1->4, 2->5, 1<->3, 1<->5", None),
    ("1->2->3->4->5, 2->5, 1<->3, 1<->4, 1<->5", None),
    ("1->2->3->5->6, 2->6, 3->6, 4->5, 1<->3, 1<->4, 1<->5, 1<->6, 2<->5, 3<->4", None),
    ("1->2->4->5->6, 1->3->4, 1->5, 2->6, 3->6", None),
    ("1->2->4->5->6, 1->3->4, 1->5, 2->6, 3->6", 4),
    ("1->3->4->1, 2->1, 2->3, 5->3, 5->4", None),
]
TIED = [("1->2->3->1", None), ("1->2->4->5, 1->3->4, 2->5", None), ("1->2->4->5, 1->3->4, 2->5", 3)]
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


def table(_: random.Random) -> Iterator[Case]:
    """The models of the table of stalls, without the network child."""
    for path in SHARED.glob("ideals/stalls.tsv"):
        for k, line in enumerate(path.read_text().splitlines()[1:], 1):
            if not (text := line.partition("\t")[0]).endswith(".json"):
                yield Case(str(k), read_graph(text, cyclic=True))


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


def five(_: random.Random) -> Iterator[Case]:
    return (Case(found.id, found.graph) for found in mixed_classes(5))


def hidden(_: random.Random) -> Iterator[Case]:
    return (
        Case(name, read_graph(text).replace(hidden=list(nodes))) for name, (text, nodes) in HIDDEN.items()
    )


def factors(_: random.Random) -> Iterator[Case]:
    """Correlated, each with indicators of its own."""
    for name, sizes in FACTORS.items():
        arrows = [(f"f{k}", f"x{k}_{i}") for k, size in enumerate(sizes) for i in range(size)]
        hubs = sorted({tail for tail, _ in arrows})
        yield Case(name, Graph(arrows, bidirected=list(combinations(hubs, 2)), hidden=hubs))


def cyclic(rng: random.Random) -> Iterator[Case]:
    for k in range(40):
        n = 4 + k % 3
        while (
            graph := Graph.from_arcs(n, rng.sample(list(permutations(range(n), 2)), n + k % 4))
        ).is_acyclic:
            pass
        yield Case(f"{k + 1}: {n} nodes", graph)


def low_degrees(rng: random.Random) -> Iterator[Case]:
    yield from (Case(f"{k}: 13 nodes, degree 4", random_dag(rng, 13, 17), 4) for k in range(1, 11))
    for name, degree in ("child", 3), ("alarm", 2), ("hailfinder", 2):
        for path in SHARED.glob(f"corpus/networks/{name}.json"):
            yield Case(f"{name}, degree {degree}", read_graph(str(path)), degree)


def textbook() -> Iterator[Case]:
    """Small and dense models, for the general tools."""

    def shared(k: int, n: int, degree: int | None = None) -> Case:
        hubs = [f"f{a}" for a in range(k)]
        graph = Graph([(h, f"x{v}") for h in hubs for v in range(n)], hidden=hubs)
        return Case(f"{k}-factor model, {n} indicators", graph, degree)

    yield from (shared(2, 7), shared(2, 8), shared(3, 7), shared(1, 10, 2), shared(2, 7, 3), shared(2, 6, 5))
    for text, degree in DENSE:
        yield Case(text, read_graph(text, cyclic=True), degree)
    for text, degree in TIED:
        yield Case(f"{text}, equal variances", read_graph(text, cyclic=True).with_equal_variances(), degree)


class Set(NamedTuple):
    cases: Callable[[random.Random], Iterator[Case]]
    limit: float = 10
    """Seconds for each run, of dagiso or of the peer."""
    compared: int = 0
    """How many of the first graphs the peer gets. On most it would spend the limit a dozen times over."""


SETS = {
    "named": Set(named, 20, 99),
    "sparse": Set(sparse, 20),
    "dense": Set(lambda _: listed("dense"), compared=2),
    "seven": Set(seven),
    "stalls": Set(lambda _: listed("mixed"), compared=1),
    "mixed": Set(mixed),
    "five": Set(five),
    "hidden": Set(hidden, compared=2),
    "factors": Set(factors),
    "cyclic": Set(cyclic),
    "low": Set(low_degrees),
    "table": Set(table, 60),
    "child": Set(lambda rng: (case for case in named(rng) if case.name == "child"), 900),
}


def saturate(case: Case, limit: float) -> Run:
    options = ["--max-degree", case.max_degree] if case.max_degree else []
    options += [] if case.graph.is_acyclic else ["--cyclic"]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(graph_text(case.graph, "json"))
        file.flush()
        return timed([DAGISO, "saturate", file.name, "--format", "json", *options], limit)


def peer_programs(graph: Graph) -> Iterator[tuple[str, list[int]]]:
    """Each setting, with the position of each of the peer's nodes. Their numbers decide its term order."""
    dag, rng = graph.subdivision, random.Random(0)
    forwards = list(nx.topological_sort(dag.to_networkx()))
    orders = [forwards[::-1], dag.nodes, forwards, *(rng.sample(forwards, len(forwards)) for _ in range(5))]
    yield from (_program(dag, names, old=True) for names in orders)
    # The newer method is far slower on DAGs, but it alone takes bidirected edges as they are.
    yield _program(dag, forwards, old=False)
    if graph.bidirected:
        yield from (_program(graph, [v for v in names if v in graph.position], False) for names in orders[:3])


def _program(graph: Graph, names: Sequence[str], old: bool) -> tuple[str, list[int]]:
    def numbers(value: object) -> str:
        if isinstance(value, tuple):
            return "{" + ", ".join(map(numbers, value)) + "}"
        return str(names.index(str(value)) + 1)

    text = f'digraph({numbers(tuple(names))}, {numbers(tuple(graph.edges))}, EntryMode => "edges")'
    if graph.bidirected:
        text = f"mixedGraph({text}, bigraph {numbers(tuple(graph.bidirected))})"
    program = PEER.format(graph=text, old=str(old).lower(), hidden=numbers(tuple(graph.hidden)))
    return program, [graph.position[name] for name in names]


def peer(graph: Graph, limit: float) -> tuple[float, float, list[Terms] | None]:
    """Its best time, whole and without starting, or the limit. Each run is stopped at the best so far."""
    generators, inside = None, limit
    for program, positions in peer_programs(graph):
        with tempfile.NamedTemporaryFile("w", suffix=".m2") as script:
            script.write(program)
            script.flush()
            run = timed([find_macaulay2(), "--script", script.name], limit)
        if run.status == 0:
            seconds, *lines = re.sub(r"s_\((\d+),(\d+)\)", r"s_\1_\2", run.output.decode()).split()
            limit, generators = run.seconds, [renamed(f, positions) for f in map(parse, lines) if f]
            inside = min(inside, float(seconds))
    return limit, inside, generators


def agreement(model: LinearModel, ours: list[Terms], theirs: list[Terms], limit: float) -> str:
    """Our generators vanish on the model, and the peer's lie in the ideal that ours generate."""
    ring = ring_values([*ours, *theirs], trek_weights(model.graph))
    program = render("containment", generators=ours, tested=theirs, **ring)
    try:
        is_contained = not theirs or (ours and not engine.run(program, Budget(limit)))
    except EngineError:
        return "not checked in time"
    if not is_contained or not all(map(model.vanishes, ours)):
        raise AssertionError(f"dagiso and the peer disagree on {model.graph}")
    return "yes"


def measure(title: str, cases: list[Case], limit: float, compared: int) -> None:
    runs: list[Run] = []
    ratios: list[float] = []

    def row(case: Case) -> list[object]:
        graph = LinearModel(case.graph, cyclic=True).graph
        runs.append(run := saturate(case._replace(graph=graph), limit))
        if run.status != 0:
            return [case.name, "", f"over {limit:g}"]
        ours = list(map(parse, json.loads(run.output)["generators"]))
        cells: list[object] = [case.name, len(ours), run.seconds]
        if len(runs) > compared:
            return cells
        our_call = warm(lambda: vanishing_ideal(graph), 1)
        seconds, their_call, theirs = peer(graph, limit)
        # A peer that was stopped counts at the limit, so the mean is a lower bound.
        ratios.extend([seconds / run.seconds] * (seconds >= 2))
        over = "over " * (theirs is None)
        return [
            *cells,
            *(f"{over}{seconds:.2f}", f"{over}{seconds / run.seconds:.1f}"),
            *(f"{our_call:.3f}", f"{over}{their_call:.3f}", f"{over}{their_call / our_call:.1f}"),
            "" if theirs is None else agreement(LinearModel(graph), ours, theirs, limit),
        ]

    more = ["peer, s", "ratio", "warm, s", "peer warm, s", "ratio", "agree"]
    print_table([title, "generators", "dagiso, s", *more * bool(compared)], map(row, cases))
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


def measure_peers(cases: list[Case], limit: float) -> None:
    """Singular gets the whole ideals, and MultigradedImplicitization those up to a degree."""
    startup = saturate(Case("", read_graph("1->2->4, 1->3->4")), limit).cpu_seconds

    def row(case: Case) -> list[object]:
        model, degree = model_of(case.graph.sorted(), cyclic=True), case.max_degree
        ours = saturate(case, limit)
        run = (
            implicitization.multigraded(model, degree, limit)
            if degree
            else implicitization.singular(model, limit)
        )
        cells = [
            r.cpu_seconds if r.status == 0 else "failed" if r.status else f"over {limit:g}"
            for r in (ours, run)
        ]
        counts = ""
        if ours.status == run.status == 0:
            zeros = len(list(model.ring.variables())) - len(model.variables)
            counts = (
                f"{len(json.loads(ours.output)['generators']) - zeros}, {run.output.split()[-1].decode()}"
            )
        return [case.name, f"Multigraded, to degree {degree}" if degree else "Singular", *cells, counts]

    print_table(["model", "peer", "dagiso, s", "peer, s", "generators of each"], map(row, cases))
    print(f"dagiso takes {startup:.2f} s to start with Macaulay2.\n")


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, type=click.Choice([*SETS, "peers"]))
@click.option("--seed", default=2027)
@click.option("--count", type=int, help="Measure only the first so many graphs of each set.")
@click.option("--limit", type=float, help="Seconds for each run, in place of the set's own limit.")
@click.option("--compared", type=int, help="How many graphs of each set the peer gets.")
def main(
    sets: tuple[str, ...], seed: int, count: int | None, limit: float | None, compared: int | None
) -> None:
    for name in sets or [name for name in [*SETS, "peers"] if name != "child"]:
        if name == "peers":
            measure_peers(list(islice(textbook(), count)), limit or 20)
            continue
        chosen = SETS[name]
        if cases := list(islice(chosen.cases(random.Random(seed)), count)):
            measure(name, cases, limit or chosen.limit, chosen.compared if compared is None else compared)


if __name__ == "__main__":
    main()
