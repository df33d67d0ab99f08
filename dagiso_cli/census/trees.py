"""Each class of trees once, computed from its rank, with no canonical form and no search.

A tree is a multiset of branches around its centroid, or two branches joined at a central edge; a branch
is built in the same way around its root. tree_counts.py defines the four kinds of branch.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from math import comb, prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.census.batch import Batch
from dagiso_cli.census.partitions import partitions
from dagiso_cli.census.tree_counts import branches

Integers: TypeAlias = NDArray[np.int64]
Kinds: TypeAlias = tuple[str, ...]

_FREE: Kinds = ("free",)
_FORCED: Kinds = ("forced",)
_COLLIDER: Kinds = ("collider",)
_CHILD: Kinds = ("collider", "single")


class _Group(NamedTuple):
    """A multiset of `copies` branches on `size` nodes."""

    kinds: Kinds
    size: int
    copies: int


class _Shape(NamedTuple):
    """The groups above and below a root. With no root, there are two branches and an edge between them."""

    above: tuple[_Group, ...]
    below: tuple[_Group, ...]
    rooted: bool = True


class _Rooted(NamedTuple):
    adjacency: NDArray[np.bool_]
    symmetries: Integers
    roots: Integers


def tree_batch(n: int, start: int, stop: int) -> Batch:
    """The classes on n nodes with ranks from `start` up to `stop`, or to the last."""
    shapes, starts = _ranked_shapes(n)
    first = bisect_right(starts, start) - 1
    parts = []
    for shape, low, high in zip(shapes[first:], starts[first:], starts[first + 1 :]):
        if low >= stop:
            break
        parts.append(_assemble(shape, n, np.arange(max(start, low), min(stop, high)) - low))
    return Batch(*_joined(parts)[:2])


@cache
def _ranked_shapes(n: int) -> tuple[list[_Shape], list[int]]:
    """The shapes of whole trees, and the rank at which each starts."""
    shapes = [shape for kind in _FREE + _FORCED for shape in _shapes(kind, n, (n - 1) // 2)]
    if n % 2 == 0:
        half = n // 2
        shapes[:0] = [
            _Shape((_Group(_FREE, half, 2),), (), rooted=False),
            _Shape((_Group(_FREE, half, 1),), (_Group(_COLLIDER, half, 1),), rooted=False),
            _Shape((_Group(_FORCED, half, 1),), (_Group(_CHILD, half, 1),), rooted=False),
        ]
    shapes = list(filter(_count, shapes))
    return shapes, list(accumulate(map(_count, shapes), initial=0))


def _shapes(kind: str, size: int, largest: int) -> Iterator[_Shape]:
    """The shapes of a branch, none of whose own branches has more than `largest` nodes."""
    for upper in range(size) if kind in _FORCED + _COLLIDER else [0]:
        for parents in partitions(upper, largest):
            if kind in _FORCED + _COLLIDER and not parents:
                continue
            only_parent = kind in _FORCED and parents == ((upper, 1),)
            above = tuple(_Group(_FORCED if only_parent else _FREE + _FORCED, *part) for part in parents)
            for children in partitions(size - 1 - upper, largest):
                kinds = _FREE + _COLLIDER if kind in _FREE else _CHILD
                yield _Shape(above, tuple(_Group(kinds, *part) for part in children))


def _count(shape: _Shape) -> int:
    return prod(map(_multisets, shape.above + shape.below))


@cache
def _multisets(group: _Group) -> int:
    series = branches(group.size)
    choices = sum(getattr(series, kind)[group.size] for kind in group.kinds)
    return comb(choices + group.copies - 1, group.copies)


@cache
def _table(kinds: Kinds, size: int) -> _Rooted:
    """Every branch of these kinds. None has more than half the nodes, so the tables stay small."""
    shapes = (shape for kind in kinds for shape in _shapes(kind, size, size) if _count(shape))
    return _joined([_assemble(shape, size, np.arange(_count(shape))) for shape in shapes])


def _joined(parts: list[_Rooted]) -> _Rooted:
    return _Rooted(*map(np.concatenate, zip(*parts)))


def _assemble(shape: _Shape, size: int, ranks: Integers) -> _Rooted:
    """Number the branches above, the root, then the branches below: that order is topological."""
    trees = np.arange(len(ranks))
    adjacency = np.zeros((len(ranks), size, size), bool)
    symmetries = np.ones(len(ranks), np.int64)
    root = sum(group.size * group.copies for group in shape.above)
    ends = []
    offset = 0
    for group in shape.above + shape.below:
        table = _table(group.kinds, group.size)
        ranks, rank = np.divmod(ranks, _multisets(group))
        previous, repeats = np.full(len(ranks), -1), np.zeros(len(ranks), np.int64)
        for chosen in _multiset(rank, len(table.roots), group.copies):
            offset += shape.rooted and offset == root
            block = slice(offset, offset + group.size)
            adjacency[:, block, block] = table.adjacency[chosen]
            ends.append(table.roots[chosen] + offset)
            previous, repeats = chosen, np.where(chosen == previous, repeats + 1, 1)
            symmetries *= table.symmetries[chosen] * repeats
            offset += group.size
    if shape.rooted:
        for end in ends:
            adjacency[trees, np.minimum(end, root), np.maximum(end, root)] = True
    else:
        adjacency[trees, ends[0], ends[1]] = True
    return _Rooted(adjacency, symmetries, np.full(len(trees), root))


def _multiset(ranks: Integers, choices: int, copies: int) -> Iterator[Integers]:
    """The members, largest first, of the multisets with these ranks (the combinatorial number system)."""
    for remaining in range(copies, 1, -1):
        starts = _multisets_below(choices, remaining)
        member = np.searchsorted(starts, ranks, side="right") - 1
        ranks = ranks - starts[member]
        yield member
    yield ranks


@cache
def _multisets_below(choices: int, copies: int) -> Integers:
    return np.array([comb(member + copies - 1, copies) for member in range(choices)], np.int64)
