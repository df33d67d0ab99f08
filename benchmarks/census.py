"""`dagiso classify` against nauty's generators with igraph, and its other targets.

Name the tables to run: peers, targets, mixed, sample (all by default), or peers-8, which takes minutes.
"""

import json
import random
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed
from dagiso_cli.census.family import Family
from dagiso_cli.census.run import Census
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.literal import arrow_literal

PEER = Path(__file__).with_name("census_peer.py")
SAMPLED_UNITS = 400


def nauty(program: str) -> str:
    """Debian prefixes nauty's programs, and others do not."""
    found = shutil.which(f"nauty-{program}") or shutil.which(program)
    if not found:
        sys.exit(f"{program} is not on PATH; install nauty")
    return shlex.quote(found)


def classify(*arguments: object, repeat: int = 3) -> Run:
    run = timed([DAGISO, "classify", *arguments], repeat=repeat)
    if run.status:
        sys.exit(f"classify {arguments} exited with {run.status}")
    return run


def against_peer(cases: Sequence[tuple[str, int]]) -> None:
    """The peer runs once: counting its lines costs nothing, so one time serves for both tasks."""

    def rows() -> Iterator[Sequence[object]]:
        for kind, n in cases:
            generator, flag = ("gentreeg", "-o") if kind == "trees" else ("geng", "-a")
            pipeline = f"{nauty(generator)} -q {n} | {nauty('directg')} -q {flag} -T"
            peer = timed(["sh", "-c", f"{pipeline} | {shlex.join([sys.executable, '-P', str(PEER)])}"], 3600)
            classes = peer.output.count(b"\n")
            for task in "--count", "--count --check", "--format d6 --jobs 1", "--format d6":
                ours = classify(f"--{kind}", n, *task.split())
                found = int(ours.output) if "--count" in task else ours.output.count(b"\n")
                if found != classes:
                    sys.exit(f"--{kind} {n}: dagiso finds {found} classes and the peer {classes}")
                ratio = f"{peer.seconds / ours.seconds:.0f}×"
                yield (
                    f"`--{kind} {n} {task}`",
                    classes,
                    ours.seconds,
                    ours.cpu_seconds,
                    peer.seconds,
                    peer.cpu_seconds,
                    ratio,
                )

    print_table(["classify", "classes", "dagiso s", "CPU s", "peer s", "peer CPU s", "faster by"], rows())


def targets() -> None:
    rng = random.Random(0)
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as graphs:
        for _ in range(100_000):
            dag = random_dag(rng, 10, rng.randint(8, 25))
            print(json.dumps({"nodes": dag.nodes, "edges": dag.edges}), file=graphs)
        graphs.flush()

        def row(arguments: str, target: object) -> Sequence[object]:
            run = classify(
                *(graphs.name if word == "100000.jsonl" else word for word in arguments.split()), repeat=1
            )
            return f"`{arguments}`", target, run.seconds, run.cpu_seconds

        cases = [
            ("--trees 14 --format d6", 60),
            ("--trees 500 --count", 2),
            ("--trees 2000 --count", ""),
            ("--dags 7 --format d6", 2.5),
            ("--dags 7 --format json", ""),
            ("--dags 8 --count", 20),
            ("--dags 8 --count --check", 20),
            ("--dags 14 --count --connected --edges 30", ""),
            ("100000.jsonl --format json", 10),
            ("--dags 5 --ideals", 5),
            ("--trees 7 --method random", ""),
        ]
        print_table(["classify", "target s", "s", "CPU s"], (row(*case) for case in cases))


def mixed() -> None:
    """No peer classifies mixed graphs, or says which ideals of a census are binomial."""
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for n, count in (5, 3000), (8, 1000):
            pairs = list(combinations(range(n), 2))
            graphs = (
                Graph.from_arcs(
                    n, rng.sample(pairs, rng.randint(2, n + 2)), rng.sample(pairs, rng.randint(1, n))
                )
                for _ in range(count)
            )
            Path(folder, f"{count}-mixed-{n}.txt").write_text(
                "".join(arrow_literal(g) + "\n" for g in graphs)
            )

        def row(arguments: str, target: object) -> Sequence[object]:
            run = classify(
                *(Path(folder, w) if w.endswith(".txt") else w for w in arguments.split()),
                "--format",
                "json",
                repeat=1,
            )
            return (
                f"`{arguments}`",
                run.output.count(b"\n"),
                target,
                run.seconds,
                run.cpu_seconds,
                run.peak_mb,
            )

        cases = [
            ("--mixed 4", 10),
            ("--mixed 5 --bow-free", 60),
            ("--mixed 5", 600),
            ("3000-mixed-5.txt", ""),
            ("1000-mixed-8.txt", ""),
            ("--dags 5 --ideals --explain --hilbert", ""),
            ("--dags 6 --ideals", 60),
        ]
        print_table(["classify", "classes", "target s", "s", "CPU s", "MB"], (row(*case) for case in cases))


def sample() -> None:
    """One unit from each of equal runs of units, since the cost of a unit follows its number of edges."""
    census = Census(Family("dags", 9))
    rng = random.Random(0)
    seconds, classes = [], []
    for stratum in range(SAMPLED_UNITS):
        unit = int((stratum + rng.random()) * census.units / SAMPLED_UNITS)
        start = time.process_time()
        classes.append(census.unit(unit).classes)
        seconds.append(time.process_time() - start)
    whole = statistics.mean(seconds) * census.units
    error = statistics.stdev(seconds) * census.units / SAMPLED_UNITS**0.5
    estimate = round(statistics.mean(classes) * census.units)
    print_table(
        [
            "units of `--dags 9 --count --check`",
            "sampled",
            "slowest s",
            "whole, CPU s",
            "classes, estimated",
            "by formula",
        ],
        [
            [
                census.units,
                SAMPLED_UNITS,
                max(seconds),
                f"{whole:.0f} ± {error:.0f}",
                estimate,
                census.family.classes,
            ]
        ],
    )


TABLES = {
    "peers": partial(against_peer, [("dags", 7), ("trees", 11), ("trees", 12)]),
    "peers-8": partial(against_peer, [("dags", 8)]),
    "targets": targets,
    "mixed": mixed,
    "sample": sample,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or ["peers", "targets", "mixed", "sample"]:
        TABLES[name]()
