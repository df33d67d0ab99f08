"""The CPDAG, which represents a Markov equivalence class."""

from dagiso_cli.graphs.graph import Arc, Dag, Graph


def cpdag(dag: Dag) -> Graph:
    """The edges that every equivalent DAG directs alike, and the rest undirected."""
    # Kept with the DAG, which is frozen: a verdict or a summary asks for it many times.
    found: Graph | None = vars(dag).get("_cpdag")
    if found is None:
        compelled = _compelled(dag)
        directed = [arc for arc in dag.arcs if arc[0] in compelled[arc[1]]]
        undirected = [arc for arc in dag.arcs if arc[0] not in compelled[arc[1]]]
        found = vars(dag)["_cpdag"] = Graph.from_arcs(dag.nodes, directed, undirected=undirected)
    return found


def cpdag_arcs(dag: Dag) -> list[Arc]:
    """The CPDAG with each undirected edge in both directions, without the cost of making a Graph."""
    compelled = _compelled(dag)
    return [*dag.arcs, *[(v, u) for u, v in dag.arcs if u not in compelled[v]]]


def _compelled(dag: Dag) -> list[frozenset[int]]:
    """The parents that each node has in the CPDAG, by Chickering's (1995) pass in topological order."""
    order, parents = dag.some_order, dag.parents
    rank = dict(zip(order, range(len(order))))
    compelled: list[frozenset[int]] = [frozenset()] * len(parents)
    for y in order:
        above = parents[y]
        if len(above) == 1:
            if compelled[above[0]]:
                compelled[y] = frozenset(above)
        elif above:
            x, family = max(above, key=rank.__getitem__), frozenset(above)
            # Either a compelled w -> x misses y, or a parent of y makes a v-structure with x.
            forced = not compelled[x] <= family or len(family.difference(parents[x])) > 1
            compelled[y] = family if forced else compelled[x]
    return compelled
