"""What the search asks about the model that the rivals must have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import mul
from random import Random
from typing import NamedTuple

from dagiso_cli.budget import keep_time
from dagiso_cli.equivalence.rivals.choices import Part, Skeleton
from dagiso_cli.equivalence.rivals.masks import ancestors, closure, mask, members, transposed, union
from dagiso_cli.graphs.graph import Graph

PRIME = 2**127 - 1
"""A Mersenne prime spares the import of flint, which takes longer than the search on a small graph."""
_REMEMBERED = 1 << 16
_Row = Mapping[int, int] | Sequence[int]


class Separation(NamedTuple):
    """Two sets of nodes that are independent given a third."""

    some: int
    others: int
    given: int


class Separations(NamedTuple):
    """The independences of a part. The last three fields give, for each node, those that have it there."""

    listed: list[Separation]
    cover: bool
    """Whether they cover all the pairs that are not adjacent. Then they are enough to define the model."""
    in_some: dict[int, int]
    in_others: dict[int, int]
    in_given: dict[int, int]


class Target:
    """The model of an acyclic graph without bows, with all its nodes taken as observed."""

    def __init__(self, graph: Graph, seed: int) -> None:
        self.graph, self.skeleton, self._seed = graph, Skeleton(graph), seed
        self.code = self.skeleton.code(graph.arcs, graph.bidirected_arcs)
        self.adjacent = self.skeleton.adjacent
        self.children, self.parents, self.siblings = (
            list(map(mask, neighbours)) for neighbours in (graph.children, graph.parents, graph.siblings)
        )
        self.heads = [above | beside for above, beside in zip(self.parents, self.siblings)]
        self._lineage = [0] * len(graph.nodes)
        """Each node with its ancestors."""
        for v in graph.some_order:
            self._lineage[v] = 1 << v | union(self._lineage, self.parents[v])
        self.proved = True
        """Whether no graph has been accepted at the random point alone."""
        self.separates = lru_cache(_REMEMBERED)(self._separates)
        self.apart = lru_cache(_REMEMBERED)(self._apart)
        self.is_undirected = lru_cache(_REMEMBERED)(self._is_undirected)
        self.accepts_induced = lru_cache(_REMEMBERED)(self._accepts_induced)
        self.covariances = lru_cache(256)(self._covariances)
        self.twins = lru_cache(_REMEMBERED)(self._twins)
        self.separations = lru_cache(_REMEMBERED)(self._separations)

    def without_v_structures(self) -> int:
        """The code of the arrows that would undo a v-structure."""
        return sum(
            self.skeleton.arrow(v, u)
            for v, heads in enumerate(self.heads)
            for u in members(heads)
            if heads & ~self.adjacent[u] & ~(1 << u)
        )

    def _separates(self, some: int, others: int, given: int) -> bool:
        """Whether two sets of nodes are independent given a third, by m-separation."""
        return not self._reached(some, given, others) & others

    def _reached(self, some: int, given: int, goal: int = 0) -> int:
        """The ends of the open walks from some nodes, given ones included. It stops at a node of `goal`."""
        by_tail = new_by_tail = some
        by_head = new_by_head = 0
        while (new := new_by_tail | new_by_head) and not new & goal:
            turning = new_by_tail & ~given | new_by_head & given
            new_by_tail = union(self.parents, turning) & ~by_tail
            new_by_head = (union(self.children, new & ~given) | union(self.siblings, turning)) & ~by_head
            by_tail |= new_by_tail
            by_head |= new_by_head
        return by_tail | by_head

    def _apart(self, u: int, inner: int) -> int:
        """The nodes that are joined to u by no edge, and by no path of colliders that are all `inner`."""
        colliders = closure(self.siblings, (self.children[u] | self.siblings[u]) & inner, inner)
        return ~(self.adjacent[u] | 1 << u | union(self.heads, colliders))

    def _is_undirected(self, nodes: int, given: int) -> bool:
        """Whether each of the `nodes` is independent of the rest of both sets, given its neighbours there."""
        both = nodes | given
        return all(
            self.separates(1 << v, others, both & self.adjacent[v])
            for v in members(nodes)
            if (others := both & ~self.adjacent[v] & ~(1 << v))
        )

    def _separations(self, nodes: int, given: int) -> Separations:
        found, earlier, cover = [], given, True
        above_given = union(self._lineage, given)
        for v in self.graph.some_order:
            if not nodes >> v & 1:
                continue
            keep_time()
            others = earlier & ~self.adjacent[v]
            # The earlier nodes outside its Markov blanket need only one statement between them.
            if far := others and others & ~self._reached(1 << v, earlier):
                found.append(Separation(1 << v, far, earlier ^ far))
                others ^= far
            for u in members(others):
                # If any set that holds the given nodes separates the two, their ancestors do.
                pair = 1 << u | 1 << v
                between = (self._lineage[u] | self._lineage[v] | above_given) & (nodes | given) & ~pair
                if self.separates(1 << v, 1 << u, between):
                    found.append(Separation(1 << v, 1 << u, between))
                else:
                    cover = False
            earlier |= 1 << v
        left, right, middle = ([each[k] for each in found] for k in range(3))
        in_some = {v: these for v, these in transposed(left, nodes).items() if these}
        return Separations(found, cover, in_some, transposed(right, earlier), transposed(middle, nodes))

    def _twins(self, nodes: int, given: int) -> dict[int, int]:
        """For each node of a part, the first node with which it can be swapped without changing the model."""
        # That model depends only on the ancestors of the part and of its given nodes.
        relevant, found = union(self._lineage, nodes | given), dict[int, int]()

        def are_alike(u: int, v: int) -> bool:
            """An arrow between the two is then covered, so that turning it round changes nothing."""
            others = relevant & ~(1 << u | 1 << v)
            return not any(
                (some[u] ^ some[v]) & others for some in (self.children, self.parents, self.siblings)
            )

        # Twins are adjacent, or else have the very same neighbours.
        by_neighbours, firsts = dict[tuple[int, ...], int](), 0
        for v in members(nodes):
            key = self.children[v] & relevant, self.parents[v] & relevant, self.siblings[v] & relevant
            adjacent = [u for u in members(self.adjacent[v] & firsts) if are_alike(u, v)]
            found[v] = min([by_neighbours.get(key, v), *adjacent])
            if found[v] == v:
                by_neighbours[key], firsts = v, firsts | 1 << v
        return found

    def accepts(self, part: Part) -> bool:
        """Whether a part with one edge for each pair has the model's distributions, given its parents."""
        if self._has_same_colliders(part):
            return True
        found = fits(part, self.covariances((1 << self.skeleton.size) - 1))
        self.proved &= not found
        return found

    def _has_same_colliders(self, part: Part) -> bool:
        """That is enough (Nowzohour and others, 2017), if the graph too factorises at this part."""
        nodes, given = part.nodes, part.given
        for v, above, beside in zip(members(nodes), part.parents, part.siblings):
            own, heads = self.heads[v], above | beside
            if own != heads and (own.bit_count() > 1 or heads.bit_count() > 1 or (own ^ heads) & ~nodes):
                return False
            if self.siblings[v] & ~nodes:
                return False
        return not closure(self.children, nodes, -1) & given

    def _accepts_induced(self, part: Part, given: int) -> bool:
        """As `accepts`, for the subgraphs on the part's nodes and some given ones. A no is certain."""
        nodes = part.nodes | given
        induced = part._replace(parents=tuple([above & nodes for above in part.parents]))
        return fits(induced, self.covariances(nodes))

    def _covariances(self, nodes: int) -> dict[int, dict[int, int]]:
        """A random matrix, modulo the prime, of the model of the subgraph on some nodes."""
        rng = Random(f"rivals {self._seed}")
        sigma: dict[int, dict[int, int]] = {}
        with_errors: dict[int, dict[int, int]] = {}  # The covariances of a node with the errors.
        errors = {v: {v: rng.randrange(PRIME)} for v in members(nodes)}
        for u, v in self.graph.bidirected_arcs:
            if u in errors and v in errors:
                errors[u][v] = errors[v][u] = rng.randrange(PRIME)
        for v in filter(errors.__contains__, self.graph.some_order):
            weights = [(u, rng.randrange(PRIME)) for u in members(self.parents[v] & nodes)]
            own = with_errors[v] = errors[v]
            for u, weight in weights:
                for w, value in with_errors[u].items():
                    own[w] = (own.get(w, 0) + weight * value) % PRIME
            row = sigma[v] = {}
            for w, other in sigma.items():
                through_parents = sum([weight * other[u] for u, weight in weights])
                row[w] = other[v] = (through_parents + with_errors[w].get(v, 0)) % PRIME
        return sigma


def fits(part: Part, covariances: Mapping[int, _Row] | Sequence[_Row]) -> bool:
    """Whether a part with one edge for each pair has parameters for a matrix. A no is certain.

    A node's error must be uncorrelated with those of its parents, which gives its coefficients, and with
    those of the earlier nodes that are not its neighbours, which is the test.
    """
    listed, given = members(part.nodes), part.given
    parents, siblings = dict(zip(listed, part.parents)), dict(zip(listed, part.siblings))
    # For each node so far, the covariance of its error with every node.
    errors: dict[int, _Row] = {u: covariances[u] for u in members(given)}
    everyone = members(part.nodes | given)
    for v in ancestors(parents, part.nodes) or ():
        above = members(parents[v])
        terms = (*above, v)
        weights = _null_vector([[errors[y][u] for u in terms] for y in above])
        for y, row in errors.items():
            if not (parents[v] | siblings[v]) >> y & 1 and (
                sum(map(mul, weights, map(row.__getitem__, terms))) % PRIME
            ):
                return False
        errors[v] = {
            u: sum(map(mul, weights, map(covariances[u].__getitem__, terms))) % PRIME for u in everyone
        }
    return True


def _null_vector(rows: list[list[int]]) -> list[int]:
    """For k equations in k + 1 unknowns. flint would solve them, but they are too small to repay the call.

    No pivot vanishes on the model, since the matrix is diagonal where Σ is the identity.
    """
    for k, pivot in enumerate(rows):
        for i in range(k + 1, len(rows)):
            if factor := rows[i][k]:
                rows[i] = [(x * pivot[k] - factor * y) % PRIME for x, y in zip(rows[i], pivot)]
    vector = [1]
    for k, row in reversed(list(enumerate(rows))):
        vector = [-sum(map(mul, row[k + 1 :], vector)) % PRIME, *(x * row[k] % PRIME for x in vector)]
    return vector
