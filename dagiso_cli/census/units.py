"""The independent units of a census, numbered in the order of its output.

Checkpoints store these numbers. A change to what a number means needs a new checkpoint version, with the
old numbering kept to resume the old files.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from dagiso_cli.census.batch import Batch
from dagiso_cli.census.dags import dag_batches
from dagiso_cli.census.family import Family, Method
from dagiso_cli.census.skeletons import (
    Masks,
    all_skeletons,
    are_connected,
    canonical,
    edge_counts,
    extensions,
)
from dagiso_cli.census.trees import tree_batch

_PARENTS_PER_UNIT = 8


def unit_count(family: Family, method: Method) -> int:
    if method == "random":
        return len(_skeletons(family))
    return len(_tree_ranks(family) if family.kind == "trees" else _dag_units(family))


def unit_batches(family: Family, method: Method, unit: int) -> Iterator[Batch]:
    """The classes of one unit."""
    if method == "random":
        from dagiso_cli.census.paper import tested_batch

        yield tested_batch(_skeletons(family)[unit])
    elif family.kind == "trees":
        ranks = _tree_ranks(family)
        yield tree_batch(family.n, ranks[unit], ranks[unit] + ranks.step)
    else:
        edges, parents = _dag_units(family)[unit]
        yield from dag_batches(canonical(_wanted(family, extensions(parents), edges)))


def _tree_ranks(family: Family) -> range:
    """A unit is a run of ranks: short enough to show progress, and never large in memory."""
    return range(0, family.classes, min(max(family.classes // 128, 64), 1 << 14))


@lru_cache(maxsize=4)
def _dag_units(family: Family) -> list[tuple[int, Masks]]:
    """A unit is the skeletons with a given number of edges that extend a few on one node less."""
    parents = all_skeletons(family.n - 1)
    sizes = edge_counts(parents)
    units = []
    for edges in family.edge_counts:
        suitable = parents[(edges - family.n < sizes) & (sizes <= edges)]
        starts = range(0, len(suitable), _PARENTS_PER_UNIT)
        units += [(edges, suitable[start : start + _PARENTS_PER_UNIT]) for start in starts]
    return units


@lru_cache(maxsize=4)
def _skeletons(family: Family) -> Masks:
    graphs = all_skeletons(family.n)
    return np.concatenate([graphs[:0], *(_wanted(family, graphs, edges) for edges in family.edge_counts)])


def _wanted(family: Family, graphs: Masks, edges: int) -> Masks:
    wanted: Masks = graphs[edge_counts(graphs) == edges]
    return wanted[are_connected(wanted)] if family.connected or family.kind == "trees" else wanted
