"""The generators of degree 2 and 3 by linear algebra, one multidegree at a time.

Monomials that are independent at some points mod p are independent over QQ, so no relation is missed.
Each relation that the points suggest is lifted to the integers and proved.
"""

from collections.abc import Iterable, Iterator
from math import isqrt, lcm
from random import Random
from typing import TypeAlias

from flint import nmod_mat

from dagiso_cli.algebra.budget import Budget, Unfinished
from dagiso_cli.algebra.minimality import LowerDegrees, pivots
from dagiso_cli.algebra.problem import Generators, Problem
from dagiso_cli.errors import EngineError
from dagiso_cli.rings.terms import Terms

MAX_MONOMIALS = 20_000_000
_PRIME = 2**61 - 1
_MOST_IN_A_MULTIDEGREE = {2: 3, 3: 15}  # The perfect matchings of 4 and of 6 nodes.

_Product: TypeAlias = tuple[int, ...]
"""Positions in the list of variables, ascending."""


def generators(problem: Problem, budget: Budget) -> Iterator[Generators]:
    """Up to the problem's degree, 2 or 3. It yields often, so that a caller can stop it between steps."""
    model, variables, max_degree = problem.model, problem.variables, problem.max_degree or 3
    rng = Random(0)
    points = [model.point(_PRIME, rng).sigma for _ in range(_MOST_IN_A_MULTIDEGREE[max_degree])]
    values = [[point[i][j] for point in points] for i, j in variables]
    grades = [8**i + 8**j for i, j in variables]
    reached = Generators([], 1)
    # For each variable, the later ones whose product with it leads no quadric.
    partners = [set(range(a, len(variables))) for a in range(len(variables))]

    for degree in range(2, max_degree + 1):
        proved: list[Terms] = list(reached.terms)
        lower = LowerDegrees(proved)
        groups = _by_multidegree(degree, partners, grades, budget)
        for count, group in enumerate(groups):
            if count % 256 == 0:
                stage = f"searching degree {degree} ({100 * count // len(groups)}%)"
                budget.reach(f"{stage}, with {len(proved)} generators so far")
                yield Generators(proved, degree - 1)
            if relations := list(_relations(group, values)):
                found = [{tuple(variables[a] for a in m): c for m, c in r.items()} for r in relations]
                if degree == 2:
                    for a, b in map(max, relations):
                        partners[a].remove(b)
                else:
                    found = [found[k] for k in lower.new_among(found)]
                if not all(map(model.vanishes, found)):
                    raise EngineError("a relation found mod p could not be proved; try --max-degree 4")
                proved += found
        yield (reached := Generators(proved, degree))


def _by_multidegree(
    degree: int, partners: list[set[int]], grades: list[int], budget: Budget
) -> list[list[_Product]]:
    """The monomials that no leading term divides, in ascending groups of two or more."""
    groups: dict[int, list[_Product]] = {}
    if degree == 3 and sum(len(p) ** 2 for p in partners) > 4 * MAX_MONOMIALS:
        raise Unfinished(f"degree 3 is beyond reach: over {MAX_MONOMIALS:,} monomials")
    for a, later in enumerate(partners):
        budget.reach(f"listing the monomials of degree {degree}")
        for b in sorted(later):
            grade = grades[a] + grades[b]
            if degree == 2:
                groups.setdefault(grade, []).append((a, b))
            else:
                for c in later & partners[b]:
                    groups.setdefault(grade + grades[c], []).append((a, b, c))
    return [group for group in groups.values() if len(group) > 1]


def _relations(group: list[_Product], values: list[list[int]]) -> Iterator[dict[_Product, int]]:
    """A basis of the relations mod p, with distinct last monomials, lifted to the integers."""
    size = len(group)
    # flint takes word-sized integers several times faster than longer ones.
    if len(group[0]) == 2:
        entries = [x * y % _PRIME for a, b in group for x, y in zip(values[a][:size], values[b])]
    else:
        entries = [
            x * y * z % _PRIME for a, b, c in group for x, y, z in zip(values[a][:size], values[b], values[c])
        ]
    echelon, rank = nmod_mat(size, size, entries, _PRIME).transpose().rref()
    if rank < size:
        rows = [list(map(int, row)) for row in echelon.tolist()[:rank]]
        basis = pivots(rows)
        for free in range(size):
            if free not in basis:
                numbers = _lifted([1, *(_PRIME - row[free] for row in rows)])
                yield {group[k]: number for k, number in zip([free, *basis], numbers) if number}


def _lifted(residues: Iterable[int]) -> list[int]:
    """Small integers in the same ratios, by rational reconstruction."""
    bound = isqrt(_PRIME // 2)
    fractions = []
    for residue in residues:
        r0, r1, t0, t1 = _PRIME, residue, 0, 1
        while r1 > bound:
            q = r0 // r1
            r0, r1, t0, t1 = r1, r0 - q * r1, t1, t0 - q * t1
        fractions.append((r1, t1))
    common = lcm(*(denominator for _, denominator in fractions))
    return [numerator * common // denominator for numerator, denominator in fractions]
