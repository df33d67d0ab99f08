"""The ML degree, beside Macaulay2's GraphicalModelsMLE.

The peer's `MLdegree` works over the rationals. It is also timed at its best, which is its score equations
for a sample of small integers. Each figure is the CPU time of a whole process, with its children.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Run, print_table, timed
from dagiso_cli import read_graph

GRAPHS = [
    "1--2--3--4--1",
    "1--2--3--4--5--6--1",
    "1--3--2, 1--4--2, 1--5--2",
    "1--4--2--5--3--6--1--5, 2--6, 3--4",
    "1->3, 2->4, 3<->4",
    "1--2, 1->3, 2->4, 3<->4",
    "1->2->3->4, 1->3, 2<->4",
    "1<->2<->3<->4",
    "1<->2<->3<->4<->1",
    "1->4, 2->5, 3->6, 4<->5<->6<->4",
]
_OURS = """
import sys
from dagiso_cli.api.ml_degree import ml_degree
print(ml_degree(sys.argv[1], undirected="--" in sys.argv[1]).degree)
"""


def peer_program(literal: str, count: str) -> str:
    graph = read_graph(literal, undirected="--" in literal)
    kinds = {"graph": graph.undirected, "digraph": graph.edges, "bigraph": graph.bidirected}
    parts = [
        f"{kind} {{{', '.join(f'{{{a}, {b}}}' for a, b in pairs)}}}" for kind, pairs in kinds.items() if pairs
    ]
    drawn = f"mixedGraph({', '.join(parts)})" if graph.edges or graph.bidirected else parts[0]
    return f"""needsPackage "GraphicalModelsMLE";
        R = gaussianRing {drawn};
        U = random(ZZ^{len(graph.nodes)}, ZZ^{len(graph.nodes)}, Height => 100) ** QQ;
        print({count});"""


def rows(timeout: float, folder: Path) -> Iterator[list[object]]:
    for literal in GRAPHS:
        runs = [timed([sys.executable, "-c", _OURS, literal], timeout)]
        for count in "MLdegree R", "degree scoreEquations(R, U + transpose U, SampleData => false)":
            (script := folder / "peer.m2").write_text(peer_program(literal, count))
            runs.append(timed(["M2", "--script", script], timeout))
        yield [f"`{literal}`", *map(_cell, runs)]


def _cell(run: Run) -> str:
    if run.status is None:
        return f"stopped at {run.seconds:g} s"
    return "failed" if run.status else f"{int(run.output)} in {run.cpu_seconds:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each run")
    with tempfile.TemporaryDirectory() as folder:
        header = ["Graph", "dagiso", "MLdegree", "scoreEquations"]
        print_table(header, rows(parser.parse_args().timeout, Path(folder)))


if __name__ == "__main__":
    main()
