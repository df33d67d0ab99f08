"""The independent units of a census, numbered in the order of its output.

Checkpoints store these numbers. A change to what a number means needs a new checkpoint version, with the
old numbering kept to resume the old files.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from dagiso_cli import census
from dagiso_cli.census.batch import Batch, MixedBatch
from dagiso_cli.census.dags import dag_batches
from dagiso_cli.census.family import Family, Method
from dagiso_cli.census.mixed_class import AnyClass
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
    if family.is_mixed:
        return len(family.edge_counts)
    if method == "random":
        return len(_skeletons(family))
    return len(_tree_ranks(family) if family.kind == "trees" else _dag_units(family))


def unit_batches(family: Family, method: Method, unit: int) -> Iterator[Batch | MixedBatch]:
    """The classes of one unit."""
    if family.is_mixed:
        yield census.mixed.mixed_batch(family, family.edge_counts[unit])
    elif method == "random":
        yield census.paper.tested_batch(_skeletons(family)[unit])
    elif family.kind == "trees":
        ranks = _tree_ranks(family)
        yield tree_batch(family.n, ranks[unit], ranks[unit] + ranks.step)
    else:
        edges, parents = _dag_units(family)[unit]
        yield from dag_batches(canonical(_wanted(family, extensions(parents), edges)))


def classes_of(family: Family, method: Method) -> Iterator[AnyClass]:
    """The classes in the order of the listing, computed in this process."""
    for unit in range(unit_count(family, method)):
        for batch in unit_batches(family, method, unit):
            yield from batch.classes()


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
    every = all_skeletons(family.n)
    return np.concatenate([every[:0], *(_wanted(family, every, edges) for edges in family.edge_counts)])


def _wanted(family: Family, skeletons: Masks, edges: int) -> Masks:
    wanted: Masks = skeletons[edge_counts(skeletons) == edges]
    return wanted[are_connected(wanted)] if family.connected or family.kind == "trees" else wanted
