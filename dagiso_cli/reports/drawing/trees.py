"""Two drawings of a tree that cannot have a crossing."""

import cmath
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import tau
from typing import NamedTuple

from dagiso_cli.reports.drawing.links import Link, centres, distances, neighbours
from dagiso_cli.reports.drawing.orientation import level, upright

MAX_RADIAL_NODES = 12
"""With more, the wedges get so thin that layers are more compact."""


class _Branch(NamedTuple):
    """A rooted subtree. Branches compare by skeleton first, so one skeleton always has one shape."""

    skeleton: str
    inflow: int
    nodes: list[int]


def radial_points(n: int, links: Sequence[Link]) -> list[complex]:
    """The equal-angle drawing, in units of one edge: each subtree has a wedge to itself."""
    adjacent = neighbours(n, links)
    arrows = {(u, v) for u, v, mark in links if mark == "->"}

    def branch(v: int, parent: int) -> _Branch:
        children = sorted(branch(w, v) for w in adjacent[v] if w != parent)
        # The deepest subtree goes in the middle, where it continues the line of its parent.
        children = children[::2][::-1] + children[1::2]
        skeleton = "(" + "".join(child.skeleton for child in children) + ")"
        inflow = ((v, parent) in arrows) - ((parent, v) in arrows)
        return _Branch(skeleton, inflow, [v, *(w for child in children for w in child.nodes)])

    tree = min(branch(root, -1) for root in centres(adjacent))
    position = dict(zip(tree.nodes, _radial_shape(tree.skeleton)))
    return upright([[position[v] for v in range(n)]], links)


@cache
def _radial_shape(skeleton: str) -> list[complex]:
    """The points, in preorder, of the tree that is written in brackets."""
    if skeleton == "()":
        return [0j]
    # A subtree's wedge runs from the leaves before its opening bracket to those before its closing one.
    angle = [0.0]
    edges = []
    path = [0]
    for at, bracket in enumerate(skeleton[1:-1], 1):
        if bracket == "(":
            edges.append((path[-1], len(angle)))
            path.append(len(angle))
            angle.append(0.0)
        v = path[-1] if bracket == "(" else path.pop()
        angle[v] += tau / 2 * skeleton.count("()", 0, at + 1) / skeleton.count("()")
    points = [0j]
    for parent, v in edges:
        points.append(points[parent] + cmath.rect(1, angle[v]))
    scale = max(1, 0.7 / min(abs(p - q) for p, q in combinations(points, 2)))
    return level([point * scale for point in points], edges)


def hanging_depths(n: int, links: Sequence[Link]) -> list[int]:
    """Depths below a root, or heights above one if negative, such that the fewest arrows point up."""
    adjacent = neighbours(n, links)
    arrows = {(u, v) for u, v, mark in links if mark == "->"}
    # Moving the root across an edge turns that edge alone, so one pass scores every root.
    gain = {centres(adjacent)[0]: 0}
    for v in distances(adjacent, *gain):
        for w in adjacent[v]:
            gain.setdefault(w, gain[v] + ((w, v) in arrows) - ((v, w) in arrows))
    below, above = (distances(adjacent, best(gain, key=gain.__getitem__)) for best in (max, min))
    choices = [below[v] for v in range(n)], [-above[v] for v in range(n)]
    return max(choices, key=lambda depth: sum(depth[u] < depth[v] for u, v in arrows))
