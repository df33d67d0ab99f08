"""Which class lies inside which: one variety is a subset of the other after some relabelling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from operator import le
from typing import NamedTuple

from dagiso_cli import census, equivalence
from dagiso_cli.budget import Budget, stop_if_expired
from dagiso_cli.census.deletions import MAX_NODES, by_deletion, members
from dagiso_cli.census.mixed_class import AnyClass, graph_from_id
from dagiso_cli.equivalence.relabelling import Relabelling, injections
from dagiso_cli.errors import EngineError
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.separation import d_connected
from dagiso_cli.graphs.treks import ancestor_masks
from dagiso_cli.models.linear.model import LinearModel

_MAX_RELABELLED = 5  # Up to so many nodes, every relabelling of every class is tried.
_FEW = 20  # So few classes are compared sooner in pairs.
# In steps of about a microsecond, counted so that the result does not depend on the machine.
_PAIR_EFFORT = 1_000_000
_EFFORT = 5_000_000


class Order(NamedTuple):
    """The order of inclusion among some classes, which go by their positions."""

    below: list[list[int]]
    """For each, those that lie strictly inside it with none of the others known to lie between."""
    undecided: list[int]
    """For each, how many of the others it could not be compared with."""

    @property
    def above(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self.below]
        for upper, lowers in enumerate(self.below):
            for lower in lowers:
                found[lower].append(upper)
        return found


def inclusion_order(classes: Sequence[AnyClass]) -> Order:
    """The order among these classes alone. With many nodes the question is NP-hard, so effort is bounded."""
    order = Order([[] for _ in classes], [0] * len(classes))
    groups: dict[int, list[int]] = {}
    for k, found in enumerate(classes):
        groups.setdefault(len(found.graph.observed), []).append(k)
    for n, group in groups.items():
        some = [classes[k] for k in group]
        if len({found.dimension for found in some}) > 1:
            for k, below, undecided in zip(group, *_of_one_size(n, some, _EFFORT // min(len(groups), 4))):
                order.below[k], order.undecided[k] = [group[j] for j in below], undecided
    return order


def _of_one_size(n: int, classes: Sequence[AnyClass], effort: int) -> Order:
    graphs = [found.graph for found in classes]
    if not all(isinstance(graph, Dag) for graph in graphs):
        if n <= _MAX_RELABELLED:
            # The graph that an id names has no hidden node, and so has easier equations.
            graphs = [c.graph if c.id.startswith("g-") else graph_from_id(c.id) for c in classes]
            return Order(*census.equations.by_equations(graphs, [found.dimension for found in classes]))
    elif (
        len(classes) > _FEW and n <= MAX_NODES and (below := by_deletion([cpdag(Dag.of(g)) for g in graphs]))
    ):
        return Order(below, [0] * len(classes))
    return _by_pairs(classes, effort)


def _by_pairs(classes: Sequence[AnyClass], effort: int) -> Order:
    """The closest dimensions go first, so that what lies between two classes is known in time."""
    sides = [_Side(found.graph.sorted()) for found in classes]
    levels: dict[int, list[int]] = {}
    for k in sorted(range(len(classes)), key=lambda k: classes[k].id):
        levels.setdefault(classes[k].dimension, []).append(k)
    inside, around = [0] * len(classes), [0] * len(classes)
    undecided = [len(classes) - len(levels[found.dimension]) for found in classes]
    for low, high in sorted(combinations(sorted(levels), 2), key=lambda pair: pair[1] - pair[0]):
        for i, j in product(levels[low], levels[high]):
            if effort < 0:
                break
            search = _Search(sides[i], sides[j], min(effort, _PAIR_EFFORT))
            holds = bool(inside[j] & around[i]) or search.run()
            effort -= search.steps
            if holds is not None:
                undecided[i] -= 1
                undecided[j] -= 1
                inside[j] |= holds << i
                around[i] |= holds << j
    return Order([[i for i in members(lower) if not lower & around[i]] for lower in inside], undecided)


class _Side:
    """What the search needs to know of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph.in_order(graph.observed + graph.hidden)
        self.nodes = range(len(graph.observed))
        self.has_skeleton = not graph.hidden and all(
            set(siblings).isdisjoint(parents) for siblings, parents in zip(graph.siblings, graph.parents)
        )

    @cached_property
    def skeleton(self) -> _Pairs:
        """For a bow-free graph, the covariances that are free near the identity matrix."""
        graph = self.graph
        return _Pairs([{*graph.parents[v], *graph.children[v], *graph.siblings[v]} for v in self.nodes])

    @cached_property
    def correlated(self) -> _Pairs:
        masks = ancestor_masks(self.graph)
        return _Pairs([{u for u in self.nodes if u != v and masks[u] & masks[v]} for v in self.nodes])

    @cached_property
    def twin(self) -> list[int]:
        """For each node, the last one before it with the same neighbours, or -1."""
        last: dict[object, int] = {}
        found = []
        for v, key in zip(self.nodes, zip(self.graph.parents, self.graph.children, self.graph.siblings)):
            found.append(last.get(key, -1))
            last[key] = v
        return found

    @cached_property
    def variety(self) -> equivalence.linear.variety.LinearVariety:
        """The variety, with positions as names so that it keeps the order of the nodes."""
        graph = self.graph
        hidden = range(len(self.nodes), len(graph.nodes))
        numbered = Graph.from_arcs(len(graph.nodes), graph.arcs, graph.bidirected_arcs, hidden=hidden)
        return equivalence.linear.variety.LinearVariety(LinearModel(numbered, cyclic=True))


class _Pairs:
    """An undirected graph that can only lose edges in a submodel."""

    def __init__(self, adjacent: list[set[int]]) -> None:
        self.adjacent = adjacent
        self.degrees = sorted(map(len, adjacent))

    @cached_property
    def order(self) -> list[int]:
        """An order in which each node has many neighbours among the earlier ones. Twins keep their order."""
        waiting = {v: len(near) for v, near in enumerate(self.adjacent)}
        found = []
        while waiting:
            found.append(v := max(waiting, key=waiting.__getitem__))
            del waiting[v]
            for w in self.adjacent[v] & waiting.keys():
                waiting[w] += len(self.adjacent)
        return found


class _Search:
    """The search for a relabelling that puts `inner` inside `outer`, within `most` steps."""

    def __init__(self, inner: _Side, outer: _Side, most: int) -> None:
        self._inner, self._outer, self._most = inner, outer, most
        self.steps = 5

    def run(self) -> bool | None:
        inner, outer = self._inner, self._outer
        has_skeletons = inner.has_skeleton and outer.has_skeleton
        ours, theirs = (side.skeleton if has_skeletons else side.correlated for side in (inner, outer))
        if not all(map(le, ours.degrees, theirs.degrees)):
            return False
        # Rival models often share their names.
        if inner.graph.observed == outer.graph.observed and self._holds(inner.nodes):
            return True
        answers = set()
        for image in self._images(ours, theirs):
            answers.add(holds := self._holds(image))
            if holds:
                return True
        return None if None in answers or self.steps > self._most else False

    def _images(self, ours: _Pairs, theirs: _Pairs) -> Iterator[Relabelling]:
        """Each embedding of one graph in the other, up to swaps of twins, while the steps last."""
        inner, outer = self._inner, self._outer
        are_dags = isinstance(inner.graph, Dag) and isinstance(outer.graph, Dag)

        def places(v: int, image: dict[int, int]) -> Iterator[int]:
            placed, used = [u for u in ours.adjacent[v] if u in image], set(image.values())
            self.steps += 10 + len(inner.nodes) // 4
            for w in sorted(
                set(outer.nodes).intersection(*(theirs.adjacent[image[u]] for u in placed)) - used
            ):
                self.steps += 1
                if self.steps > self._most:
                    return
                if (
                    len(ours.adjacent[v]) <= len(theirs.adjacent[w])
                    and w > image.get(inner.twin[v], -1)
                    and (outer.twin[w] < 0 or outer.twin[w] in used)
                    and (not are_dags or self._keeps_colliders(image, v, w, placed))
                ):
                    yield w

        return injections(ours.order, places)

    def _keeps_colliders(self, image: dict[int, int], v: int, w: int, placed: list[int]) -> bool:
        """A path a − c − b whose ends stay apart is a collider in both DAGs or in neither."""
        ours, theirs = self._inner.graph.parents, self._outer.graph.parents
        near, apart = self._inner.skeleton.adjacent, self._outer.skeleton.adjacent
        at = image | {v: w}
        paths = [(a, v, b) for a, b in combinations(placed, 2)]
        paths += [(a, c, v) for c in placed for a in near[c] if a in image]
        self.steps += 2 + len(paths) + len(at) // 50
        return all(
            (a in ours[c] and b in ours[c]) == (at[a] in theirs[at[c]] and at[b] in theirs[at[c]])
            for a, c, b in paths
            if at[a] not in apart[at[b]]
        )

    def _holds(self, image: Sequence[int]) -> bool | None:
        inner, outer = self._inner.graph, self._outer.graph
        if not isinstance(outer, Dag):
            self.steps += (20 if outer.hidden else 3) * len(image) ** 2
            try:
                return equivalence.linear.inclusion.included(
                    self._inner.variety, self._outer.variety, Budget(5), image
                ).holds
            except EngineError:
                stop_if_expired()
                self.steps += self._most
                return None
        source = sorted(range(len(image)), key=image.__getitem__)
        earlier = set[int]()
        for v in outer.order:
            self.steps += 5 + len(image)
            if earlier & d_connected(inner, [source[v]], [source[p] for p in outer.parents[v]]):
                return False
            earlier.add(source[v])
        return True
