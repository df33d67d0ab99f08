"""Canonical labelling of digraphs of any size. Model ids depend on every choice made here.

BLISS takes quadratic time or worse on a graph with many independent symmetries, such as a large tree,
so a large graph is taken apart first. After colour refinement, arcs that join every vertex of one colour
to every vertex of another say nothing that the colours do not. Without them the graph falls into
components, which are labelled in the same way and sorted. What does not fall apart is a core.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import factorial
from operator import attrgetter
from typing import Any, NamedTuple

from dagiso_cli.graphs.bliss import bliss_order, bliss_symmetries
from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Arc, Graph
from dagiso_cli.graphs.refinement import refined_colours

_MAX_WHOLE = 64  # Up to here BLISS is faster than taking the graph apart, whatever its shape.
_MAX_UNBRANCHED = 500
_MAX_HUBS = 4  # Every order of the hubs is tried.


class _Labelled(NamedTuple):
    form: tuple[Any, ...]
    """Equal for two components of one graph exactly when they are isomorphic."""
    order: list[int]
    symmetries: int


def as_digraph(graph: Graph) -> list[Arc]:
    """The arcs of a CPDAG, with each undirected edge in both directions."""
    return [*graph.arcs, *graph.undirected_arcs, *[(v, u) for u, v in graph.undirected_arcs]]


def canonical_order(n: int, arcs: Sequence[Arc]) -> list[int]:
    """The vertices in an order that gives isomorphic digraphs the same adjacency matrix."""
    if n <= _MAX_WHOLE:
        return bliss_order(n, arcs)
    return _label(arcs, [0] * n, _MAX_HUBS, count=False).order


def order_and_symmetries(n: int, arcs: Sequence[Arc]) -> tuple[list[int], int]:
    """The canonical order, and the order of the automorphism group, for the price of one."""
    if n <= _MAX_WHOLE:
        return bliss_order(n, arcs), bliss_symmetries(n, arcs)
    labelled = _label(arcs, [0] * n, _MAX_HUBS, count=True)
    return labelled.order, labelled.symmetries


def renumbered(arcs: Iterable[Arc], order: Sequence[int]) -> list[Arc]:
    """The arcs, sorted, with each vertex replaced by its place in `order`."""
    place = dict(zip(order, range(len(order))))
    return sorted([(place[tail], place[head]) for tail, head in arcs])


def _label(arcs: Sequence[Arc], colours: list[int], max_hubs: int, count: bool) -> _Labelled:
    """`symmetries` is right only if `count` is set, which runs BLISS twice on each core."""
    colour = refined_colours(len(colours), arcs, colours)

    # A component loses further arcs only if it is at most half of the whole, so this goes log n deep.
    def label_part(vertices: list[int], arcs: Sequence[Arc]) -> _Labelled:
        if len(vertices) == 1:
            return _Labelled((0, colour[vertices[0]]), vertices, 1)
        pieces = components(vertices, _informative(vertices, arcs, colour))
        if len(pieces) == 1:
            local = renumbered(pieces[0][1], vertices)
            core = _label_core(local, [colour[v] for v in vertices], max_hubs, count)
            return core._replace(order=[vertices[v] for v in core.order])
        parts = sorted([label_part(*piece) for piece in pieces], key=attrgetter("form"))
        symmetries = 1
        if count:
            for _, group in groupby(parts, attrgetter("form")):
                copies = list(group)
                symmetries *= copies[0].symmetries ** len(copies) * factorial(len(copies))
        order = [v for part in parts for v in part.order]
        return _Labelled((2, *[part.form for part in parts]), order, symmetries)

    return label_part(list(range(len(colours))), arcs)


def _informative(vertices: list[int], arcs: Sequence[Arc], colour: list[int]) -> list[Arc]:
    """The arcs between colours that are not joined completely."""
    size = Counter([colour[v] for v in vertices])
    arcs = [arc for arc in arcs if size[colour[arc[0]]] > 1 and size[colour[arc[1]]] > 1]
    ends = [(colour[tail], colour[head]) for tail, head in arcs]
    partial = {(a, b) for (a, b), m in Counter(ends).items() if m < size[a] * (size[b] - (a == b))}
    return [arc for arc, pair in zip(arcs, ends) if pair in partial]


def _label_core(arcs: list[Arc], colours: list[int], max_hubs: int, count: bool) -> _Labelled:
    n = len(colours)
    size, rarest = min((size, c) for c, size in Counter(colours).items())
    if n > _MAX_UNBRANCHED and size <= max_hubs:
        # A few interchangeable hubs may be all that holds the core together: single out each in turn.
        hubs = [v for v in range(n) if colours[v] == rarest]
        trials = [_label(arcs, [*colours[:v], -1, *colours[v + 1 :]], size - 1, count) for v in hubs]
        outcomes = [(trial.order, trial.symmetries) for trial in trials]
    else:
        outcomes = [(bliss_order(n, arcs, colours), bliss_symmetries(n, arcs, colours) if count else 1)]
    forms = [(1, [colours[v] for v in order], renumbered(arcs, order)) for order, _ in outcomes]
    least = min(forms)
    order, symmetries = outcomes[forms.index(least)]
    return _Labelled(least, order, symmetries * forms.count(least))
