"""Counting values at random points, until enough of the points agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

from dagiso_cli import exact, ideals, identifiability
from dagiso_cli.budget import Budget, Unfinished
from dagiso_cli.errors import EngineError
from dagiso_cli.exact.primes import WORD
from dagiso_cli.identifiability.general.fibre import Fibre

Count: TypeAlias = int | Literal["finite", "unknown"] | None
"""A number of values, or None for infinitely many. The two words occur only in a partial result."""

MAX_ATTEMPTS = 30
PATIENCE = 1
"""The seconds that Macaulay2 gets for the first point, where the caller would rather have a partial result.

Five points must agree, so a count that needs more would take over five seconds.
"""
# Two points must agree if their primes are large, and five if they are those of Macaulay2.
_QUORUM, _LARGE = 5, 3


class Counts(NamedTuple):
    """What one random point shows. A count that still needs the fibre is "finite"."""

    dimension: int
    degree: Count
    values: tuple[Count, ...]
    proved: bool
    markers: tuple[int, ...] = ()

    @property
    def open_places(self) -> list[int]:
        return [k for k, count in enumerate(self.values) if count == "finite"]


class Survey(Protocol):
    """A model's first look at a random point, which uses only the Jacobian."""

    def __call__(self, seed: int) -> tuple[Counts, Callable[[int], tuple[Fibre, int] | None]]:
        """The counts so far, and a function that gives a finite slice mod a prime of so many bits.

        The slice has a target for each of the open places, and comes with the number of times that each point
        occurs in it. It is None at a special point.
        """


def agreed_counts(survey: Survey, seed: int, budget: Budget, patient: bool) -> Counts:
    """The counts on which independent random points agree.

    If counting fails, the error has the Jacobian's counts as `partial`. Unless `patient`, they are returned
    once Macaulay2 has spent `PATIENCE` seconds on the first point, or five times that on a later one.
    """
    seen, bits, first, seconds = Counter[Counts](), WORD, None, PATIENCE
    try:
        for attempt in range(seed * MAX_ATTEMPTS, (seed + 1) * MAX_ATTEMPTS):
            budget.reach("solving for the parameters")
            found, slice_at = survey(attempt)
            first = first or found
            if "finite" in (found.degree, *found.values):
                own = budget
                try:
                    if not (sliced := slice_at(bits)):
                        continue
                    if bits != WORD and not patient:
                        own, seconds = _brief(budget, seconds), _QUORUM * PATIENCE
                    if not (counted := count_solutions(sliced[0], own, found.degree == "finite")):
                        continue
                except exact.effort.Exhausted:
                    bits = identifiability.solutions.COUNTING_BITS
                    continue
                except Unfinished:
                    if own is not budget and own.expired:
                        return first
                    raise
                found = _filled(found, counted[0] // sliced[1], counted[1])
            seen[found] += _LARGE if bits == WORD else 1
            if found.proved or seen[found] >= _QUORUM:
                return found
        raise EngineError(f"{MAX_ATTEMPTS} random points did not agree on the counts; try another --seed")
    except EngineError as error:
        error.partial = first
        raise


def _brief(budget: Budget, seconds: float) -> Budget:
    """So many seconds from when Macaulay2 has started, which takes long on a busy machine."""
    with ideals.macaulay2.engine.borrow(budget) as engine:
        engine.version()
    return Budget(seconds, budget.memory_bytes / 2**30, budget.reach)


def count_solutions(fibre: Fibre, budget: Budget, total: bool) -> tuple[int, list[int]] | None:
    """As `solutions.counts`, which is not loaded for a fibre that is one known point."""
    if fibre.is_settled and not any(any(f) for f in fibre.targets):
        return 1, [1] * len(fibre.targets)
    return identifiability.solutions.counts(fibre, budget, total)


def _filled(counts: Counts, points: int, numbers: Sequence[int]) -> Counts:
    counted = dict(zip(counts.open_places, numbers))
    return counts._replace(
        degree=points if counts.degree == "finite" else counts.degree,
        values=tuple([counted.get(k, count) for k, count in enumerate(counts.values)]),
        proved=False,
    )
