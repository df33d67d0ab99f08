"""The search for rivals, part by part: for one rival, and for a list of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from math import inf
from typing import Any, TypeAlias

from dagiso_cli.equivalence.rivals.acyclic import list_acyclic
from dagiso_cli.equivalence.rivals.branching import Question, question
from dagiso_cli.equivalence.rivals.choices import Choices, Contradiction, Part
from dagiso_cli.equivalence.rivals.masks import Recursion, first, unrolled
from dagiso_cli.equivalence.rivals.reduction import Case, reduced
from dagiso_cli.equivalence.rivals.target import Target
from dagiso_cli.equivalence.rivals.witnesses import guesses, refuting_question
from dagiso_cli.exact.effort import Exhausted

_REMEMBERED = 1 << 16
_Agenda: TypeAlias = "tuple[Part | tuple[int, int], _Agenda] | None"
"""What is still to be chosen, as a linked list: parts, and optional edges."""


class Search:
    """The rivals of a target whose edges are all in the code `allowed`. None allows no rival.

    `tick` is called at every step, and may raise an error to stop the search. Rivals that differ in the total
    effects of a node in `kept` are never taken for one another.
    """

    def __init__(self, target: Target, allowed: int | None, tick: Callable[[], None], kept: int = 0) -> None:
        self.target, self.skeleton, self.tick, self._kept = target, target.skeleton, tick, kept
        self.work = 0
        """The nodes of all the parts that were worked on. It measures effort, and unlike time it repeats."""
        self.answers = lru_cache(_REMEMBERED)(partial(self._asked, question))
        self.case = lru_cache(_REMEMBERED)(self._case)
        self._witnesses: dict[Part, int | None] = {}
        self._blame = Counter[int]()
        self.allowed = allowed or 0
        self.root: Case | None = None
        """None if there is no rival."""
        if allowed is not None:
            self.narrow(target.without_v_structures())

    def narrow(self, removed: int) -> None:
        """Do without some more edges."""
        self.allowed &= ~removed
        self.root = None
        if all(self.allowed & self.skeleton.pair(*pair) for pair in self.skeleton.pairs):
            root = self._case(self.skeleton.part(self.allowed), 0)
            self.root = root if self.witness(root) is not None else None

    def _asked(self, ask: Callable[[Target, Part], Question | None], part: Part) -> Question | None:
        """The answers to the part's question, the target's first. None if it needs no question."""
        # A large part has many independences to check, each by a long walk.
        self.work += len(part.parents) + len(part.parents) ** 3 // 10_000
        try:
            found = ask(self.target, part)
        except Contradiction:
            return ()
        return found[::-1] if found and found[0] & self.target.code else found

    def _case(self, part: Part, removed: int) -> Case | None:
        self.work += len(part.parents)
        choices = Choices(self.skeleton, part)
        choices.changed = 0 if removed else part.nodes
        try:
            choices.remove(removed)
            return reduced(self.target, choices, self._kept) if choices.changed else Case(0, (), (part,))
        except Contradiction:
            return None

    def witness(self, case: Case | None, effort: float = inf) -> int | None:
        """Edges to remove, so that any acyclic choice among the rest is a rival. None if there is none.

        Raises `Exhausted` after so much work.
        """
        limit = self.work + effort

        def tick() -> None:
            self.tick()
            if self.work > limit:
                raise Exhausted

        if len(self._witnesses) > 4 * _REMEMBERED:
            self._witnesses.clear()
        self._blame.clear()
        return unrolled(self._witness(case), tick)

    def _witness(self, case: Case | None) -> Recursion[int | None]:
        if case is None:
            return None
        removed = case.removed
        for part in case.parts:
            if part not in self._witnesses:
                answers = self.answers(part)
                found = 0 if answers is None else None
                for answer in self._trials(part, answers or ()):
                    if (found := (yield self._witness(self.case(part, answer)))) is not None:
                        break
                self._witnesses[part] = found
            if (found := self._witnesses[part]) is None:
                return None
            removed |= found
        return removed

    def _trials(self, part: Part, answers: Question) -> Iterator[int]:
        """The choices to try in looking for one rival. They may overlap, but they leave none out."""
        if len(answers) > 1:
            yield from guesses(self.target, part)
            if not self.target.is_undirected(part.nodes, part.given):
                answers = self._asked(partial(refuting_question, blame=self._blame), part) or ()
        yield from answers
        if len(answers) > 1:  # Both have failed, or this would not have been resumed.
            self._blame.update(self.skeleton.edges[first(answers[0])][:2])

    def has(self, code: int) -> bool:
        """Whether the graph of a code is a rival."""
        return not code & ~self.allowed and self.witness(self._case(self.skeleton.part(code), 0)) is not None

    def codes(self, following: int = -1, at: int = -1) -> Iterator[int]:
        """The code of each rival, once.

        A part with none of the nodes `following` gives only one of its choices. So does a part that needs no
        question, for each choice of the edges `at` some nodes.
        """
        if self.root is None:
            return
        stack: list[tuple[Iterator[Case], int, _Agenda]] = [(iter([self.root]), self.allowed, None)]
        while stack:
            cases, code, agenda = stack[-1]
            if (case := next(cases, None)) is None:
                stack.pop()
                continue
            code &= ~case.removed
            item: Any
            for item in (*case.optional, *case.parts):
                agenda = item, agenda
            if agenda is None:
                self.tick()
                yield code
                continue
            item, agenda = agenda
            cases = self._cases(item, following, at)
            if following != -1 and not (isinstance(item, Part) and item.nodes & following):
                cases = iter([next(cases)])
            stack.append((cases, code, agenda))

    def _cases(self, item: Part | tuple[int, int], following: int, at: int) -> Iterator[Case]:
        """The ways to go on with an item of the agenda. Each of them leads to a rival."""
        if not isinstance(item, Part):
            for removed in item if item[1] & self.target.code else item[::-1]:
                yield Case(removed, (), ())
        elif (answers := self.answers(item)) is None:
            for removed in list_acyclic(Choices(self.skeleton, item), self.target.code, at):
                yield Case(removed, (), ())
        else:
            for answer in answers:
                case = self.case(item, answer)
                if case and (all(map(self._witnesses.get, case.parts)) or self.witness(case) is not None):
                    yield case
