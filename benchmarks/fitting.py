"""`dagiso fit` against R's lavaan, ggm and bnlearn, as whole processes that read the same file.

On factor models each computes the estimates, their errors and the indices. On DAGs each computes the deviance
and one t-test per missing edge. The results must agree. The peers read large files with data.table's fread on
all cores, which is R's fastest way. Needs Rscript with those four packages. `--all` adds the largest files.
"""

import json
import math
import random
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import DAGISO, print_table, random_dag, timed, write_graph
from dagiso_cli import fit, read_data, read_latent_graph
from dagiso_cli.graphs.graph import Dag

# Variables, rows and the significant digits in the file.
CASES = [(5, 88, 6), (20, 5000, 6), (100, 1000, 6), (300, 2000, 6)]
LARGE_CASES = [(100, 100_000, 6), (100, 100_000, 17)]
PEER_SECONDS = 120

PRELUDE = """
files <- commandArgs(TRUE)
x <- data.table::fread(files[1], data.table = FALSE, nThread = parallel::detectCores())
edges <- as.matrix(read.csv(files[2], header = FALSE))
order <- readLines(files[3])
adjacency <- matrix(0, length(order), length(order), dimnames = list(order, order))
adjacency[edges] <- 1
n <- nrow(x)
each_missing_edge <- function(test) unlist(lapply(seq_along(order), function(i) {
  parents <- order[adjacency[, i] == 1]
  vapply(setdiff(order[seq_len(i - 1)], parents), test, 0, order[i], parents)
}))
"""
PEERS = {
    "ggm": """
S <- cov(x)[order, order]
deviance <- ggm::fitDag(adjacency, S, n)$dev
p <- each_missing_edge(function(a, b, given)
  ggm::pcor.test(ggm::pcor(c(a, b, given), S), length(given), n)$pvalue)
""",
    "bnlearn": """
graph <- bnlearn::empty.graph(order)
bnlearn::arcs(graph) <- unname(edges)
variances <- sapply(bnlearn::bn.fit(graph, x), function(node) mean(node$residuals^2))
deviance <- n * (sum(log(variances)) - determinant(cov(x) * (n - 1) / n)$modulus)
p <- each_missing_edge(function(a, b, given)
  if (length(given)) bnlearn::ci.test(a, b, given, data = x[c(a, b, given)])$p.value
  else bnlearn::ci.test(a, b, data = x[c(a, b)])$p.value)
""",
}
REPORT = 'cat(sprintf("%.15g", c(deviance, sort(p))), sep = "\\n")\n'

LAVAAN = """
files <- commandArgs(TRUE)
suppressMessages(library(lavaan))
x <- if (file.size(files[2]) < 1e5) read.csv(files[2]) else data.table::fread(files[2], data.table = FALSE)
run <- function() {
  f <- sem(readLines(files[1]), x, fixed.x = FALSE)
  fitMeasures(f, c("chisq", "df", "logl", "cfi", "rmsea", "srmr"))
}
figures <- run()
if (length(files) > 2) figures <- min(replicate(3, system.time(run())[["elapsed"]]))
cat(sprintf("%.15g", figures))
"""
FIGURES = "deviance", "df", "log_likelihood", "cfi", "rmsea", "srmr"
THREE_FACTORS = "visual =~ x1 + x2 + x3; textual =~ x4 + x5 + x6; speed =~ x7 + x8 + x9"
DEMOCRACY = """ind60 =~ x1 + x2 + x3; dem60 =~ y1 + y2 + y3 + y4; dem65 =~ y5 + y6 + y7 + y8
dem60 ~ ind60; dem65 ~ ind60 + dem60; y1 ~~ y5; y2 ~~ y4 + y6; y3 ~~ y7; y4 ~~ y8; y6 ~~ y8"""


def factor_cases(data: Path) -> Iterator[tuple[str, str]]:
    """A title and a model, each once its data are written."""
    for name, model in ("HolzingerSwineford1939", THREE_FACTORS), ("PoliticalDemocracy", DEMOCRACY):
        subprocess.run(["Rscript", "-e", f"write.csv(lavaan::{name}, commandArgs(TRUE))", data], check=True)
        yield name, model
    for factors, each, rows, extra in (
        (10, 5, 5000, ""),
        (10, 5, 5000, "f0 =~ x7; x1 ~~ x12"),
        (20, 5, 5000, ""),
    ):
        rng, names = np.random.default_rng(factors), [f"x{k}" for k in range(factors * each)]
        scores = rng.normal(size=(rows, factors)) + 0.6 * rng.normal(size=(rows, 1))
        x = scores.repeat(each, axis=1) * rng.uniform(0.5, 1, len(names)) + rng.normal(
            size=(rows, len(names))
        )
        np.savetxt(data, x, "%.6g", ",", header=",".join(names), comments="")
        lines = [f"f{k} =~ {' + '.join(names[k * each : (k + 1) * each])}" for k in range(factors)]
        title = f"{factors} factors, {len(names)} × {rows:,}" + ", with a cross-loading" * bool(extra)
        yield title, "\n".join([*lines, extra])


def measure_factors(folder: Path) -> Iterator[list[object]]:
    data, model, script = (folder / name for name in ("data.csv", "model.lav", "lavaan.R"))
    script.write_text(LAVAAN)
    for title, text in factor_cases(data):
        model.write_text(text + "\n")
        ours = timed([DAGISO, "fit", model, data, "--format", "json"], repeat=3)
        peer = timed(["Rscript", script, model, data], PEER_SECONDS, 2)
        record = json.loads(ours.output)
        expected = list(map(float, peer.output.split()))
        np.testing.assert_allclose([record[key] for key in FIGURES], expected, 0, 1e-3, err_msg=title)
        with warnings.catch_warnings(action="ignore"):  # Of the covariances that lavaan adds.
            graph = read_latent_graph(model)
        warm = min(timeit.repeat(partial(fit, graph, read_data(data, graph)), number=1, repeat=3))
        peer_warm = float(timed(["Rscript", script, model, data, "warm"], PEER_SECONDS).output)
        cpu = f"{ours.cpu_seconds:.2f}; {peer.cpu_seconds:.2f}"
        yield [title, ours.seconds, peer.seconds, f"{peer.seconds / ours.seconds:.1f}", cpu, warm, peer_warm]


def simulate(variables: int, rows: int) -> tuple[Dag, np.ndarray]:
    shape = random_dag(random.Random(variables), variables, min(2 * variables, variables**2 // 4))
    dag = Dag.from_arcs([f"x{v}" for v in range(variables)], shape.arcs)
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(variables, rows))
    for v in dag.order:
        x[v] += rng.uniform(-1, 1, len(dag.parents[v])) @ x[list(dag.parents[v])]
    return dag, np.ascontiguousarray(x.T)


def measure(folder: Path) -> Iterator[list[object]]:
    data, edges, order, script = (folder / name for name in ("data.csv", "edges.csv", "order", "peer.R"))
    for variables, rows, digits in CASES + LARGE_CASES * ("--all" in sys.argv):
        dag, x = simulate(variables, rows)
        np.savetxt(data, x, f"%.{digits}g", ",", header=",".join(dag.nodes), comments="")
        edges.write_text("".join(f"{tail},{head}\n" for tail, head in dag.edges))
        order.write_text("".join(dag.nodes[v] + "\n" for v in dag.order))
        graph = write_graph(folder / "graph.json", dag)
        ours = timed([DAGISO, "fit", graph, data, "--format", "json"], repeat=3)
        record = json.loads(ours.output)
        expected = [record["deviance"], *(test["p_value"] for test in record["tests"])]
        seconds = []
        for name, body in PEERS.items():
            script.write_text(PRELUDE + body + REPORT)
            peer = timed(["Rscript", script, data, edges, order], PEER_SECONDS, 3 if name == "ggm" else 1)
            if peer.status is not None:
                np.testing.assert_allclose(
                    list(map(float, peer.output.split())), expected, 1e-5, err_msg=name
                )
            seconds.append(math.inf if peer.status is None else peer.seconds)
        in_memory = min(timeit.repeat(partial(fit, dag, x), number=1, repeat=3))
        yield [
            f"{variables} × {rows:,}",
            f"{data.stat().st_size / 1e6:.1f}",
            ours.seconds,
            *(s if s < math.inf else f"over {PEER_SECONDS}" for s in seconds),
            f"{min(*seconds, PEER_SECONDS) / ours.seconds:.1f}",
            f"{in_memory:.3f}",
        ]


if __name__ == "__main__":
    header = ["Variables × rows", "File (MB)", "dagiso (s)", *(f"{name} (s)" for name in PEERS)]
    with tempfile.TemporaryDirectory() as scratch:
        columns = [
            "Model",
            "dagiso (s)",
            "lavaan (s)",
            "Times faster",
            "CPU (s)",
            "API (s)",
            "Warm lavaan (s)",
        ]
        print_table(columns, measure_factors(Path(scratch)))
        print_table([*header, "Times faster", "API on an array (s)"], measure(Path(scratch)))
