"""The second step of a layered drawing: an order within each layer that has few crossings."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from random import Random
from typing import TypeAlias

from dagiso_cli.reports.drawing.layers import Layering

Rows: TypeAlias = list[list[int]]

_EFFORT = 5_000
"""Segments ordered over all fresh starts. Work is counted, not timed, so that the result is repeatable."""


def ordered_rows(graph: Layering) -> tuple[Rows, int]:
    """The vertices of each layer from left to right, and the number of crossings."""
    segments = sum(map(len, graph.below))
    rng = Random(0)
    best = _improved(graph, _depth_first(graph, rng))
    for _ in range(min(segments // 3, _EFFORT // (segments + 1))):
        if not best[1]:
            break
        best = min(best, _improved(graph, _depth_first(graph, rng)), key=lambda result: result[1])
    return best


def _depth_first(graph: Layering, rng: Random) -> Rows:
    rows: Rows = [[] for _ in range(max(graph.layer) + 1)]
    # Only `random` is promised to give the same numbers in every version of Python.
    stack = [int(rng.random() * len(graph.layer))]
    seen = set()
    while stack:
        v = stack.pop()
        if v not in seen:
            seen.add(v)
            rows[graph.layer[v]].append(v)
            stack += sorted(graph.above[v] + graph.below[v], key=lambda _: rng.random())
    return rows


def _improved(graph: Layering, rows: Rows) -> tuple[Rows, int]:
    """Sweep down and up, sorting each row by the barycentres of its neighbours, until that stops helping."""
    place = [0] * len(graph.layer)
    for row in rows:
        _number(row, place)
    best, fewest = [row[:] for row in rows], _crossings(graph, rows, place)
    stale = 0
    for sweep in range(12):
        if not fewest or stale == 3:
            break
        fixed, sequence = (graph.above, rows) if sweep % 2 == 0 else (graph.below, rows[::-1])
        for row in sequence:
            # A vertex with no neighbour on the fixed side keeps its place.
            movable = (v for v in row if fixed[v])
            moved = iter(sorted(movable, key=lambda v: sum([place[w] for w in fixed[v]]) / len(fixed[v])))
            row[:] = [next(moved) if fixed[v] else v for v in row]
            _number(row, place)
        for row in sequence[::-1] + sequence:
            _transpose(graph, row, place, ties=sweep % 4 > 1)
        count = _crossings(graph, rows, place)
        stale += 1
        if count < fewest:
            best, fewest, stale = [row[:] for row in rows], count, 0
    return best, fewest


def _number(row: Sequence[int], place: list[int]) -> None:
    for i, v in enumerate(row):
        place[v] = i


def _transpose(graph: Layering, row: list[int], place: list[int], ties: bool) -> None:
    """Move each vertex left, past up to 20 others, to where it makes the fewest crossings."""
    ends = {v: [sorted([place[w] for w in side[v]]) for side in (graph.above, graph.below)] for v in row}
    for i in range(1, len(row)):
        v = row[i]
        gain, most, target = 0, 0, i
        for j in range(i - 1, max(i - 21, -1), -1):
            for own, other in zip(ends[v], ends[row[j]]):
                for end in own:
                    gain += len(other) - bisect_right(other, end) - bisect_left(other, end)
            if gain > most or (ties and gain == most):
                most, target = gain, j
            elif gain < most - 3:
                break
        row.insert(target, row.pop(i))
    _number(row, place)


def _crossings(graph: Layering, rows: Rows, place: Sequence[int]) -> int:
    count = 0
    for row in rows:
        ends: list[int] = []
        for v in row:
            for end in sorted([place[w] for w in graph.below[v]]):
                at = bisect_right(ends, end)
                count += len(ends) - at
                ends.insert(at, end)
    return count
