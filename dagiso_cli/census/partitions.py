"""Partitions of an integer."""

from functools import cache
from typing import TypeAlias

Partition: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs (part, multiplicity), the largest part first."""


@cache
def partitions(total: int, largest: int) -> tuple[Partition, ...]:
    """The partitions of `total` with no part above `largest`, in reverse lexicographic order."""
    if not total:
        return ((),)
    return tuple(
        ((part, times), *rest)
        for part in range(min(total, largest), 0, -1)
        for times in range(total // part, 0, -1)
        for rest in partitions(total - part * times, part - 1)
    )
