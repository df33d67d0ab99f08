"""Sorting graphs that have no canonical form, such as those with ties, into classes that others may share."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import count

from dagiso_cli.budget import Budget, in_force
from dagiso_cli.census.kinds import has_no_canonical_form
from dagiso_cli.census.limit import examining
from dagiso_cli.census.mixed_class import SAFETY, Key
from dagiso_cli.equivalence.general.invariants import draws_for_colours, pair_colours
from dagiso_cli.equivalence.general.search import refined
from dagiso_cli.equivalence.general.variety import Variety
from dagiso_cli.equivalence.verdict import compare
from dagiso_cli.errors import DagisoError
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.models.kinds import any_model
from dagiso_cli.models.linear.constrained import ConstrainedModel

_MAX_FOR_INVARIANT = 12  # Nodes. Larger models are few, and `compare` knows quicker ways for them.


def free_graph(graph: Graph, timeout: float | None) -> Graph | None:
    """The graph without its table, if that is proved to impose no equation."""
    with examining(graph.source, timeout):
        return ConstrainedModel(graph).free.graph if _fills_free_model(graph) else None


@lru_cache(maxsize=1024)
def _fills_free_model(graph: Graph) -> bool:
    """Grouping asks twice of each graph."""
    return ConstrainedModel(graph).fills_free_model


def own_key(graph: Graph) -> Key:
    """No canonical form is known for such a class, so its id is a digest that names only this graph."""
    graph = graph.sorted()
    rows = list(map(graph.table.describe, graph.table.rows))
    rows += map(str, graph.undirected_arcs)
    digest = sha256(repr((graph.nodes, graph.arcs, graph.bidirected_arcs, graph.hidden, rows)).encode())
    return f"g-{len(graph.observed)}-{digest.hexdigest()[:32]}", graph


class _Class:
    def __init__(self, key: Key, graph: Graph, is_free: bool) -> None:
        self.key, self.source, self.is_free, self.model = key, graph.source, is_free, any_model(graph)

    @cached_property
    def invariant(self) -> int:
        """A value that is equal for isomorphic varieties. Enough independent points must agree on it."""
        variety, n, seen = Variety(self.model), len(self.model.nodes), Counter[int]()
        for draw in count() if n <= _MAX_FOR_INVARIANT else ():
            # Constants are compared by `compare`, since their residues change with the prime.
            key = hash(tuple(sorted(refined(pair_colours(variety, draw, with_constants=False), [0] * n))))
            seen[key] += 1
            if seen[key] == draws_for_colours(variety, SAFETY):
                return key
        return 0


class Merger:
    """Joins the classes that have different keys and yet one variety. One of them has no canonical form."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._keys: dict[Key, Key] = {}
        self._classes: dict[tuple[int, int], list[_Class]] = {}

    def first_key(self, key: Key, graph: Graph) -> Key:
        """The key of the first graph that was of this one's class."""
        if graph.kind == "discrete":
            return key
        if key not in self._keys:
            new = _Class(
                key, graph, is_free=not (isinstance(key[1], Graph) and has_no_canonical_form(key[1]))
            )
            with examining(graph.source, self._timeout):
                earlier = self._classes.setdefault((len(new.model.nodes), new.model.dimension), [])
            first = next((old for old in earlier if self._are_isomorphic(old, new)), new)
            self._keys[key] = first.key
            if first is new:
                earlier.append(new)
        return self._keys[key]

    def _are_isomorphic(self, g: _Class, h: _Class) -> bool:
        if (g.is_free and h.is_free) or g.invariant != h.invariant:
            return False
        try:
            with in_force(budget := Budget(self._timeout)):
                return bool(compare(g.model, h.model, budget=budget))
        except DagisoError as error:
            pair = f"{g.source} with {h.source}" if g.source and h.source else "two of the graphs"
            raise type(error)(f"comparing {pair}: {error}") from None
