"""`dagiso fit` against R's ggm and bnlearn, as whole processes that read the same file.

Each computes the deviance and one t-test per missing edge, and the results must agree. The peers read with
data.table's fread on all cores, which is R's fastest way. Needs Rscript with ggm, bnlearn and data.table.
"""

import json
import math
import random
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import DAGISO, print_table, random_dag, timed, write_graph
from dagiso_cli.api.fitting import fit
from dagiso_cli.graphs.graph import Dag

# Variables, rows and the significant digits in the file.
CASES = [(5, 88, 6), (20, 5000, 6), (100, 1000, 6), (300, 2000, 6), (100, 100_000, 6), (100, 100_000, 17)]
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
    for variables, rows, digits in CASES:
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
        print_table([*header, "Times faster", "API on an array (s)"], measure(Path(scratch)))
