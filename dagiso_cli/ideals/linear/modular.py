"""Elimination mod p for a large ideal, with generators that are lifted to the integers and proved there.

It serves any connected, acyclic graph with free parameters. The proof is in docs/mathematics/sparse.md.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import groupby
from random import Random

from dagiso_cli import ideals
from dagiso_cli.budget import Budget
from dagiso_cli.exact.primes import reconstructed
from dagiso_cli.exact.terms import Pair, Terms, degree, multidegree, parse
from dagiso_cli.ideals.general.cone import Generators
from dagiso_cli.ideals.linear import groebner
from dagiso_cli.ideals.linear.plan import plans
from dagiso_cli.ideals.linear.problem import Problem
from dagiso_cli.ideals.linear.term_order import steep_weights
from dagiso_cli.ideals.linear.trimming import minimal_generators
from dagiso_cli.ideals.macaulay2 import engine
from dagiso_cli.ideals.macaulay2.process import Macaulay2

PRIME = 32749
"""The largest for which Macaulay2 has fast tables. Its mathicgb takes none above 2^16."""
_RESERVED = 128
_SCALE = -1
"""The pair (_SCALE, k) is the variable that makes the ideal homogeneous in the variance of the hub k."""


@contextmanager
def borrow(budget: Budget) -> Iterator[Macaulay2]:
    """A process whose cap counts the memory that it uses, and not the addresses that it reserves.

    mathicgb reserves about a hundred times the room that each polynomial needs, and never touches the rest.
    """
    roomy = copy(budget)
    roomy.memory_bytes *= _RESERVED
    with engine.borrow(roomy) as process:
        process.memory_bytes = budget.memory_bytes
        process.serve(budget)
        yield process
        process.memory_bytes = roomy.memory_bytes  # The engine tells its idle processes apart by this.


def search(problem: Problem, allowance: int, budget: Budget) -> Generators:
    """All the generators of a DAG's ideal, or none if a basis passes so many terms."""
    method = Modular(problem, ())
    lines = engine.run(method.program(allowance=allowance), budget)
    proved = "degree" not in dict(lines) and method.proved(lines, budget)
    return Generators(proved[0], None) if proved else Generators([], 1)


class Modular:
    """The ideal is made homogeneous in the variance of each of the `hubs`, as their leaves need."""

    def __init__(self, problem: Problem, hubs: Sequence[int]) -> None:
        self._problem, self._hubs = problem, hubs
        (self._steps,) = plans(problem)
        self._weights = steep_weights((step.node, step.parents) for step in self._steps)

    def program(self, **limit: int) -> str:
        """It prints a Gröbner basis mod p."""
        pairs, weights = zip(*self._weights.items())
        values = {"prime": PRIME, "hubs": self._hubs, "pairs": pairs, "weights": weights, **limit}
        return groebner.program(self._problem, "elimination", [self._steps], None, **values)

    def proved(self, lines: list[tuple[str, str]], budget: Budget) -> tuple[list[Terms], list[Terms]] | None:
        """Minimal generators over QQ, and some that also generate the homogeneous ideal if made so.

        None if one does not lift, because its coefficients are too large or the prime is unlucky.
        """
        basis = []
        for _, text in lines:
            budget.reach("reading the Gröbner basis")
            basis.append(parse(text))
        weights = self._weights | {(_SCALE, k): 0 for k in self._hubs}
        kept = minimal_generators(basis, self._grades(), weights, PRIME, budget)
        lifts = sorted(map(_lifted, kept), key=lambda f: (degree(f), multidegree(f), len(f)))
        remainders = ideals.linear.remainders
        lower, minimal = remainders.Remainders(lifts), list[Terms]()
        for _, members in groupby(lifts, multidegree):
            group = list(members)
            budget.reach(f"proving the generators of degree {degree(group[0])}, with {len(minimal)} so far")
            if not all(map(self._problem.model.vanishes, group)):
                return None
            minimal += [group[k] for k in remainders.first_basis(lower.of(group))]
        return minimal, lifts

    def _grades(self) -> dict[Pair, int]:
        """A hash of each variable's degree in the nodes, and in the variances of the hubs."""
        rng = Random(0)
        node = {step.node: rng.getrandbits(64) for step in self._steps}
        grades: dict[Pair, int] = {(i, j): node[i] + node[j] for i, j in self._weights}
        for k in self._hubs:
            grades[_SCALE, k] = rng.getrandbits(64)
            grades[k, k] += grades[_SCALE, k]
        return grades


def _lifted(f: Terms) -> Terms:
    """With small integer coefficients, and with the homogenising variables set to 1."""
    monomials = (tuple([p for p in monomial if p[0] != _SCALE]) for monomial in f)
    return dict(zip(monomials, reconstructed(list(f.values()), PRIME)))
