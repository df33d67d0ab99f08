"""The classes of models on given skeletons.

Each model is built once, a node at a time, by adding only a node that becomes its highest sink: a node
that is a sink in some DAG of the model. When v is added, a sink stays one exactly if it is no neighbour
of v or has the same closed neighbourhood as v. A model is known by its pattern, the arcs that lie in
v-structures, with one bit for each arc that could. The model with the least pattern in its orbit under
the skeleton's automorphisms stands for the class.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.census.batch import Batch
from dagiso_cli.census.skeletons import Masks, Skeletons, adjacency_bits

Words: TypeAlias = NDArray[np.uint64]
Unsigned = TypeVar("Unsigned", np.uint16, np.uint64)

_SETS_AT_ONCE = 1 << 12  # Pairs of a skeleton and a set of nodes: about what fits in the cache.
_IMAGES_AT_ONCE = 1 << 20
_ALWAYS = 1 << 15  # A bit in every set of sinks, so that one test also bars a node that is placed.


class _Models(NamedTuple):
    """Models, sorted by skeleton. `orders` packs a topological order at four bits a node."""

    skeletons: NDArray[np.intp]
    orders: Words
    patterns: Words


def dag_batches(skeletons: Skeletons) -> Iterator[Batch]:
    """The classes on each skeleton in turn. Patterns fit in 64 bits only up to nine nodes."""
    count, n = skeletons.graphs.shape
    groups = np.split(skeletons.automorphisms, np.searchsorted(skeletons.owners, range(1, count)))
    step = _SETS_AT_ONCE >> n
    for start in range(0, count, step):
        graphs = skeletons.graphs[start : start + step]
        arc_bits = _arc_bits(graphs)
        models = _models(graphs, arc_bits)
        patterns = np.split(models.patterns, np.searchsorted(models.skeletons, range(1, len(graphs))))
        symmetries = np.concatenate(list(map(_symmetries, patterns, arc_bits, groups[start : start + step])))
        least = np.flatnonzero(symmetries)
        yield Batch(_oriented(graphs, models.skeletons[least], models.orders[least]), symmetries[least])


def _arc_bits(graphs: Masks) -> Words:
    """[graph, u, v] is the bit of the arc u -> v, or 0 if no v-structure can hold it.

    Nine nodes need at most 64: with four or more non-edges there are at most 32 edges, and each of three
    non-edges has at most 14 arcs pointing away from it.
    """
    count, n = graphs.shape
    closed = _closed(graphs)
    possible = (adjacency_bits(graphs) > 0) & (graphs[:, None, :] & ~closed[:, :, None] > 0)
    place = possible.reshape(count, -1).cumsum(axis=1, dtype=np.uint64).reshape(count, n, n) - possible
    bits: Words = possible.astype(np.uint64) << place
    return bits


def _closed(graphs: Masks) -> Masks:
    """Each node with its neighbours."""
    return (graphs | 1 << np.arange(graphs.shape[1])).astype(np.uint16)


def _unions(values: NDArray[Unsigned]) -> NDArray[Unsigned]:
    """From [graph, node, k] to [graph, set of nodes, k], by bitwise or."""
    count, n, width = values.shape
    unions = np.zeros((count, 1 << n, width), values.dtype)
    for v in range(n):
        unions[:, 1 << v : 2 << v] = unions[:, : 1 << v] | values[:, v, None]
    return unions


def _steps(graphs: Masks, arc_bits: Words) -> tuple[Masks, Masks, Words]:
    """For each [graph, set of nodes, v to add]: the sinks that bar v, those that stay, and v's pattern."""
    count, n = graphs.shape
    node = 1 << np.arange(n, dtype=np.uint16)
    sets = np.arange(1 << n, dtype=np.uint16)[:, None]
    closed = _closed(graphs)
    # [graph, w, v] holds the nodes that differ from v in being joined to w.
    differ = np.where(adjacency_bits(closed), ~closed[:, :, None], closed[:, :, None])
    staying = ~(graphs[:, None] & _unions(differ))
    barring = np.where(sets & node, _ALWAYS, staying & (1 << n) - 2 * node)
    parents = graphs[:, None] & sets
    strangers = _unions(~closed[:, :, None]).reshape(count, -1)
    colliding = parents & strangers[np.arange(count)[:, None, None], parents]
    return barring, staying, np.take_along_axis(_unions(arc_bits), colliding, axis=1)


def _models(graphs: Masks, arc_bits: Words) -> _Models:
    count, n = graphs.shape
    barring, staying, pattern_of = _steps(graphs, arc_bits)
    barring = barring.reshape(-1, n)
    # A state is a graph and the set of nodes placed; a step is a state and the next node.
    states = np.arange(count) << n
    sinks = np.full(count, _ALWAYS, np.uint16)
    orders, patterns = np.zeros((2, count), np.uint64)
    for position in range(n):
        allowed = np.flatnonzero(barring.take(states, axis=0).ravel() & sinks.repeat(n) == 0)
        model = allowed // n
        v = allowed - model * n
        states = states[model]
        steps = states * n + v
        added = 1 << v
        sinks = sinks[model] & staying.take(steps) | added.astype(np.uint16)
        orders = orders[model] | (v << 4 * position).view(np.uint64)
        patterns = patterns[model] | pattern_of.take(steps)
        states |= added
    return _Models(states >> n, orders, patterns)


def _symmetries(patterns: Words, arc_bits: Words, group: NDArray[np.uint8]) -> NDArray[np.int64]:
    """For each model, the automorphisms that fix it, or 0 if one of them gives it a lesser pattern."""
    symmetries = np.ones(len(patterns), np.int64)
    if len(group) == 1:
        return symmetries
    tails, heads = np.nonzero(arc_bits)
    least = np.arange(len(patterns))
    # The identity is first. The rest go in growing rounds, since the first few rule out most models.
    done = 1
    while done < len(group):
        some = group[done : done + min(done, _IMAGES_AT_ONCE // max(len(least), 256) + 1)]
        own = patterns[least]
        images = _permuted(own, arc_bits[some[:, tails], some[:, heads]])
        kept = (images >= own).all(axis=0)
        symmetries[least] = (symmetries[least] + (images == own).sum(axis=0)) * kept
        least = least[kept]
        done += len(some)
    return symmetries


def _permuted(patterns: Words, bit_images: Words) -> Words:
    """[permutation, model]: each pattern with bit b replaced by `bit_images[permutation, b]`."""
    count, width = bit_images.shape
    padded = np.zeros((count, -(-width // 8), 8), np.uint64)
    padded.reshape(count, -1)[:, :width] = bit_images
    tables = _unions(padded.transpose(0, 2, 1))
    octets = patterns.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8)
    images = np.zeros((count, len(patterns)), np.uint64)
    for octet in range(tables.shape[2]):
        images |= tables[:, :, octet].take(octets[:, octet], axis=1)
    return images


def _oriented(graphs: Masks, skeletons: NDArray[np.intp], orders: Words) -> NDArray[np.bool_]:
    """The adjacency matrix of each model's DAG, with the nodes renumbered along its order."""
    n = graphs.shape[1]
    nodes = [(orders >> 4 * position).astype(np.uint16) & 15 for position in range(n)]
    adjacency = np.zeros((n, n, len(orders)), bool)
    for tail in range(n - 1):
        neighbours = graphs.take(skeletons * n + nodes[tail])
        for head in range(tail + 1, n):
            adjacency[tail, head] = neighbours >> nodes[head] & 1
    return adjacency.transpose(2, 0, 1)
