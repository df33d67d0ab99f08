"""Every command and output format, through the CLI and the API, at a usual size and at ten times that.

Size is that of the input, or of the output where that is what grows.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

import dagiso_cli
from benchmarks.fitting import simulate
from benchmarks.harness import DAGISO, Run, print_table, random_dag, timed, write_graph
from dagiso_cli import Dag, Graph
from dagiso_cli.graphs.literal import arrow_literal

ALGEBRA = "text json latex m2 singular sympy"
# The command line, its formats, and the same through the API. {} is the input.
CASES = [
    ("ideal {}", "sparse", ALGEBRA, "relations_ideal(read_graph({!r}))"),
    ("saturate {}", "ring", ALGEBRA, "vanishing_ideal(read_graph({!r}))"),
    ("saturate {}", "chain", ALGEBRA, "vanishing_ideal(read_graph({!r}))"),
    ("saturate {} --explain", "chain", "text json latex", "vanishing_ideal(read_graph({!r}), explain=True)"),
    ("saturate {} --correlation", "ring", "text", "vanishing_ideal(read_graph({!r}), correlation=True)"),
    ("saturate {} --max-degree 2", "sparse", "text", "vanishing_ideal(read_graph({!r}), max_degree=2)"),
    ("saturate {}", "few factors", ALGEBRA, "vanishing_ideal({!r})"),
    ("saturate {} --hilbert", "ring", "text", "vanishing_ideal({!r}, hilbert=True)"),
    ("decompose {}", "short chain", ALGEBRA, "primary_decomposition(read_graph({!r}))"),
    ("iso {0} {0}", "large", "text json", "compare(read_graph({0!r}), read_graph({0!r}))"),
    ("show {}", "large", "text json dot dagitty", "model_id(read_graph({!r}))"),
    ("show {}", "sparse", "d6 svg tikz", ""),
    ("show {}", "factors", "text json latex lavaan", "model_of({!r}).dimension"),
    ("show {} --parametrization", "factors", "text json latex", "parametrization({!r})"),
    (
        "show {} --implied --relations minimal",
        "sparse mixed",
        "text",
        "list(implied_independences({!r}, 'minimal'))",
    ),
    ("holds {} cov(x0,x4)*cov(x1,x5)=cov(x0,x5)*cov(x1,x4)", "factors", "text", "holds({!r}, 'x0 _||_ x4')"),
    ("iso {0} {0}.renamed", "factors", "text", "compare({0!r}, {0!r} + '.renamed')"),
    ("identify {}", "factors", "text", "identify({!r})"),
    ("identify {}", "mixed", "text", "identify({!r})"),
    ("classify --mixed {} --bow-free", "mixed census", "text json html", "list(mixed_classes({}, True))"),
    ("classify {}", "batch", "text json", "classify(open({!r}))"),
    ("classify --trees {}", "trees", "text json d6", "sum(1 for _ in tree_classes({}))"),
    ("classify --dags {}", "dags", "text json d6 svg tikz html", "sum(1 for _ in dag_classes({}))"),
    (
        "fit {0}.json {0}.csv",
        "data",
        "text json latex",
        "g = read_graph({0!r}+'.json'); fit(g, read_data({0!r}+'.csv', g))",
    ),
    (
        "fit {0} {0}.csv --against {0}.crossed",
        "factors",
        "text json latex",
        "fit({0!r}, read_data({0!r}+'.csv', {0!r}), against={0!r}+'.crossed')",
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

    def factors(count: int) -> tuple[str, str]:
        """A chain of factors with four indicators each, and beside it the same under other names."""
        path = folder / f"factors{count}.lav"
        for place, f, x in (path, "f", "x"), (Path(f"{path}.renamed"), "g", "y"):
            lines = [f"{f}{k} =~ " + " + ".join(f"{x}{4 * k + i}" for i in range(4)) for k in range(count)]
            place.write_text("\n".join(lines + [f"{f}{k} ~ {f}{k - 1}" for k in range(1, count)]))
        Path(f"{path}.crossed").write_text(path.read_text() + "\nf0 =~ x5")
        noise = np.random.default_rng(count).standard_normal((1000, 5 * count))
        for k in range(1, count):
            noise[:, k] += 0.6 * noise[:, k - 1]
        table = noise[:, count:] + noise[:, :count].repeat(4, axis=1)
        header = ",".join(f"x{v}" for v in range(4 * count))
        np.savetxt(f"{path}.csv", table, "%.5f", ",", header=header, comments="")
        return f"{count} factors", str(path)

    def batch(count: int) -> tuple[str, str]:
        pairs, path = list(combinations(range(6), 2)), folder / f"batch{count}.txt"
        some = (Graph.from_arcs(6, rng.sample(pairs, 6), rng.sample(pairs, 2)) for _ in range(count))
        path.write_text("".join(arrow_literal(graph) + "\n" for graph in some))
        return f"{count} mixed graphs on 6 nodes", str(path)

    def mixed(n: int, edges: int) -> tuple[str, str]:
        dag, path = random_dag(rng, n, edges), folder / f"mixed{n}.json"
        arcs = rng.sample(dag.arcs, edges)
        graph = Graph.from_arcs(n, arcs[edges // 4 :], arcs[: edges // 4])
        path.write_text(dagiso_cli.graph_text(graph, "json"))
        return f"mixed, {n} nodes", str(path)

    return {
        "sparse": graphs("sparse", random_dag(rng, 16, 20), random_dag(rng, 50, 62)),
        "ring": graphs("ring", chain(6, (0, 5)), chain(10, (0, 9))),
        "chain": graphs("chain", chain(14), chain(25)),
        "short chain": graphs("short chain", chain(4), chain(5)),
        "large": graphs("large", random_dag(rng, 2_000, 2_600), random_dag(rng, 20_000, 26_000)),
        "trees": [("9", "9"), ("11", "11")],
        "dags": [("5", "5"), ("6", "6")],
        "data": data,
        "factors": [factors(3), factors(30)],
        "few factors": [factors(3), factors(6)],
        "batch": [batch(100), batch(1000)],
        "sparse mixed": [mixed(12, 16), mixed(40, 52)],
        "mixed": [mixed(30, 60), mixed(300, 600)],
        "mixed census": [("4", "4"), ("5", "5")],
    }


def _times(runs: list[Run]) -> str:
    # A model may be rejected by chance, which is status 1.
    return "; ".join(f"{run.seconds:.2f}" if run.status in (0, 1) else "failed" for run in runs)


def rows(folder: Path) -> Iterator[list[object]]:
    arguments = inputs(folder)
    for line, kind, formats, call in CASES:
        sizes, paths = zip(*arguments[kind])
        label = "`" + " ".join(word for word in line.split() if not set("{(") & set(word)) + "`"
        runs = {
            name: [
                timed([DAGISO, *(w.format(path) for w in line.split()), "--format", name], 60)
                for path in paths
            ]
            for name in formats.split()
        }
        failed = [name for name in runs if any(run.status not in (0, 1) for run in runs[name])]
        slowest = max(failed or runs, key=lambda name: runs[name][-1].seconds)
        peak = max(run.peak_mb for both in runs.values() for run in both)
        through_api: list[Run] = []
        if call:
            names = "from dagiso_cli import " + ", ".join(_names(call))
            programs = ([sys.executable, "-c", f"{names}\n{call.format(path)}"] for path in paths)
            through_api = [timed(program, 60) for program in programs]
            if any(run.status for run in through_api):
                raise AssertionError(f"{call} failed")
        yield [
            label,
            "; ".join(sizes),
            f"{slowest}: {_times(runs[slowest])}",
            _times(through_api),
            round(peak),
        ]


def _names(call: str) -> list[str]:
    return [name for name in dagiso_cli.__all__ if f"{name}(" in call]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Command", "Usual; tenfold", "Slowest format, s", "API, s", "Peak MB"], rows(Path(folder))
        )


if __name__ == "__main__":
    main()
