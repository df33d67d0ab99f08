"""Effects and formulas: against dagitty and DegBoundedIdentifiability, and at real sizes.

    python -m benchmarks.effects [sizes] [dagitty] [degbounded]

`dagitty` needs Rscript with dagitty and jsonlite. For `degbounded`, $DEGBOUNDED names a clone of
github.com/NilsSturma/DegBoundedIdentifiability, which needs Macaulay2. Times are CPU seconds.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.harness import DAGISO, print_table, random_dag, timed
from dagiso_cli import Graph, graph_text, identify
from dagiso_cli.graphs.graph import reachable

_DAGITTY = """
suppressMessages(library(dagitty))
for (case in jsonlite::fromJSON(file("stdin"), simplifyVector = FALSE)) {
  g <- dagitty(case$graph)
  found <- length(adjustmentSets(g, case$x, case$y, max.results = 1)) > 0
  found <- found || length(instrumentalVariables(g, case$x, case$y)) > 0
  direct <- length(adjustmentSets(g, case$x, case$y, effect = "direct", max.results = 1)) > 0
  valid <- is.null(case$set) || isAdjustmentSet(g, as.character(unlist(case$set)), case$x, case$y)
  cat(as.integer(c(found, direct, valid)), "\\n")
}
"""
_DEGBOUNDED = """
load "DegBoundedIdentification.m2";
square = digits -> matrix pack(10, apply(characters digits, value));
measure = (arrows, bidirected) -> (
    G := mixedGraph(digraph(toList(1..10), square arrows), bigraph(toList(1..10), square bidirected));
    began := cpuTime();
    tianDegBoundedId(5, G, Verbose => false);
    print("@" | toString(cpuTime() - began)));
"""


def latent_dags(count: int, seed: int = 0) -> Iterator[tuple[Graph, str, str]]:
    """DAGs of 6 to 10 nodes, up to 3 of them latent, each with a cause and one of its descendants."""
    rng = Random(seed)
    while count:
        n = rng.randint(6, 10)
        dag = random_dag(rng, n, rng.randint(n, 2 * n))
        forks = [v for v in range(n) if len(dag.children[v]) > 1]
        hidden = rng.sample(forks, min(len(forks), rng.randint(1, 3)))
        pairs = [(x, y) for x in range(n) for y in reachable(dag.children, [x]) if x != y]
        if hidden and (pairs := [pair for pair in pairs if not set(pair) & set(hidden)]):
            graph, count = Graph.from_arcs([f"v{v}" for v in range(n)], dag.arcs, hidden=hidden), count - 1
            x, y = rng.choice(pairs)
            yield graph, graph.nodes[x], graph.nodes[y]


def against_dagitty(count: int = 500) -> Counter[str]:
    """How many effects each identifies, and how often the two disagree in a way that they must not."""
    cases, ours, tally = [], [], Counter[str]()
    for graph, x, y in latent_dags(count):
        ours.append(identify(graph, effects=[(x, y)]).effects)
        cases.append(
            {"graph": graph_text(graph, "dagitty"), "x": x, "y": y, "set": ours[-1][0].adjustment_set}
        )
    done = subprocess.run(
        ["Rscript", "-e", _DAGITTY], input=json.dumps(cases), capture_output=True, text=True, check=True
    )
    for line, (total, direct, _) in zip(done.stdout.splitlines(), ours, strict=True):
        *theirs, is_valid = map(int, line.split())
        for effect, found in zip((total, direct), theirs):
            if effect.formula and effect.formula.method == "constant":
                continue
            tally[f"{effect.kind}: dagitty"] += found
            tally[f"{effect.kind}: dagiso"] += effect.values == 1
            tally["fault: dagitty alone"] += found and effect.values != 1
            tally["fault: no proved formula"] += effect.values == 1 and not (
                effect.formula and effect.formula.proved
            )
        tally["adjustment sets"] += total.adjustment_set is not None
        tally["fault: adjustment set refused"] += not is_valid
    return tally


def against_degbounded(folder: Path, sample: int = 6) -> Iterator[Sequence[object]]:
    """The peer is timed on a sample of the graphs that took it over a second in its own results."""
    for name, n in ("acyclic-mixed-graphs-4-nodes", 4), ("random-n10-0.2", 10):
        seconds, identifiable, solved = [], 0, 0
        for record in json.loads((folder / f"experiments/graphs/{name}.json").read_text()):
            # The matrices are read by rows, as the peer's Macaulay2 files have them.
            arcs, pairs = ([divmod(k, n) for k, x in enumerate(record[key]) if x] for key in "DB")
            start = time.process_time()
            found = identify(Graph.from_arcs(n, arcs, [(u, v) for u, v in pairs if u != v]), formulas=True)
            is_solved = sum(bool(f.proved and f.steps) for f in found.formulas.values()) == len(arcs)
            seconds.append(time.process_time() - start)
            identifiable, solved = identifiable + (found.degree == 1), solved + is_solved
        yield (
            f"{n} nodes: {solved} of {identifiable} identifiable graphs get proved formulas",
            sum(seconds),
            "",
            "",
        )
    results = re.findall(r"\{([^{}]*)\}", (folder / "experiments/results/random-n10-0.2-10s.m2").read_text())
    slow = [k for k, row in enumerate(results) if row.split(", ")[1] == "1" and float(row.split(", ")[5]) > 1]
    chosen = Random(0).sample(slow, sample)
    records = json.loads((folder / "experiments/graphs/random-n10-0.2.json").read_text())
    program = _DEGBOUNDED
    for k in chosen:
        both = records[k]["D"], [x * (j % 11 > 0) for j, x in enumerate(records[k]["B"])]
        program += 'measure("{}", "{}");\n'.format(*("".join(map(str, some)) for some in both))
    with tempfile.NamedTemporaryFile("w", suffix=".m2") as script:
        script.write(program)
        script.flush()
        output = subprocess.run(
            ["M2", "--script", script.name],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            timeout=120 * sample,
            capture_output=True,
            text=True,
        ).stdout
    theirs = list(map(float, re.findall(r"^@(\S*)", output, re.MULTILINE)))
    ratios = [peer / seconds[k] for k, peer in zip(chosen, theirs, strict=True)]
    mean = sum(seconds[k] for k in chosen) / sample
    yield (
        f"mean of {sample} slow graphs",
        f"{mean:.3f}",
        sum(theirs) / sample,
        f"{min(ratios):.0f}; {median(ratios):.0f}",
    )


def half_trek_question(edges: int, bidirected: int) -> tuple[Graph, str, str]:
    """A bow-free graph of 100 nodes, with a total effect that no named method gives."""
    rng = Random(edges)
    dag = random_dag(rng, 100, edges)
    apart = [(u, v) for u, v in combinations(range(100), 2) if u not in dag.parents[v] + dag.children[v]]
    graph = Graph.from_arcs(100, dag.arcs, rng.sample(apart, bidirected))
    pairs = [(x, y) for x in graph.order for y in reachable(graph.children, [x]) if x != y]
    for x, y in ((graph.nodes[x], graph.nodes[y]) for x, y in rng.sample(pairs, len(pairs))):
        formula = identify(graph, effects=[(x, y)]).effects[0].formula
        if formula and formula.method == "determinants":
            return graph, x, y
    raise SystemExit("every effect has a named method")


def cross_lagged_panel(waves: int) -> str:
    """Two factors with three indicators each, tied loadings, and errors that covary over time."""
    lines = []
    for t in range(waves):
        for f in "xy":
            lines.append(f"{f.upper()}{t} =~ {f}{t}a + {f}b*{f}{t}b + {f}c*{f}{t}c")
            lines += [f"{f.upper()}{t} ~ X{t - 1} + Y{t - 1}"] * (t > 0)
            lines += [f"{f}{s}{i} ~~ {f}{t}{i}" for s in range(t) for i in "abc"]
        lines.append(f"X{t} ~~ Y{t}")
    return "\n".join(lines)


def sizes(folder: Path) -> Iterator[Sequence[object]]:
    panel = folder / "panel.lav"
    panel.write_text(cross_lagged_panel(8))
    lines = {"panel of 8 waves": [panel], "the same, with an effect": [panel, "--effect", "X0", "Y7"]}
    lines["the same, with all formulas"] = [panel, "--formulas"]
    for edges, bidirected in (200, 100), (500, 300), (1500, 500):
        graph, x, y = half_trek_question(edges, bidirected)
        (path := folder / f"{edges}.json").write_text(graph_text(graph, "json"))
        lines[f"100 nodes, {edges} + {bidirected} edges, a half-trek formula"] = [path, "--effect", x, y]
    for name, arguments in lines.items():
        run = timed([DAGISO, "identify", *arguments, "--format", "json"], timeout=60)
        yield name, run.cpu_seconds, run.status


def main(words: Sequence[str]) -> None:
    clone = os.environ.get("DEGBOUNDED", "")
    words = words or ["sizes", *["dagitty"] * bool(shutil.which("Rscript")), *["degbounded"] * bool(clone)]
    if "sizes" in words:
        with tempfile.TemporaryDirectory() as folder:
            print_table(["identify, as a whole process", "seconds", "exit"], sizes(Path(folder)))
    if "dagitty" in words:
        print_table(["500 DAGs with latent nodes", "effects"], sorted(against_dagitty().items()))
    if "degbounded" in words:
        rows = against_degbounded(Path(clone))
        print_table(["graphs", "dagiso", "DegBoundedIdentifiability", "least and median ratio"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
