"""Finding the class of a given graph with hidden variables."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from dagiso_cli import census
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.census.limit import examining
from dagiso_cli.census.mixed_class import MAX_NODES, SAFETY, class_id
from dagiso_cli.census.recognition import equivalent_dag
from dagiso_cli.equivalence.general.search import MAX_SEARCHED
from dagiso_cli.equivalence.linear.matching import relabelling
from dagiso_cli.equivalence.linear.patterns import as_digraph
from dagiso_cli.equivalence.linear.variety import LinearVariety
from dagiso_cli.errors import DagisoError
from dagiso_cli.graphs.bliss import bliss_order
from dagiso_cli.graphs.directed import unconstrained
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.separation import d_connected
from dagiso_cli.models.linear.model import LinearModel


class _First(NamedTuple):
    """The first graph of a class."""

    form: Graph
    source: str


def recognised(graph: Graph, timeout: float | None) -> Dag | str:
    """A DAG of the graph's class, or else its id in the census of mixed graphs, or else an empty string."""
    try:
        with examining("", timeout):
            return _recognised(canonical_graph(graph), timeout)
    except DagisoError as error:
        raise type(error)(graph.placed(str(error))) from None


class Sorter:
    """Sorts the graphs that are not `recognised`, by comparing those whose invariants agree."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._firsts: dict[Graph, Graph] = {}
        self._alone: dict[object, _First | None] = {}
        self._by_invariant: dict[object, list[_First]] = {}

    def key(self, graph: Graph) -> tuple[str, Graph]:
        """The first graph that was of this class, in canonical form and with an id made from that.

        No canonical form is known for such a class, so the id names only the graph.
        """
        form = canonical_graph(graph)
        if form not in self._firsts:
            self._firsts[form] = self._first(_First(form, graph.source))
        first = self._firsts[form]
        digest = sha256(repr((first.arcs, first.bidirected_arcs, first.hidden)).encode()).hexdigest()
        return f"g-{len(first.observed)}-{digest[:32]}", first

    def _first(self, new: _First) -> Graph:
        # The fine invariant is dear, so it waits until a second graph has the same rough one.
        with examining(new.source, self._timeout):
            rough = _rough_invariant(_variety(new.form))
        if rough not in self._alone:
            self._alone[rough] = new
            return new.form
        if waiting := self._alone[rough]:
            with examining(waiting.source, self._timeout):
                self._by_invariant[rough, _fine_invariant(waiting.form)] = [waiting]
            self._alone[rough] = None
        with examining(new.source, self._timeout):
            earlier = self._by_invariant.setdefault((rough, _fine_invariant(new.form)), [])
        for old in earlier:
            if self._are_isomorphic(new, old):
                return old.form
        earlier.append(new)
        return new.form

    def _are_isomorphic(self, g: _First, h: _First) -> bool:
        try:
            with in_force(budget := Budget(self._timeout)):
                return bool(relabelling(_variety(g.form), _variety(h.form), budget).holds)
        except DagisoError as error:
            pair = f"{h.source} with {g.source}" if g.source and h.source else "two of the graphs"
            raise type(error)(f"comparing {pair}: {error}") from None


def canonical_graph(graph: Graph) -> Graph:
    """The graph renumbered, so that two are equal exactly when one is the other under new names."""
    graph = unconstrained(graph, "a canonical form").in_order(graph.observed + graph.hidden)
    n = len(graph.nodes)
    order = [v for v in bliss_order(*as_digraph(graph, [1] * len(graph.observed))) if v < n]
    moved = graph.in_order([graph.nodes[v] for v in order])
    hidden = [moved.position[name] for name in moved.hidden]
    return Graph.from_arcs(n, moved.arcs, moved.bidirected_arcs, hidden=hidden)


@lru_cache(maxsize=1 << 14)
def _recognised(form: Graph, timeout: float | None) -> Dag | str:
    variety = _variety(form)
    dag, n = equivalent_dag(variety.model), len(variety.nodes)
    if dag is not None:
        return dag
    code = census.mixed.least_code(variety, timeout) if n <= MAX_NODES else None
    return "" if code is None else class_id(n, code)


@lru_cache(maxsize=256)
def _variety(form: Graph) -> LinearVariety:
    return LinearVariety(LinearModel(form), safety=SAFETY)


def _rough_invariant(variety: LinearVariety) -> object:
    """The dimension, and for each node the number of those that it is correlated with."""
    observed = range(len(variety.nodes))
    counts = (len(d_connected(variety.graph, [v], ()).intersection(observed)) for v in observed)
    return variety.dimension, *sorted(counts)


def _fine_invariant(form: Graph) -> object:
    return _variety(form).invariant if len(form.observed) <= MAX_SEARCHED else None
