"""Whether a polynomial vanishes on any model, decided without the ideal."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

from dagiso_cli.exact import primes
from dagiso_cli.exact.terms import Terms, degree, value
from dagiso_cli.models.model import AnyModel, Point

EFFORT = 2_000_000
"""Products of terms to spend on an exact proof: a second or two."""
NOT_ZERO = "it is not zero at a random point of the model"


class Answer(NamedTuple):
    holds: bool
    proved: bool
    reason: str


def vanishing(model: AnyModel, terms: Terms) -> Answer:
    size = sum(map(abs, terms.values())).bit_length() + degree(terms) * model.size
    return decided(
        lambda point: not value(terms, point.coordinates, point.prime),
        lambda: model.decide(terms, EFFORT),
        random_points(model, size, seed_of(terms)),
    )


def decided(
    is_zero: Callable[[Point], bool], prove: Callable[[], bool | None], points: Iterable[Point]
) -> Answer:
    """A no comes from one of the points. A yes rests on them if `prove` gives up."""
    passed = 0
    for point in points:
        if not is_zero(point):
            return Answer(False, True, NOT_ZERO)
        passed += 1
    return exact_answer(prove()) or by_chance(passed)


def exact_answer(holds: bool | None) -> Answer | None:
    if holds is None:
        return None
    return Answer(holds, True, f"it is {'' if holds else 'not '}zero as a function of the parameters")


def by_chance(points: int) -> Answer:
    reason = f"it is zero at {points} random points of the model; the chance of error is below 1e-12"
    return Answer(True, False, reason)


def random_points(model: AnyModel, size: int, seed: int) -> Iterator[Point]:
    """Enough to tell from zero a polynomial of this size in the parameters."""
    return (model.random_point(primes.WORD, seed, draw) for draw in range(primes.draws_for(size)))


def seed_of(terms: Terms) -> int:
    """The points are seeded by the claim, so that no claim can be made to suit them."""
    return Random(str([f"{m} {c:x}" for m, c in sorted(terms.items())])).getrandbits(64)
