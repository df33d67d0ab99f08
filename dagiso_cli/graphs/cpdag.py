"""The CPDAG, which represents a Markov equivalence class."""

from dagiso_cli.graphs.graph import Dag, Graph


def cpdag(dag: Dag) -> Graph:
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
    return Graph.from_arcs(
        dag.nodes,
        [arc for arc in dag.arcs if arc[0] in compelled[arc[1]]],
        undirected=[arc for arc in dag.arcs if arc[0] not in compelled[arc[1]]],
    )
