"""The last step of a layered drawing: edges made straight where they can be, and else smooth."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dagiso_cli.reports.drawing.coordinates import CLEARANCE, Placement
from dagiso_cli.reports.drawing.geometry import Bend, Box, unit
from dagiso_cli.reports.drawing.layers import Layering
from dagiso_cli.reports.drawing.ordering import Rows

_STUB = 9
"""The straight piece at each end of a curve, which carries the arrowhead."""
_EDGE_GAP = 6


class _Gate(NamedTuple):
    """A node's centre (side 0), or where an edge meets the top (-1) or bottom (1) of a waypoint's layer."""

    vertex: int
    side: int


class Router:
    """Routes the edges of one drawing in turn; each sees where the earlier ones went."""

    def __init__(self, graph: Layering, rows: Rows, placed: Placement, boxes: Sequence[Box]) -> None:
        self._graph = graph
        self._boxes = boxes
        self._centres = placed.points
        self._gates = {
            _Gate(v, side): point + 1j * side * placed.reach[graph.layer[v]]
            for v, point in enumerate(placed.points)
            for side in (-1, 0, 1)
        }
        self._left = {v: u for row in rows for u, v in pairwise(row)}
        self._right = {u: v for v, u in self._left.items()}
        self._nodes = [[v for v in row if v < len(boxes)] for row in rows]

    def routes(self) -> list[tuple[Bend, ...]]:
        """The bends of each link."""
        paths = self._graph.paths
        # Short edges go first, since they lie inside the long ones that go round them.
        order = sorted(range(len(paths)), key=lambda i: len(paths[i]))
        corners = {i: self._corners(paths[i]) for i in order}
        return [self._rounded(corners[i]) for i in range(len(paths))]

    def _corners(self, path: Sequence[int]) -> list[_Gate]:
        """The gates at which the edge must turn, with its two ends."""
        layer, ends = self._graph.layer, (path[0], path[-1])
        if layer[path[0]] == layer[path[-1]]:
            return [_Gate(path[0], 0), _Gate(path[1], 1), _Gate(path[2], 0)]
        sides = (-1, 1) if layer[path[0]] < layer[path[-1]] else (1, -1)
        gates = [_Gate(path[0], 0), *(_Gate(v, s) for v in path[1:-1] for s in sides), _Gate(path[-1], 0)]

        def split(first: int, last: int) -> list[int]:
            if last - first == 1 or self._straighten(gates[first : last + 1], ends):
                return [last]
            a, b = self._gates[gates[first]], self._gates[gates[last]]
            inner = range(first + 1, last)
            cut = max(inner, key=lambda i: round(abs(((self._gates[gates[i]] - a) / unit(b - a)).imag), 3))
            return split(first, cut) + split(cut, last)

        kept = [0]
        for i in split(0, len(gates) - 1):
            if len(kept) > 1 and self._straighten(gates[kept[-2] : i + 1], ends):
                kept.pop()
            kept.append(i)
        return [gates[i] for i in kept]

    def _straighten(self, gates: Sequence[_Gate], ends: tuple[int, int]) -> bool:
        """Put the gates in line, unless that changes the order of a row or nears a node."""
        a, b = self._gates[gates[0]], self._gates[gates[-1]]
        moved = {gate: a + (b - a) * (self._gates[gate] - a).imag / (b - a).imag for gate in gates[1:-1]}
        for (v, side), point in moved.items():
            for beside, sign in (self._left, 1), (self._right, -1):
                if v in beside and sign * (point - self._gates[_Gate(beside[v], side)]).real < _EDGE_GAP:
                    return False
        if not self._is_clear([a, b], gates, ends):
            return False
        self._gates.update(moved)
        return True

    def _rounded(self, gates: Sequence[_Gate]) -> tuple[Bend, ...]:
        """Each corner as the widest curve that misses the nodes."""
        ends = gates[0].vertex, gates[-1].vertex
        corners = [self._gates[gate] for gate in gates]
        corners[0] += self._boxes[ends[0]].border(corners[1] - corners[0])
        corners[-1] += self._boxes[ends[1]].border(corners[-2] - corners[-1])
        bends = []
        for i in range(1, len(gates) - 1):
            corner = corners[i]
            back, on = corners[i - 1] - corner, corners[i + 1] - corner
            # A segment between two corners is shared between their curves.
            back = back - _STUB * unit(back) if i == 1 else back / 2
            on = on - _STUB * unit(on) if i == len(gates) - 2 else on / 2
            for most in 160, 80, 50, 30, 18, 10, 5:
                entry, leave = (corner + arm * min(1, most / abs(arm)) for arm in (back, on))
                bend = Bend(entry, corner, leave)
                if self._is_clear(bend.polyline(), gates[i - 1 : i + 2], ends):
                    break
            bends.append(bend)
        return tuple(bends)

    def _is_clear(self, line: Sequence[complex], gates: Sequence[_Gate], ends: tuple[int, int]) -> bool:
        """Whether `line`, which stays within the layers of `gates`, avoids all nodes but `ends`."""
        layers = [self._graph.layer[gate.vertex] for gate in gates]
        xs = [point.real for point in line]
        for row in self._nodes[min(layers) : max(layers) + 1]:
            first = bisect_left(row, min(xs), key=lambda v: self._centres[v].real)
            last = bisect_right(row, max(xs), key=lambda v: self._centres[v].real)
            for v in row[max(first - 1, 0) : last + 1]:
                centre, box = self._centres[v], self._boxes[v]
                if v not in ends and any(
                    box.meets(a - centre, b - centre, CLEARANCE) for a, b in pairwise(line)
                ):
                    return False
        return True
