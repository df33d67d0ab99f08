"""Every command and output format, through the CLI and the API, at a usual size and at ten times that.

Size is that of the input, or of the output where that is what grows.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import dagiso_cli
from benchmarks.fitting import simulate
from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed, write_graph
from dagiso_cli import Dag

ALGEBRA = "text json latex m2 singular sympy"
# The command line, its formats, and the same through the API. {} is the input.
CASES = [
    ("ideal {}", "sparse", ALGEBRA, "relations_ideal(read_graph({!r}))"),
    ("saturate {}", "ring", ALGEBRA, "vanishing_ideal(read_graph({!r}))"),
    ("saturate {}", "chain", ALGEBRA, "vanishing_ideal(read_graph({!r}))"),
    ("saturate {} --explain", "chain", "text json latex", "vanishing_ideal(read_graph({!r}), explain=True)"),
    ("saturate {} --correlation", "ring", "text", "vanishing_ideal(read_graph({!r}), correlation=True)"),
    ("saturate {} --max-degree 2", "sparse", "text", "vanishing_ideal(read_graph({!r}), max_degree=2)"),
    ("decompose {}", "short chain", ALGEBRA, "primary_decomposition(read_graph({!r}))"),
    ("iso {0} {0}", "large", "text json", "compare(read_graph({0!r}), read_graph({0!r}))"),
    ("show {}", "large", "text json dot dagitty", "model_id(read_graph({!r}))"),
    ("show {}", "sparse", "d6 svg tikz", ""),
    ("classify --trees {}", "trees", "text json d6", "sum(1 for _ in tree_classes({}))"),
    ("classify --dags {}", "dags", "text json d6 svg tikz html", "sum(1 for _ in dag_classes({}))"),
    (
        "fit {0}.json {0}.csv",
        "data",
        "text json latex",
        "g = read_graph({0!r}+'.json'); fit(g, read_data({0!r}+'.csv', g))",
    ),
]


def inputs(folder: Path) -> dict[str, list[tuple[str, str]]]:
    """For each kind, its two (description, argument)."""
    rng = random.Random(7)

    def graphs(kind: str, *dags: Dag) -> list[tuple[str, str]]:
        paths = (write_graph(folder / f"{kind}{k}.json", dag) for k, dag in enumerate(dags))
        return [(f"{kind}, {len(dag.nodes)} nodes", str(path)) for dag, path in zip(dags, paths)]

    def chain(n: int, *more: tuple[int, int]) -> Dag:
        return Dag.from_arcs(n, [*((v, v + 1) for v in range(n - 1)), *more])

    data = []
    for rows in 5_000, 50_000:
        dag, table = simulate(20, rows)
        write_graph(folder / f"data{rows}.json", dag)
        lines = [",".join(dag.nodes), *(",".join(f"{x:.6f}" for x in row) for row in table.tolist())]
        (folder / f"data{rows}.csv").write_text("\n".join(lines))
        data.append((f"20 by {rows}", str(folder / f"data{rows}")))
    return {
        "sparse": graphs("sparse", random_dag(rng, 16, 20), random_dag(rng, 50, 62)),
        "ring": graphs("ring", chain(6, (0, 5)), chain(10, (0, 9))),
        "chain": graphs("chain", chain(14), chain(25)),
        "short chain": graphs("short chain", chain(4), chain(5)),
        "large": graphs("large", random_dag(rng, 2_000, 2_600), random_dag(rng, 20_000, 26_000)),
        "trees": [("9", "9"), ("11", "11")],
        "dags": [("5", "5"), ("6", "6")],
        "data": data,
    }


def _cells(run: Run) -> list[object]:
    # A model may be rejected by chance, which is status 1.
    return [run.seconds if run.status in (0, 1) else "failed", round(run.peak_mb)]


def rows(folder: Path) -> Iterator[list[object]]:
    arguments = inputs(folder)
    for line, kind, formats, call in CASES:
        sizes, paths = zip(*arguments[kind])
        label = "`" + " ".join(word for word in line.split() if "{" not in word) + "`"
        for name in formats.split():
            commands = (
                [DAGISO, *(word.format(path) for word in line.split()), "--format", name] for path in paths
            )
            yield [label, "; ".join(sizes), name, *(cell for c in commands for cell in _cells(timed(c, 60)))]
        if call:
            names = "from dagiso_cli import " + ", ".join(_names(call))
            programs = ([sys.executable, "-c", f"{names}\n{call.format(path)}"] for path in paths)
            runs = [timed(program, 60) for program in programs]
            if any(run.status for run in runs):
                raise AssertionError(f"{call} failed")
            yield [label, "; ".join(sizes), "API", *(cell for run in runs for cell in _cells(run))]


def _names(call: str) -> list[str]:
    return [name for name in dagiso_cli.__all__ if f"{name}(" in call]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["command", "inputs", "format", "usual, s", "MB", "tenfold, s", "MB"], rows(Path(folder)))


if __name__ == "__main__":
    main()
