"""`dagiso saturate --undirected` and `--discrete`, in CPU seconds of whole processes, Macaulay2's included.

The set `peers` adds GraphicalModels, Singular and MultigradedImplicitization. The last is measured if
$DAGISO_MULTIGRADED names its file. It is told the highest degree, and proves nothing beyond that.
"""

import json
import os
import signal
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, combinations_with_replacement, permutations, product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
import networkx as nx

from benchmarks.harness import DAGISO, Run, print_table, timed
from dagiso_cli import Dag, Graph, graph_text, model_id, read_graph
from dagiso_cli.graphs.literal import arrow_literal
from dagiso_cli.ideals.macaulay2.installation import find_macaulay2
from dagiso_cli.models.concentration import ConcentrationModel
from dagiso_cli.models.discrete import DiscreteModel
from dagiso_cli.models.model import AnyModel


class Case(NamedTuple):
    graph: Graph
    max_degree: int | None = None
    weight: int = 1
    """The number of unlabelled graphs that it stands for."""


def cycle(n: int) -> Case:
    return Case(read_graph("--".join(map(str, [*range(1, n + 1), 1])), undirected=True))


def five_nodes() -> Iterator[Case]:
    for g in (g for g in nx.graph_atlas_g()[:60] if len(g) == 5):
        yield Case(Graph((), range(1, 6), undirected=[(u + 1, v + 1) for u, v in g.edges], kind="undirected"))


def binary_dags(n: int) -> Iterator[Case]:
    """One for each model, up to relabelling. Equivalent DAGs share their ideal."""
    pairs, seen, models = (
        list(combinations(range(n), 2)),
        set[frozenset[tuple[int, int]]](),
        dict[str, list[Dag]](),
    )
    for chosen in product([False, True], repeat=len(pairs)):
        if (arcs := frozenset(pair for pair, is_in in zip(pairs, chosen) if is_in)) not in seen:
            seen.update(frozenset((image[u], image[v]) for u, v in arcs) for image in permutations(range(n)))
            models.setdefault(model_id(dag := Dag.from_arcs(n, arcs)), []).append(dag)
    return (Case(dags[0].replace(kind="discrete"), weight=len(dags)) for dags in models.values())


def with_peers() -> Iterator[Case]:
    yield from (cycle(5), cycle(6), cycle(7), Case(read_graph("1--3--2, 1--4--2, 1--5--2", undirected=True)))
    yield Case(read_graph("1--4--2--5--3--6--1--5, 2--6, 3--4", undirected=True))
    yield Case(read_graph("1->2->3->4", states=3))
    for literal in "1->2->3->5, 1->4->5", "1->3->4->5, 2->3", "1->3->4->5, 2->3, 2->4, 1->5":
        yield Case(read_graph(literal, discrete=True))


SETS: dict[str, Callable[[], Iterator[Case]]] = {
    "cycles": lambda: map(cycle, range(4, 9)),
    "five": five_nodes,
    "grid": lambda: iter(
        [Case(read_graph("1--2--3, 4--5--6, 7--8--9, 1--4--7, 2--5--8, 3--6--9", undirected=True), 4)]
    ),
    "dags4": lambda: binary_dags(4),
    "dags5": lambda: binary_dags(5),
    "peers": with_peers,
}


def saturate(case: Case, limit: float) -> tuple[Run, Counter[int]]:
    """With the number of generators in each degree."""
    options = [f"--{case.graph.kind}", *(["--max-degree", case.max_degree] if case.max_degree else [])]
    run = timed([DAGISO, "saturate", graph_text(case.graph, "json"), *options, "--format", "json"], limit)
    terms = (f.split()[0].split("*") for f in json.loads(run.output)["generators"]) if run.status == 0 else ()
    return run, Counter(sum(int(x.partition("^")[2] or 1) for x in term if not x.isdigit()) for term in terms)


def graphical_models(graph: Graph) -> str:
    n = len(graph.nodes)
    if graph.states:
        children = ", ".join(
            f"{{{v + 1}, {{{', '.join(str(c + 1) for c in graph.children[v])}}}}}" for v in range(n)
        )
        call = f"discreteVanishingIdeal(markovRing {tuple(graph.states.values())}, digraph {{{children}}})"
    else:
        pairs = ", ".join(f"{{{u + 1}, {v + 1}}}" for u, v in graph.undirected_arcs)
        call = f"gaussianVanishingIdeal gaussianRing graph {{{pairs}}}"
    return f'needsPackage "GraphicalModels"; print numgens trim {call};'


def parametrized(graph: Graph) -> AnyModel:
    """For a network this is dagiso's own sparse map, after a change of coordinates, which helps a peer."""
    return DiscreteModel(graph).cone if graph.states else ConcentrationModel(graph)


def polynomial_map(graph: Graph) -> tuple[int, list[str]]:
    """The number of parameters t0, t1, ..., and each coordinate in them."""
    model = parametrized(graph)
    return len(model.parameters), [str(model.rational_map.numerator(x)) for x in model.variables]


def singular(graph: Graph) -> str:
    """Elimination from Σ K = I, or from the map."""
    if graph.states:
        m, images = polynomial_map(graph)
        unknowns, variables = [f"t{k}" for k in range(m)], [f"x{k}" for k in range(len(images))]
        equations = [f"{x} - ({f})" for x, f in zip(variables, images)]
    else:
        nodes = range(len(graph.nodes))
        unknowns = [f"k{u}x{v}" for u, v in (*zip(nodes, nodes), *graph.undirected_arcs)]
        variables = [f"s{u}x{v}" for u, v in combinations_with_replacement(nodes, 2)]
        equations = [
            " + ".join(
                f"s{min(i, w)}x{max(i, w)}*k{min(w, j)}x{max(w, j)}" for w in (j, *graph.neighbours[j])
            )
            + " - 1" * (i == j)
            for i, j in product(nodes, nodes)
        ]
    return (
        f"ring R = 0, ({', '.join(unknowns + variables)}), dp; ideal I = {', '.join(equations)};\n"
        f"size(minbase(eliminate(I, {'*'.join(unknowns)}))); quit;"
    )


def multigraded(graph: Graph, top: int) -> str:
    """It is given the finest grading, which it would otherwise ask gfan for."""
    degrees = ", ".join(f"{{1, {', '.join(map(str, d))}}}" for d in parametrized(graph).grading.values())
    m, images = polynomial_map(graph)
    file = json.dumps(os.environ["DAGISO_MULTIGRADED"])
    return (
        f'needsPackage("MultigradedImplicitization", FileName => {file});\n'
        f"S = QQ[{', '.join(f't{k}' for k in range(m))}]; R = QQ[x_1..x_{len(images)}];\n"
        f"F = map(S, R, {{{', '.join(images)}}}); A = transpose matrix {{{degrees}}};\n"
        f"print(#flatten values componentsOfKernel({top}, F, Grading => A));"
    )


def peer(command: list[str], program: str, count: int, limit: float) -> object:
    """Its seconds, if it finds as many minimal generators as dagiso."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "program").write_text(program + "\n")
        # The limit is on CPU time, so that a busy machine does not count against the peer.
        run = timed(["sh", "-c", f'ulimit -t {int(limit)}; exec "$@"', "sh", *command, path], 10 * limit)
    if run.status in (None, -signal.SIGKILL, -signal.SIGXCPU):
        return f"over {int(limit)}"
    found = run.output.split()[-1:]
    return run.cpu_seconds if found == [b"%d" % count] else "failed" if run.status else f"gave {found}"


def measure(name: str, limit: float) -> None:
    seconds: list[float] = []

    def row(case: Case) -> list[object]:
        run, counts = saturate(case, 4 * limit)
        seconds.extend([run.cpu_seconds if run.status == 0 else float("inf")] * case.weight)
        states = set((case.graph.states or {}).values())
        cells: list[object] = [arrow_literal(case.graph) + "".join(f" ({r} states)" for r in states - {2})]
        if run.status != 0:
            return [*cells, "", "unfinished"]
        cells += " ".join(f"{d}:{n}" for d, n in sorted(counts.items())), run.cpu_seconds
        if name == "peers":
            m2 = [find_macaulay2(), "--script"]
            cells.append(peer(m2, graphical_models(case.graph), counts.total(), limit))
            cells.append(peer(["Singular", "-q"], singular(case.graph), counts.total(), limit))
            if "DAGISO_MULTIGRADED" in os.environ:
                cells.append(peer(m2, multigraded(case.graph, max(counts)), counts.total(), limit))
        return cells

    peers = ["GraphicalModels", "Singular", "MultigradedImplicitization"] * (name == "peers")
    print_table([name, "generators by degree", "dagiso", *peers], map(row, SETS[name]()))
    within = [sum(s <= most for s in seconds) for most in (2, 10)]
    print(f"Of {len(seconds)}, {within[0]} within 2 s and {within[1]} within 10 s.", end=" ")
    print(f"Median {median(seconds):.2f} s, slowest {max(seconds):.2f} s.\n")


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, type=click.Choice(list(SETS)))
@click.option(
    "--limit", default=5.0, help="CPU seconds for a peer. dagiso has four times as long by the clock."
)
def main(sets: tuple[str, ...], limit: float) -> None:
    for name in sets or SETS:
        measure(name, limit)


if __name__ == "__main__":
    main()
