"""All the rivals of one graph under the user's knowledge, in the graph's own names."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, count, islice

from dagiso_cli import models
from dagiso_cli.budget import Budget, keep_time
from dagiso_cli.equivalence.rivals.core import core_of, held_edges, without_needless_nodes
from dagiso_cli.equivalence.rivals.knowledge import Knowledge, NamedEdge, named_edges
from dagiso_cli.equivalence.rivals.masks import members
from dagiso_cli.equivalence.rivals.search import Search
from dagiso_cli.equivalence.rivals.target import Target
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import directed, unselected
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.parameters import ParameterTable

MAX_NODES = 2000
SORTED_UP_TO = 5000
"""So many rivals are listed in the order of their distance from the graph."""
ITSELF = -1
"""In place of a code, the graph itself where its core only stands in for it."""


class Family:
    """A rival is given by its code in the skeleton of the core. The hidden nodes `kept` are not replaced."""

    def __init__(
        self,
        written: Graph,
        knowledge: Knowledge,
        budget: Budget,
        cyclic: bool = False,
        seed: int = 0,
        kept: Collection[str] = (),
    ) -> None:
        if len(written.nodes) > MAX_NODES:
            raise InputError(
                f"the graph has {len(written.nodes):,} nodes, and rivals takes at most {MAX_NODES:,}"
            )
        written = directed(unselected(written), cyclic).sorted()
        if written.is_constrained:
            models.kinds.model_of(written, cyclic)  # It refuses a table that no distribution has.
        self.written, self.knowledge, self.budget = written, knowledge.checked(written), budget
        self.graph = graph = without_needless_nodes(written, {*kept, *self.knowledge.mentioned(written)})
        self.replaced = tuple(name for name in written.hidden if name not in graph.position)
        self.core = core_of(graph, seed, budget)
        self.target = Target(self.core.graph, seed)
        self.skeleton, self._held = self.target.skeleton, held_edges(graph, self.core.held)
        self.edges = [NamedEdge(graph.nodes[u], mark, graph.nodes[v]) for u, v, mark in self.skeleton.edges]
        """The edge of each bit of a code."""
        self.held_edges = named_edges(Graph.from_arcs(graph.nodes, *self._held))
        self._demands = self.knowledge.demands(written)
        self.has_graph = self._admits(named_edges(graph), self._demands)
        """Whether the graph itself agrees with the knowledge."""
        self.has_graph &= graph.is_acyclic or not knowledge.dags
        self._steps = count()

    def _admits(self, edges: set[NamedEdge], demands: set[NamedEdge]) -> bool:
        return all(map(self.knowledge.allows, edges)) and demands <= edges | {edge.pair for edge in edges}

    def new_search(self, kept: int = 0, removed: int = 0) -> Search:
        """See `Search` for `kept`. The edges `removed` are ruled out too."""
        skeleton, allowed, unmet = self.skeleton, 0, self._demands.copy()
        for bit, edge in enumerate(self.edges):
            u, v, mark = skeleton.edges[bit]
            is_held = self.core.held >> v & 1 or (mark == "<->" and self.core.held >> u & 1)
            allowed |= (self.knowledge.allows(edge) and not is_held) << bit
        for bit, edge in enumerate(self.edges):
            unmet.discard(edge.pair)
            if edge in self._demands:
                unmet.discard(edge)
                allowed &= ~skeleton.pair(*skeleton.edges[bit][:2]) | 1 << bit
        is_loop_kept = self.knowledge.dags and self.core.held and not self.graph.is_acyclic
        is_possible = self._admits(self.held_edges, unmet) and not is_loop_kept
        self.budget.reach("looking for a first rival")
        return Search(self.target, allowed & ~removed if is_possible else None, self._tick, kept)

    @cached_property
    def search(self) -> Search:
        return self.new_search()

    @property
    def itself(self) -> list[int]:
        """The graph's own code, if the search does not find it."""
        return [ITSELF] * (self.core.stands_in and self.has_graph)

    def _tick(self) -> None:
        keep_time()
        if not next(self._steps) & 63:
            self.budget.check()

    def codes(self) -> Iterator[int]:
        """Every rival, the graph first. If they are many, only those one edge away are sure to come next."""
        yield from self.itself
        search, own = self.search, self.target.code
        self.budget.reach("listing the rivals")
        rest = search.codes()
        some = list(islice(rest, SORTED_UP_TO + 1))
        some.sort(key=lambda code: ((code & ~own).bit_count(), code ^ own))
        if len(some) <= SORTED_UP_TO:
            yield from some
            return
        assert search.root is not None
        others = members(search.allowed & ~search.root.removed & ~own)
        changed = (own & ~self.skeleton.pair(*self.skeleton.edges[bit][:2]) | 1 << bit for bit in others)
        yield from filter(search.has, chain([own], changed))
        yield from (code for code in chain(some, rest) if (code & ~own).bit_count() > 1)

    def rival(self, code: int) -> Graph:
        """The graph of a code. It keeps the constraints, and the units of hidden nodes where it can."""
        graph = self.graph
        if code == ITSELF:
            return graph.replace(table=self._table(graph), analysis=Graph.analysis, source="")
        arrows, bidirected = self.skeleton.decoded(code)
        hidden = [graph.position[name] for name in graph.hidden]
        found = Graph.from_arcs(
            graph.nodes, arrows + self._held[0], bidirected + self._held[1], hidden=hidden
        )
        return found.replace(table=self._table(found)) if graph.table.rows else found

    def _table(self, rival: Graph) -> ParameterTable:
        table = self.graph.table
        if self.graph.is_constrained:
            return table
        return ParameterTable([form for form in table.equations if rival.has(form.terms[0][0])])
