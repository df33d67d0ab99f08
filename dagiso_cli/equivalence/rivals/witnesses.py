"""How to find one rival soon, or else to see soon that there is none. Nothing here changes a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from dagiso_cli.equivalence.rivals.branching import Question, has_head
from dagiso_cli.equivalence.rivals.choices import Choices, Contradiction, Part
from dagiso_cli.equivalence.rivals.masks import members, union
from dagiso_cli.equivalence.rivals.target import Target


def guesses(target: Target, part: Part) -> Iterator[int]:
    """Ways to settle nearly all pairs at once, each as the code of the edges that it removes."""
    skeleton = target.skeleton
    undecided = skeleton.undecided(part)
    # Most rivals that are sought differ little from the target.
    if others := skeleton.alternatives(undecided & target.code) & undecided:
        yield others
    # Arrows that follow a maximum cardinality search make no v-structure in a chordal graph.
    choices, arrows = Choices(skeleton, part), 0
    differing, left = _differing(target, choices), part.nodes
    sure = {v: choices.sure_parents(v) for v in members(left)}
    while left:
        v = max(
            (v for v in members(left) if not sure[v] & left),
            key=lambda v: (
                (target.adjacent[v] & ~left & (part.nodes | sure[v])).bit_count(),
                differing >> v & 1,
                -(target.parents[v] & left).bit_count(),
            ),
        )
        left ^= 1 << v
        for u in members(choices.children[v] & left):
            arrows |= skeleton.arrow(v, u)
    if others := skeleton.alternatives(undecided & arrows) & undecided:
        yield others


def _differing(target: Target, choices: Choices) -> int:
    """The ends of the target's edges that the choices rule out."""
    found = 0
    for v, below in choices.children.items():
        if lost := (target.children[v] & ~below | target.siblings[v] & ~choices.siblings[v]) & choices.nodes:
            found |= 1 << v | lost
    return found


def refuting_question(target: Target, part: Part, blame: Counter[int]) -> Question:
    """A question that soon shows a dead end, for a part that has an open pair.

    A rival agrees with the target on every induced subgraph. So a subgraph is settled node by node, and
    tested. It starts with the nodes that have the most `blame` for dead ends so far, and then with those at
    and near the edges that differ from the target's.
    """
    choices = Choices(target.skeleton, part)
    undecided = {
        v: below & above | (below | above) & beside
        for v, below, above, beside in zip(members(part.nodes), *part[1:])
    }
    differing = _differing(target, choices)
    near = union(target.adjacent, differing)

    def rank(v: int) -> tuple[int, ...]:
        return -blame[v], not differing >> v & 1, not near >> v & 1, undecided[v].bit_count()

    settled, found, order = 0, Question(), sorted(undecided, key=rank)
    for v in order:
        if not undecided[v] & settled:
            settled |= 1 << v
        elif not found:
            u = min(members(undecided[v] & settled), key=rank)
            found = has_head(choices, u, v) if choices.children[v] >> u & 1 else has_head(choices, v, u)
    if target.separations(part.nodes, part.given).cover or target.accepts_induced(
        choices.part(settled), part.given
    ):
        return found
    for v in reversed(order):  # The blame goes to a least subgraph that fails.
        if settled >> v & 1 and not target.accepts_induced(choices.part(settled ^ 1 << v), part.given):
            settled ^= 1 << v
    blame.update(dict.fromkeys(members(settled), 1 + max(blame.values(), default=0) // 4))
    raise Contradiction
