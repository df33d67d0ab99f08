"""Reading graphs: each format at two sizes, beside the libraries that read it, and batches of small graphs.

python -m benchmarks.reading
"""

import importlib.util
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import networkx

from benchmarks.harness import DAGISO, print_table, random_dag, timed
from dagiso_cli import read_graph
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.readers.batches import read_graphs
from dagiso_cli.reports.graph_formats import graph_text

SIZES = (2_000, 20_000)
BATCH = 100_000
PEER_SECONDS = 60


def families(dag: Dag) -> Iterator[tuple[str, list[str]]]:
    return ((name, [dag.nodes[p] for p in parents]) for name, parents in zip(dag.nodes, dag.parents))


def model_string(dag: Dag) -> str:
    return "".join(f"[{v}|{':'.join(ps)}]" if ps else f"[{v}]" for v, ps in families(dag))


def literal(dag: Dag) -> str:
    return ", ".join([*dag.nodes, *map("->".join, dag.edges)])


def tetrad(dag: Dag) -> str:
    edges = "".join(f"{i}. {a} --> {b}\n" for i, (a, b) in enumerate(dag.edges, 1))
    return f"Graph Nodes:\n{';'.join(dag.nodes)}\n\nGraph Edges:\n{edges}"


def bif(dag: Dag) -> str:
    variables = "".join(f"variable {v} {{\n  type discrete [ 2 ] {{ y, n }};\n}}\n" for v in dag.nodes)
    tables = "".join(
        f"probability ( {v}{' | ' * bool(ps)}{', '.join(ps)} ) {{\n  default 0.5, 0.5;\n}}\n"
        for v, ps in families(dag)
    )
    return "network unknown {\n}\n" + variables + tables


def edge_list(dag: Dag) -> str:
    return "".join(f"{a},{b}\n" for a, b in [("source", "target"), *dag.edges])


WRITERS: dict[str, Callable[[Dag], str]] = {
    "json": lambda dag: graph_text(dag, "json"),
    "node-link": lambda dag: json.dumps(networkx.node_link_data(dag.to_networkx(), edges="edges")),
    "csv": edge_list,
    "dot": lambda dag: graph_text(dag, "dot"),
    "dagitty": lambda dag: graph_text(dag, "dagitty"),
    "graphml": lambda dag: "\n".join(networkx.generate_graphml(dag.to_networkx())),
    "gml": lambda dag: "\n".join(networkx.generate_gml(dag.to_networkx())),
    "tetrad": tetrad,
    "bif": bif,
    "modelstring": model_string,
    "literal": literal,
}
# Each peer's module, and a program that reads the file `f`.
PEERS = {
    "node-link": [("networkx", "import json; networkx.node_link_graph(json.load(open(f)), edges='edges')")],
    "csv": [("networkx", "networkx.read_edgelist(f, delimiter=',', create_using=networkx.DiGraph)")],
    "dot": [("pydot", "pydot.graph_from_dot_file(f)")],
    "graphml": [("networkx", "networkx.read_graphml(f)"), ("igraph", "igraph.Graph.Read_GraphML(f)")],
    "gml": [("networkx", "networkx.read_gml(f)"), ("igraph", "igraph.Graph.Read_GML(f)")],
}
OURS = ("dagiso_cli", "dagiso_cli.read_graph(f)")


def process_seconds(module: str, program: str, path: Path) -> str:
    script = f"import sys, {module}; f = sys.argv[1]; {program}"
    run = timed([sys.executable, "-c", script, path], PEER_SECONDS, repeat=1 if module == "pydot" else 3)
    return f"{run.cpu_seconds:.2f}" if run.status == 0 else "failed" if run.status else f"over {PEER_SECONDS}"


def format_rows(folder: Path) -> Iterator[list[object]]:
    dags = [random_dag(random.Random(n), n, 2 * n) for n in SIZES]
    for name, write in WRITERS.items():
        paths = [folder / f"{name}-{n}" for n in SIZES]
        seconds = []
        for path, dag in zip(paths, dags):
            path.write_text(write(dag))
            read_graph(paths[0])  # Loads the parser.
            start = time.process_time()
            edges = read_graph(path).edges
            seconds.append(time.process_time() - start)
            assert set(edges) == set(dag.edges), name
        peers = [peer for peer in PEERS.get(name, []) if importlib.util.find_spec(peer[0])]
        theirs = ", ".join(f"{peer[0]} {process_seconds(*peer, paths[0])}" for peer in peers)
        yield [name, *(f"{s:.3f}" for s in seconds), process_seconds(*OURS, paths[0]), theirs]


def batch_rows(folder: Path) -> Iterator[list[object]]:
    rng = random.Random(0)
    dags = [random_dag(rng, 10, rng.randint(5, 20)) for _ in range(BATCH // 10)]
    writers = {"d6": lambda dag: graph_text(dag, "d6")}
    for name, write in (writers | {key: WRITERS[key] for key in ("json", "modelstring", "literal")}).items():
        path = folder / f"batch-{name}"
        path.write_text("".join(write(dag) + "\n" for dag in dags) * 10)
        start = time.process_time()
        assert sum(graph.is_acyclic for _, graph in read_graphs(path)) == BATCH
        yield [name, time.process_time() - start]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sizes = [f"{n:,} nodes, CPU s" for n in SIZES]
        header = ["Format", *sizes, f"Process on {SIZES[0]:,} nodes, CPU s", "Peers' processes, CPU s"]
        print_table(header, format_rows(Path(folder)))
        print_table([f"{BATCH:,} ten-node graphs", "CPU s"], batch_rows(Path(folder)))
    if corpus := os.environ.get("DAGISO_SHARED"):
        files = [Path(corpus, "corpus/bif", name) for name in ("pathfinder.bif.gz", "munin1.bif")]
        rows = [
            [file.name, timed([DAGISO, "show", file, "--format", "dot"], repeat=3).seconds] for file in files
        ]
        print_table(["dagiso show --format dot", "Wall s"], rows)


if __name__ == "__main__":
    main()
