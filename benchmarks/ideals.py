"""`dagiso saturate` beside GraphicalModels' `gaussianVanishingIdeal`, at the better of its two settings."""

import json
import os
import random
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import click

from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed, write_graph
from dagiso_cli import Budget, Dag, EngineError, LatentDag, read_graph, read_latent_graph
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.installation import find_macaulay2
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.models.membership import Membership
from dagiso_cli.rings.terms import parse

PEER = """
needsPackage "GraphicalModels";
R = gaussianRing digraph(toList(1 .. {n}), {edges});
I = gaussianVanishingIdeal(R, OldVersion => {old});
hidden = select(gens R, x -> match("^s_", toString x) and max last baseName x > {observed});
if #hidden > 0 then I = eliminate(hidden, I);
scan(I_*, f -> print toString f);
"""
HIDDEN = {
    "one factor, 8 indicators": ("h->a, h->b, h->c, h->d, h->e, h->f, h->i, h->j", "h"),
    "two factors, 5 indicators": ("g->a<-h, g->b<-h, g->c<-h, g->d<-h, g->e<-h", "gh"),
    "two factors, 6 indicators": ("g->a<-h, g->b<-h, g->c<-h, g->d<-h, g->e<-h, g->f<-h", "gh"),
    "three linked factors": ("x->y->z, x->z, a<-x->b, x->c, d<-y->e, y->f, i<-z->j", "xyz"),
    "confounded chain": ("a->b->c->d->e->f, b<->d, c<->f", ""),
}


class Case(NamedTuple):
    """Positions from `observed` on are hidden."""

    name: str
    dag: Dag
    observed: int


class Result(NamedTuple):
    name: str
    ours: Run
    peer: Run
    agree: str

    def row(self) -> list[object]:
        done = self.ours.status == 0
        count = len(json.loads(self.ours.output)["generators"]) if done else ""
        ratio = f"{'' if self.peer.status == 0 else '> '}{self.peer.seconds / self.ours.seconds:.1f}"
        return [self.name, count, _seconds(self.ours), _seconds(self.peer), ratio * done, self.agree]


def steady(command: list[object], limit: float) -> Run:
    """Short runs are noisy, so they are repeated."""
    run = timed(command, limit)
    return timed(command, limit, repeat=3) if run.status == 0 and run.seconds < 1.5 else run


def _seconds(run: Run) -> float | str:
    return run.seconds if run.status == 0 else "unfinished"


def sorted_case(name: str, dag: Dag) -> Case:
    """Numbered in a topological order, as the peer likes best."""
    rank = {v: r for r, v in enumerate(dag.order)}
    return Case(name, Dag.from_arcs(len(rank), [(rank[u], rank[v]) for u, v in dag.arcs]), len(rank))


def hidden_cases() -> Iterator[Case]:
    for name, (literal, hidden) in HIDDEN.items():
        graph = read_latent_graph(literal)
        graph = LatentDag(graph.dag, tuple(hidden), graph.bidirected)
        yield Case(name, graph.expanded(), len(graph.observed))


def saturate(dag: Dag, limit: float, *options: object) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = write_graph(Path(folder, "graph.json"), dag)
        return steady([DAGISO, "saturate", path, "--format", "json", *options], limit)


def peer(case: Case, old: bool, limit: float) -> Run:
    edges = "{" + ", ".join(f"{{{u + 1}, {v + 1}}}" for u, v in case.dag.arcs) + "}"
    with tempfile.NamedTemporaryFile("w", suffix=".m2") as script:
        script.write(
            PEER.format(n=len(case.dag.nodes), edges=edges, old=str(old).lower(), observed=case.observed)
        )
        script.flush()
        return steady([find_macaulay2(), "--script", script.name], limit)


def agreement(dag: Dag, ours: Run, theirs: Run, limit: float) -> str:
    """Our generators vanish on the model, and the peer's lie in the ideal that ours generate."""
    generators = [parse(f) for f in json.loads(ours.output)["generators"]]
    lines = re.sub(r"s_\((\d+),(\d+)\)", r"s_\1_\2", theirs.output.decode()).split()
    others = [f for f in map(parse, lines) if f]
    values = matrix_values(dag, False) | {"first": others, "second": generators}
    try:
        with Macaulay2(Budget(limit)) as engine:
            contained = engine.run(render("comparison", candidates=[range(len(dag.nodes))], **values))
    except EngineError:
        return "not checked in time"
    ideal = Membership(dag)
    if not contained or not all(f in ideal for f in generators):
        raise AssertionError(f"dagiso and the peer disagree on {dag}")
    return "yes"


def compare(title: str, cases: list[Case], limit: float, second_limit: float, jobs: int) -> None:
    def measure(case: Case) -> Result:
        ours = saturate(case.dag, limit, "--hidden", ",".join(case.dag.nodes[case.observed :]))
        old = peer(case, True, limit)
        default = peer(case, False, min(old.seconds, second_limit))
        best = default if default.status == 0 else old
        both = ours.status == best.status == 0
        result = Result(case.name, ours, best, agreement(case.dag, ours, best, limit) if both else "")
        results.append(result)
        return result

    results: list[Result] = []
    with ThreadPoolExecutor(jobs) as pool:
        rows = (result.row() for result in pool.map(measure, cases))
        print_table([title, "generators", "dagiso, s", "peer, s", "ratio", "agree"], rows)
    # A peer that was stopped counts at the limit, so the mean is a lower bound.
    ratios = [r.peer.seconds / r.ours.seconds for r in results if r.ours.status == 0 and r.peer.seconds > 2]
    unfinished = sum(r.ours.status != 0 for r in results), sum(r.peer.status != 0 for r in results)
    print("Unfinished: dagiso {}, peer {}.".format(*unfinished))
    if ratios:
        mean = geometric_mean(ratios)
        print(f"Geometric mean of the {len(ratios)} ratios where the peer needs over 2 s: {mean:.1f}.\n")


def alone(rng: random.Random, shared: Path | None, limit: float) -> Iterator[list[object]]:
    cases = [("chain of 30", Dag.from_arcs(30, [(v, v + 1) for v in range(29)]), [])]
    for forward in 0.5, 0.9:
        pairs = [(rng.randrange(v), v) for v in range(1, 40)]
        tree = Dag.from_arcs(40, [p if rng.random() < forward else p[::-1] for p in pairs])
        cases.append((f"polytree of 40, {forward:.0%} of edges outwards", tree, []))
    for name, degree in [("child", 3), ("alarm", 2), ("hailfinder", 2)] if shared else []:
        dag = read_graph(f"{shared}/corpus/networks/{name}.json")
        cases.append((f"{name}, --max-degree {degree}", dag, ["--max-degree", degree]))
    for name, dag, options in cases:
        run = saturate(dag, limit, *options)
        count = len(json.loads(run.output)["generators"]) if run.status == 0 else ""
        yield [name, count, _seconds(run), round(run.peak_mb)]


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(["named", "random", "hidden", "alone"]))
@click.option("--seed", default=2027)
@click.option("--limit", default=60.0, help="Seconds for each run.")
@click.option("--second-limit", default=60.0, help="Seconds for the peer's default setting.")
@click.option("--jobs", default=1, help="Graphs measured at a time.")
def main(sections: tuple[str, ...], seed: int, limit: float, second_limit: float, jobs: int) -> None:
    shared = Path(os.environ["DAGISO_SHARED"]) if os.environ.get("DAGISO_SHARED") else None
    rng = random.Random(seed)
    sizes = [10 + k % 5 for k in range(20)]
    cases = {
        "named": [sorted_case(p.stem, read_graph(str(p))) for p in sorted(shared.glob("ideals/*.json"))]
        if shared
        else [],
        "random": [
            sorted_case(f"{k}: {n} nodes", random_dag(rng, n, round(1.3 * n))) for k, n in enumerate(sizes, 1)
        ],
        "hidden": list(hidden_cases()),
    }
    for section in sections or [*cases, "alone"]:
        if section == "alone":
            print_table(["graph", "generators", "dagiso, s", "MB"], alone(rng, shared, limit))
        elif cases[section]:
            compare(section, cases[section], limit, second_limit, jobs)


if __name__ == "__main__":
    main()
