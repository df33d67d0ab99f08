"""Finding the class of a given graph with hidden variables."""

from functools import lru_cache
from hashlib import sha256

from dagiso_cli import census
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.census.mixed_class import MAX_NODES, class_id
from dagiso_cli.census.recognition import equivalent_dag
from dagiso_cli.graphs.bliss import bliss_order
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.isomorphism.matching import relabelling
from dagiso_cli.isomorphism.patterns import as_digraph
from dagiso_cli.isomorphism.variety import Variety
from dagiso_cli.models.model import Model


def recognised(graph: Graph, timeout: float | None) -> Dag | str:
    """A DAG of its class, or else the id of its class in the census of mixed graphs, or else nothing."""
    return _recognised(canonical_graph(graph), timeout)


class Sorter:
    """Sorts the graphs that are not `recognised`, by comparing those whose invariants agree."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._firsts: dict[Graph, Graph] = {}
        self._kept: dict[object, list[tuple[Graph, Variety]]] = {}

    def key(self, graph: Graph) -> tuple[str, Graph]:
        """The first graph that was of this class, in canonical form and with an id made from that.

        No canonical form is known for such a class, so the id names only the graph.
        """
        form = canonical_graph(graph)
        if form not in self._firsts:
            self._firsts[form] = self._first(form, graph)
        first = self._firsts[form]
        digest = sha256(repr((first.arcs, first.bidirected_arcs, first.hidden)).encode()).hexdigest()
        return f"g-{len(first.observed)}-{digest[:32]}", first

    def _first(self, form: Graph, graph: Graph) -> Graph:
        variety = Variety(Model(form))
        rivals = self._kept.setdefault(variety.invariant, [])
        for first, rival in rivals:
            if relabelling(variety, rival, Budget(self._timeout)).holds:
                return first
        rivals.append((form, variety))
        return form


def canonical_graph(graph: Graph) -> Graph:
    """Renumbered, so that it is equal for two graphs exactly when one is the other under new names."""
    graph = graph.in_order(graph.observed + graph.hidden)
    n, hidden = len(graph.nodes), graph.hidden
    order = [v for v in bliss_order(*as_digraph(graph, [1] * len(graph.observed))) if v < n]
    renumbered = graph.in_order([graph.nodes[v] for v in order])
    return Graph.from_arcs(
        n, renumbered.arcs, renumbered.bidirected_arcs, hidden=map(renumbered.position.__getitem__, hidden)
    )


@lru_cache(maxsize=1 << 14)
def _recognised(form: Graph, timeout: float | None) -> Dag | str:
    model = Model(form)
    dag = equivalent_dag(model)
    if dag is not None:
        return dag
    n = len(model.nodes)
    code = census.mixed.least_code(Variety(model), timeout) if n <= MAX_NODES else None
    return "" if code is None else class_id(n, code)
