"""Whether a model with hidden variables is that of a DAG on its observed nodes."""

from itertools import combinations

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.extension import consistent_extension
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.separation import d_connected, separator
from dagiso_cli.models.model import Model


def equivalent_dag(model: Model) -> Dag | None:
    """A DAG with the same vanishing ideal, if there is one.

    It would have the model's independences, so those give its skeleton and v-structures. The model lies
    inside it if the statements that define it are d-separations, and then the dimensions decide.
    """
    if model.dag:
        return model.dag
    graph, nodes = model.graph, set(range(len(model.nodes)))
    skeleton, separators = [], {}
    for a, b in combinations(sorted(nodes), 2):
        given = separator(graph, a, b, set(), nodes)
        if given is None:
            skeleton.append((a, b))
            if len(nodes) + len(skeleton) > model.dimension:
                return None
        else:
            separators[a, b] = given
    neighbours: list[set[int]] = [set() for _ in nodes]
    for a, b in skeleton:
        neighbours[a].add(b)
        neighbours[b].add(a)
    arcs = {
        (end, centre)
        for (a, b), given in separators.items()
        for centre in (neighbours[a] & neighbours[b]) - given
        for end in (a, b)
    }
    undirected = [(a, b) for a, b in skeleton if not {(a, b), (b, a)} & arcs]
    pattern = Graph.from_arcs(model.nodes, arcs, undirected=undirected)
    try:
        dag = consistent_extension(pattern)
    except InputError:
        return None
    defined = all(
        d_connected(graph, [v], dag.parents[v]).isdisjoint(dag.order[:rank])
        for rank, v in enumerate(dag.order)
    )
    return dag if defined and dag.dimension == model.dimension else None
