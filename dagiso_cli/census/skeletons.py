"""Undirected graphs up to isomorphism, with their automorphisms, by Read's orderly generation.

A graph is a row of bit masks, the neighbours of each node. Its code lists, node by node, the adjacency
to the earlier nodes, and it is canonical if no relabelling has a larger code. A canonical graph stays
so without its last node, so each arises from exactly one smaller one. The order of the census depends on
this definition alone, and not on a library's version.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Masks: TypeAlias = NDArray[np.uint16]

_PARENTS_AT_ONCE = 32  # Enough to hide numpy's overhead, and few enough to stay in the cache.


class Skeletons(NamedTuple):
    """Canonical graphs. Row i of `automorphisms` belongs to graph `owners[i]`, and `owners` is sorted."""

    graphs: Masks
    automorphisms: NDArray[np.uint8]
    owners: NDArray[np.intp]


@cache
def all_skeletons(n: int) -> Masks:
    """The canonical graphs on n nodes."""
    if not n:
        return np.zeros((1, 0), np.uint16)
    parents = all_skeletons(n - 1)
    chunks = np.split(parents, range(_PARENTS_AT_ONCE, len(parents), _PARENTS_AT_ONCE))
    return np.concatenate([canonical(extensions(chunk)).graphs for chunk in chunks])


def edge_counts(graphs: Masks) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = np.bitwise_count(graphs).sum(axis=1, dtype=np.int64) // 2
    return counts


def are_connected(graphs: Masks) -> NDArray[np.bool_]:
    n = graphs.shape[1]
    reached = np.ones(len(graphs), np.uint16)
    for v in [*range(n)] * n:
        reached |= graphs[:, v] * (reached >> v & 1)
    connected: NDArray[np.bool_] = reached == (1 << n) - 1
    return connected


def adjacency_bits(graphs: Masks) -> Masks:
    """The adjacency matrices, of zeros and ones."""
    bits: Masks = np.right_shift(graphs[:, :, None], np.arange(graphs.shape[1], dtype=np.uint16))
    bits &= 1
    return bits


def extensions(parents: Masks) -> Masks:
    """Each parent with one more node, joined in every way that might be canonical."""
    count, new = parents.shape
    joins = np.arange(1 << new, dtype=np.uint16)
    graphs = np.empty((count, 1 << new, new + 1), np.uint16)
    graphs[:, :, :new] = parents[:, None] | (joins[:, None] >> np.arange(new) & 1) << new
    graphs[:, :, new] = joins
    candidates = graphs.reshape(-1, new + 1)
    # Most candidates fail on moving the new node forward, which is much cheaper than the full search.
    prefixes = _prefixes(candidates)
    own = np.diagonal(prefixes, axis1=1, axis2=2)
    return candidates[(prefixes[:, new] <= own).all(axis=1)]


def canonical(graphs: Masks) -> Skeletons:
    """The canonical ones among `graphs`, by a breadth-first search for a larger code.

    The relabellings that tie to the end are the automorphisms.
    """
    count, n = graphs.shape
    target = np.diagonal(_prefixes(graphs), axis1=1, axis2=2)
    bits = adjacency_bits(graphs).astype(np.int16)
    # A node that is placed gets a negative code, which doubling keeps negative.
    bits[:, range(n), range(n)] = -(1 << n)
    rows = bits.reshape(-1, n)
    alive = np.ones(count, bool)
    owners = np.arange(count)
    placed = np.zeros((count, n), np.uint8)
    codes = np.zeros((count, n), np.int16)
    for position in range(n):
        excess = (codes - target[owners, position, None]).ravel()
        alive[owners[np.flatnonzero(excess > 0) // n]] = False
        branch, node = np.divmod(np.flatnonzero(excess == 0), n)
        useful = alive[owners[branch]]
        branch, node = branch[useful], node[useful]
        owners, placed = owners[branch], placed.take(branch, axis=0)
        placed[:, position] = node
        codes = np.maximum(2 * codes.take(branch, axis=0) + rows.take(owners * n + node, axis=0), -1)
    return Skeletons(graphs[alive], placed, (np.cumsum(alive) - 1)[owners])


def _prefixes(graphs: Masks) -> NDArray[np.int16]:
    """[graph, v, k] is the adjacency of v to the first k nodes, as a number with node 0 leading."""
    bits = adjacency_bits(graphs).astype(np.int16)
    prefixes = np.zeros_like(bits)
    for k in range(1, graphs.shape[1]):
        prefixes[:, :, k] = 2 * prefixes[:, :, k - 1] + bits[:, :, k - 1]
    return prefixes
