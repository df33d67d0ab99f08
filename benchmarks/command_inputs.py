"""The seeded inputs of `benchmarks.commands`."""

import random
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas
import pyreadstat

import dagiso_cli
from benchmarks.fitting import simulate
from benchmarks.harness import random_dag, write_graph
from dagiso_cli import Dag, Graph
from dagiso_cli.graphs.literal import arrow_literal

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def tied_loading(indicator: re.Match[str]) -> str:
    """Each factor gets the loadings of the others, as in a test of invariance."""
    place = int(indicator[1]) % 4
    return f"k{place}*{indicator[0]}" if place else indicator[0]


def write_tables(stem: Path, names: Sequence[str], table: np.ndarray) -> None:
    """The same data for SPSS, Stata and Excel. The workbook has only the parts that a reader needs."""
    frame = pandas.DataFrame(table, columns=names)
    pyreadstat.write_sav(frame, f"{stem}.sav")
    pyreadstat.write_dta(frame, f"{stem}.dta")
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in names)
    rows = [header, *("".join(f"<c><v>{x:.6f}</v></c>" for x in row) for row in table.tolist())]
    cells = "".join(f"<row>{row}</row>" for row in rows)
    link = f'<Relationships><Relationship Id="one" Type="{_OFFICE}/{{}}" Target="{{}}.xml"/></Relationships>'
    sheets = '<sheets><sheet name="data" r:id="one"/></sheets>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook"),
        "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/one"),
        "xl/worksheets/one.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
    }
    with ZipFile(f"{stem}.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name, text in parts.items():
            book.writestr(name, text)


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
        write_tables(folder / f"data{rows}", dag.nodes, table)
        data.append((f"20 by {rows}", str(folder / f"data{rows}")))

    def factors(count: int) -> tuple[str, str]:
        """A chain of factors with four indicators each, and beside it the same under other names."""
        path = folder / f"factors{count}.lav"
        for place, f, x in (path, "f", "x"), (Path(f"{path}.renamed"), "g", "y"):
            lines = [f"{f}{k} =~ " + " + ".join(f"{x}{4 * k + i}" for i in range(4)) for k in range(count)]
            place.write_text("\n".join(lines + [f"{f}{k} ~ {f}{k - 1}" for k in range(1, count)]))
        Path(f"{path}.crossed").write_text(path.read_text() + "\nf0 =~ x5")
        Path(f"{path}.tied").write_text(re.sub(r"x(\d+)", tied_loading, path.read_text()))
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

    def with_data(label: str, path: Path, dag: Dag) -> tuple[str, str]:
        """Beside the path, 1,000 rows from the DAG's model."""
        noise = np.random.default_rng(0).standard_normal((len(dag.nodes), 1000))
        for v in dag.order:
            noise[v] += 0.6 * noise[list(dag.parents[v])].sum(axis=0) / max(1, len(dag.parents[v]))
        np.savetxt(f"{path}.csv", noise.T, "%.5f", ",", header=",".join(dag.nodes), comments="")
        return label, str(path)

    def paths(n: int) -> tuple[str, str]:
        """A path model in which 1 comes first and 2 last, and each node has up to two recent causes."""
        order = [0, *range(2, n), 1]
        arcs = {(rng.choice(order[:k][-4:]), order[k]) for k in range(1, n) for _ in range(2)}
        dag = Dag.from_arcs(n, arcs)
        bows = Graph.from_arcs(n, arcs, rng.sample(sorted(arcs), n // 6))
        path = write_graph(folder / f"paths{n}.json", dag)
        Path(f"{path}.bows").write_text(dagiso_cli.graph_text(bows, "json"))
        return with_data(f"path model, {n} nodes", path, dag)

    def undirected(label: str, n: int, *chords: tuple[int, int]) -> tuple[str, str]:
        """A cycle with some chords, and beside it the same under other names."""
        dag, path = chain(n, (0, n - 1), *chords), folder / f"{label}{n}.txt"
        for place, prefix in (path, ""), (Path(f"{path}.renamed"), "v"):
            place.write_text(", ".join(f"{prefix}{a}--{prefix}{b}" for a, b in dag.edges) + "\n")
        return with_data(f"{label}, {n} nodes", path, dag)

    def ladder(n: int) -> tuple[str, str]:
        return undirected("ladder", n, *((v, n - 1 - v) for v in range(1, n // 2 - 1)))

    def script(count: int) -> tuple[str, str]:
        path = folder / f"script{count}.R"
        steps = (
            f'm{k} <- paste(base, "y ~ f + z{k}", sep = "\\n")\nfit{k} <- sem(m{k}, data = d)\n'
            for k in range(count)
        )
        path.write_text('library(lavaan)\nbase <- "f =~ a + b + c"\n' + "".join(steps))
        return f"script of {count} models", str(path)

    return {
        "sparse": graphs("sparse", random_dag(rng, 16, 20), random_dag(rng, 50, 62)),
        "ring": graphs("ring", chain(6, (0, 5)), chain(10, (0, 9))),
        "chain": graphs("chain", chain(14), chain(25)),
        "short chain": graphs("short chain", chain(4), chain(5)),
        "binary chain": graphs("binary chain", chain(6), chain(8)),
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
        "paths": [paths(12), paths(120)],
        "few paths": [paths(8), paths(30)],
        "limit": [("2,000 rivals", "2000"), ("20,000", "20000")],
        "ladder": [ladder(20), ladder(200)],
        "cycle": [undirected("cycle", 5), undirected("cycle", 7)],
        "script": [script(20), script(200)],
    }
