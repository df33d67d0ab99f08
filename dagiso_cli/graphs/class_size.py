"""Counting the DAGs of a Markov equivalence class, by Wienöbst, Bannach and Liśkiewicz's clique picking."""

import threading
from collections import Counter
from itertools import chain, combinations, product
from math import factorial, prod

from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Arc, Graph

_MAX_ON_OWN_STACK = 1000
_VERTICES_PER_MEGABYTE = 250


def class_size(graph: Graph) -> int:
    """The number of DAGs with this CPDAG."""
    parts = components(chain.from_iterable(graph.undirected_arcs), graph.undirected_arcs)
    return prod(_around_hubs(*part) for part in parts)


def _around_hubs(vertices: list[int], edges: list[Arc]) -> int:
    """Clique picking is quadratic in the number of parts that hang on hubs, so count each part alone.

    A hub is adjacent to every other vertex. Either the hubs come first, in any order, or exactly one
    part has an arrow into a hub: arrows from two parts would make a v-structure.
    """
    degree = Counter(chain.from_iterable(edges))
    hubs = {v for v in vertices if degree[v] == len(vertices) - 1}
    if not hubs:
        return _orientations(vertices, edges)
    total = hubs_first = factorial(len(hubs))
    alone_so_far = 1
    rest = [v for v in vertices if v not in hubs]
    for part, inside in components(rest, [edge for edge in edges if hubs.isdisjoint(edge)]):
        alone = _orientations(part, inside)
        joined = _orientations([*part, *hubs], [*inside, *combinations(hubs, 2), *product(part, hubs)])
        total = total * alone + (joined - hubs_first * alone) * alone_so_far
        alone_so_far *= alone
    return total


def _orientations(vertices: list[int], edges: list[Arc]) -> int:
    """The acyclic orientations without v-structures of a connected chordal graph."""
    n = len(vertices)
    if len(edges) < n:
        return n  # A tree has one for each root.
    from cliquepicking import mec_size

    place = {v: i for i, v in enumerate(vertices)}
    arcs = [(place[u], place[v]) for a, b in edges for u, v in ((a, b), (b, a))]
    if n <= _MAX_ON_OWN_STACK:
        return int(mec_size(arcs))
    from concurrent.futures import ThreadPoolExecutor

    # The library recurses along the clique tree, and a long one would overflow the stack and crash.
    usual = threading.stack_size(2**20 * (n // _VERTICES_PER_MEGABYTE))
    try:
        with ThreadPoolExecutor(1) as thread:
            return int(thread.submit(mec_size, arcs).result())
    finally:
        threading.stack_size(usual)
