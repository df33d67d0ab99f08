"""Holding a part to the target's independences, by the walks that its choices are sure or able to have."""

from __future__ import annotations

from collections import defaultdict

from dagiso_cli.budget import keep_time
from dagiso_cli.equivalence.rivals.choices import Choices
from dagiso_cli.equivalence.rivals.masks import members, union
from dagiso_cli.equivalence.rivals.target import Separation, Separations


class Walks:
    """Walks that are open given a set: all their colliders are in it, and none of their other nodes.

    What a walk reaches is two sets: the nodes that it can leave by a tail, and those by an arrowhead.
    """

    def __init__(self, choices: Choices, given: int) -> None:
        self._choices, self._nodes = choices, choices.nodes
        self._sure_children: dict[int, int] = {}
        self._sure_parents: dict[int, int] = {}
        self._sure_siblings: dict[int, int] = {}
        for v, below in choices.children.items():
            above, beside = choices.parents[v], choices.siblings[v]
            self._sure_children[v] = below & ~(above | beside)
            self._sure_parents[v] = above & ~(below | beside)
            self._sure_siblings[v] = beside & ~(below | above)
        for u in members(given):
            self._sure_children[u] = choices.skeleton.adjacent[u] & self._nodes

    def opening_edges(self, separation: Separation) -> int:
        """The code of the edges that would join a sure walk from one side to one from the other."""
        keep_time()
        choices, skeleton, code = self._choices, self._choices.skeleton, 0
        sides = [self._surely_reached(side, separation.given) for side in separation[:2]]
        for (tails, heads), (_, other_heads) in (sides, sides[::-1]):
            for v in members(other_heads):
                for u in members(choices.parents[v] & tails):
                    code |= skeleton.arrow(u, v)
                for u in members(choices.siblings[v] & heads):
                    code |= skeleton.bidirected(u, v)
        return code

    def _surely_reached(self, start: int, given: int) -> tuple[int, int]:
        children, parents, siblings = self._choices.children, self._choices.parents, self._choices.siblings
        given &= self._nodes
        passable = self._nodes & ~given
        tails, heads = new_tails, new_heads = start, start & self._nodes
        while new_tails or new_heads:
            pointed = met = union(self._sure_children, new_tails)
            for v in members(new_heads):
                below, above, beside = children[v], parents[v], siblings[v]
                if given >> v & 1:
                    pointed |= self._sure_siblings[v]
                    met |= (above | beside) & ~below
                else:  # The walk can leave by any edge.
                    pointed |= (below | beside) & ~above
                    met |= below | above | beside
            new_heads = (pointed & given | union(self._sure_parents, new_heads) & passable) & ~heads
            new_tails = met & passable & ~tails
            tails |= new_tails
            heads |= new_heads
        return tails, heads

    def endangered(self, separations: Separations) -> list[Separation]:
        """Those for which the edges that are still possible, all taken together, have an open walk.

        All are followed at once. Each node has the set of the separations whose walks have reached it.
        """
        choices, others, given = self._choices, separations.in_others, separations.in_given
        tails, heads = (defaultdict(int, separations.in_some) for _ in range(2))
        new_tails, new_heads, found = separations.in_some, separations.in_some, 0
        while new_tails or new_heads:
            pointed, above = defaultdict[int, int](int), defaultdict[int, int](int)
            for v, walks in new_tails.items():
                for u in members(choices.children[v]):
                    pointed[u] |= walks
            for v, walks in new_heads.items():
                for u in members(choices.siblings[v]):
                    pointed[u] |= walks
                for u in members(choices.parents[v]):
                    above[u] |= walks
            new_tails, new_heads = {}, {}
            for u in {*pointed, *above}:
                met = pointed[u] | above[u]
                found |= met & others[u]
                if self._nodes >> u & 1:
                    if walks := met & ~(given[u] | tails[u] | found):
                        new_tails[u] = walks
                        tails[u] |= walks
                    if walks := (pointed[u] & given[u] | above[u] & ~given[u]) & ~(heads[u] | found):
                        new_heads[u] = walks
                        heads[u] |= walks
        return [each for each, bit in zip(separations.listed, reversed(f"{found:b}")) if bit == "1"]
