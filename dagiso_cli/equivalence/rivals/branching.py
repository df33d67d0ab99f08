"""Choosing the question that divides the rivals of a part in two."""

from __future__ import annotations

from functools import reduce
from itertools import pairwise
from operator import or_

from dagiso_cli.equivalence.rivals.choices import Choices, Contradiction, Part
from dagiso_cli.equivalence.rivals.masks import first, members, union
from dagiso_cli.equivalence.rivals.target import Target
from dagiso_cli.equivalence.rivals.walks import Walks

Question = tuple[int, ...]
"""For each of the one or two possible answers, the code of the edges that it removes."""


def question(target: Target, part: Part) -> Question | None:
    """None if every choice without a cycle gives a rival. Raises `Contradiction` if none does."""
    choices = Choices(target.skeleton, part)
    if target.is_undirected(part.nodes, part.given):
        return _on_collider_path(target, choices, part.given)
    separations = target.separations(part.nodes, part.given)
    walks = Walks(choices, part.given)
    endangered = walks.endangered(separations)
    if separations.cover and not endangered:
        return None
    if opening := reduce(or_, map(walks.opening_edges, endangered), 0):
        return (opening,)
    if found := _on_arrowhead(target, choices):
        return found
    if not target.accepts(part):
        raise Contradiction
    return None


def has_head(choices: Choices, u: int, v: int) -> Question:
    """Has the edge between u and v an arrowhead at v?"""
    skeleton = choices.skeleton
    return skeleton.arrow(v, u), skeleton.arrow(u, v) | skeleton.bidirected(u, v)


def _on_arrowhead(target: Target, choices: Choices) -> Question | None:
    """Nodes that are nearly sinks come first, since the part loses a node once it has only parents."""
    children, parents, siblings, adjacent = (
        choices.children,
        choices.parents,
        choices.siblings,
        target.adjacent,
    )
    best = None
    for u, below in children.items():
        if undecided := parents[u] & (below | siblings[u]):
            score = bool(below), (adjacent[u] & choices.nodes).bit_count(), undecided.bit_count()
            if best is None or score < best[0]:
                best = score, u, undecided
    if best is None:
        return None
    _, u, undecided = best
    v = max(members(undecided), key=lambda v: (choices.heads(v) & ~adjacent[u]).bit_count())
    return has_head(choices, u, v)


def _on_collider_path(target: Target, choices: Choices, given: int) -> Question | None:
    """In an undirected model, a graph is a rival unless colliders join two nodes that are not adjacent."""
    nodes, adjacent, siblings = choices.nodes, target.adjacent, choices.siblings
    heads = {v: choices.heads(v) for v in siblings}
    for u in sorted(siblings, key=lambda u: (adjacent[u] & nodes).bit_count()):
        apart = (nodes | given) & ~adjacent[u] & ~(1 << u)
        reached = 1 << u | choices.children[u] | siblings[u]
        layers = [reached ^ 1 << u]
        while apart and layers[-1]:
            if ends := [v for v in members(layers[-1]) if heads[v] & apart]:
                path = [first(heads[ends[0]] & apart), ends[0]]
                for layer in layers[-2::-1]:
                    path.append(first(siblings[path[-1]] & layer))
                return _on_path(choices, [u, *path[::-1]])
            layers.append(union(siblings, layers[-1]) & ~reached)
            reached |= layers[-1]
    return None


def _on_path(choices: Choices, path: list[int]) -> Question:
    """The first thing that is still open about a path whose inner nodes may all be colliders."""
    skeleton = choices.skeleton
    if choices.children[path[1]] >> path[0] & 1:
        return has_head(choices, path[0], path[1])
    for u, v in pairwise(path[1:-1]):
        if not choices.sure_siblings(u) >> v & 1:
            return skeleton.bidirected(u, v), skeleton.arrow(u, v) | skeleton.arrow(v, u)
    if choices.children[path[-2]] >> path[-1] & 1:
        return has_head(choices, path[-1], path[-2])
    raise Contradiction
