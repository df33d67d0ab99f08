"""The CPDAG, which represents a Markov equivalence class."""

from dataclasses import dataclass

from dagiso_cli.models.dag import Arc, Dag


@dataclass(frozen=True)
class Cpdag:
    """Edges directed alike in every equivalent DAG, and the rest. Both are sorted positions in `nodes`."""

    nodes: tuple[str, ...]
    directed: tuple[Arc, ...]
    undirected: tuple[Arc, ...]


def cpdag(dag: Dag) -> Cpdag:
    """Label each edge compelled or reversible, by Chickering's (1995) pass in topological order."""
    rank = {v: r for r, v in enumerate(dag.order)}
    parents = list(map(frozenset, dag.parents))
    compelled: list[frozenset[int]] = [frozenset()] * len(parents)
    for y in dag.order:
        if parents[y]:
            x = max(parents[y], key=rank.__getitem__)
            # Either a compelled w -> x misses y, or a parent of y makes a v-structure with x.
            forced = not compelled[x] <= parents[y] or len(parents[y] - parents[x]) > 1
            compelled[y] = parents[y] if forced else compelled[x]
    return Cpdag(
        dag.nodes,
        tuple(arc for arc in dag.arcs if arc[0] in compelled[arc[1]]),
        tuple(sorted((u, v) if u < v else (v, u) for u, v in dag.arcs if u not in compelled[v])),
    )
