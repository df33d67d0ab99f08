"""The generators of low degree by linear algebra, one multidegree at a time.

Monomials that are independent at some points mod p are independent over QQ, so no relation is missed.
Each relation that the points suggest is lifted to the integers and proved.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from math import isqrt, lcm
from random import Random
from typing import TypeAlias

from flint import nmod_mat

from dagiso_cli import lazy
from dagiso_cli.algebra.budget import Budget, Unfinished
from dagiso_cli.algebra.minimality import LowerDegrees
from dagiso_cli.algebra.problem import Generators, Problem
from dagiso_cli.algebra.scripts import families
from dagiso_cli.errors import EngineError
from dagiso_cli.rings.terms import Pair, Terms

MAX_MONOMIALS = 20_000_000
_PRIME = 2**31 - 1
_SPARE_POINTS = 3  # With these, independent monomials do not look dependent by chance.
_WORTH_NUMPY = 3000  # Multidegrees.
_BATCH = 2**18  # Entries, which then stay in the cache.

_Product: TypeAlias = tuple[int, ...]
"""Positions in the list of variables, ascending."""


def generators(problem: Problem, budget: Budget) -> Iterator[Generators]:
    """Up to the problem's degree. It yields often, so that a caller can stop it between steps."""
    model, variables, rng = problem.model, problem.variables, Random(0)
    weights = _weights(problem)
    values: list[list[int]] = [[] for _ in variables]
    reached = Generators([], 1)
    # A standard monomial leads no relation. These are the last factors that make one of each beginning.
    standard: dict[_Product, set[int]] = {(): set(range(len(variables)))}

    for degree in range(2, (problem.max_degree or 100) + 1):
        proved: list[Terms] = list(reached.terms)
        lower = LowerDegrees(proved)
        standard = _extended(standard, degree, budget)
        groups = _by_multidegree(standard, variables, degree, budget)
        while groups and len(values[0]) < len(groups[-1]) + _SPARE_POINTS:
            budget.check()
            sigma = model.point(_PRIME, rng).sigma
            for row, (i, j) in zip(values, variables):
                row.append(sigma[i][j])
        if len(groups) > _WORTH_NUMPY:
            groups = list(_suspect(groups, values, budget))
        for count, group in enumerate(groups):
            if count % 256 == 0 or len(group) > 100:
                stage = f"searching degree {degree} ({100 * count // len(groups)}%)"
                budget.reach(f"{stage}, with {len(proved)} generators so far")
                yield Generators(proved, degree - 1)
            group.sort(key=lambda m: (sum([weights[a] for a in m]), m))
            if relations := list(_relations(group, values)):
                for *beginning, last in map(next, map(iter, relations)):
                    standard[tuple(beginning)].remove(last)
                found = [{tuple([variables[a] for a in m]): c for m, c in r.items()} for r in relations]
                if degree > 2:
                    found = [found[k] for k in lower.new_among(found)]
                if not all(map(model.vanishes, found)):
                    raise EngineError(f"a relation of degree {degree} found mod p could not be proved")
                proved += found
        yield (reached := Generators(proved, degree))


def _weights(problem: Problem) -> list[int]:
    """As in covariances.m2.j2, short treks lead. Few relations then follow from those of lower degree."""
    rng, rho = Random(0), dict[Pair, float]()
    done: list[int] = []
    for i, parents in families(problem.model.graph):
        slopes = [(k, rng.uniform(0.14, 0.26)) for k in parents]
        for j in done:
            rho[i, j] = rho[j, i] = sum([slope * rho[j, k] for k, slope in slopes])
        rho[i, i] = 1
        done.append(i)
    return [int(10000 * rho[p] ** 0.1) for p in problem.variables]


def _extended(standard: dict[_Product, set[int]], degree: int, budget: Budget) -> dict[_Product, set[int]]:
    """The monomials of the next degree whose divisors are all standard."""
    extended, count, nothing = {}, 0, set[int]()
    for beginning, lasts in standard.items():
        budget.reach(f"listing the monomials of degree {degree}")
        for last in sorted(lasts):
            product = (*beginning, last)
            others = [standard.get(divisor, nothing) for divisor in combinations(product, degree - 2)]
            extended[product] = {a for a in lasts.intersection(*others[1:]) if a >= last}
            count += len(extended[product])
        if count > MAX_MONOMIALS:
            raise Unfinished(f"degree {degree} is beyond reach: over {MAX_MONOMIALS:,} monomials")
    return extended


def _by_multidegree(
    standard: dict[_Product, set[int]], variables: list[Pair], degree: int, budget: Budget
) -> list[list[_Product]]:
    """Those that have two monomials or more, the small ones first."""
    grades = [(2 * degree + 1) ** i + (2 * degree + 1) ** j for i, j in variables]
    groups: dict[int, list[_Product]] = {}
    for beginning, lasts in standard.items():
        budget.check_time()
        grade = sum([grades[a] for a in beginning])
        for last in lasts:
            groups.setdefault(grade + grades[last], []).append((*beginning, last))
    return sorted([group for group in groups.values() if len(group) > 1], key=len)


def _suspect(
    groups: list[list[_Product]], values: list[list[int]], budget: Budget
) -> Iterator[list[_Product]]:
    """The groups that Gaussian elimination without exchanges, on many at once, cannot show independent."""
    numpy = lazy.numpy
    table = numpy.array(values, numpy.int64)
    for size, alike in groupby(groups, len):
        waiting, step = list(alike), _BATCH // size**2 + 1
        for start in range(0, len(waiting), step):
            budget.check()
            batch = waiting[start : start + step]
            first, *others = numpy.array(batch).transpose(2, 0, 1)
            rest = table[first, :size]
            for factors in others:
                rest = rest * table[factors, :size] % _PRIME
            singular = numpy.zeros(len(batch), bool)
            for _ in range(size):
                singular |= rest[:, 0, 0] == 0
                rest = rest[:, 1:, 1:] * rest[:, :1, :1] - rest[:, 1:, :1] * rest[:, :1, 1:]
                rest -= rest // _PRIME * _PRIME  # Several times faster than %.
            yield from (batch[k] for k in numpy.flatnonzero(singular))


def _relations(group: list[_Product], values: list[list[int]]) -> Iterator[dict[_Product, int]]:
    """A basis of the relations mod p, lifted to the integers. Each starts with its own last monomial."""
    size, points = len(group), len(group) + _SPARE_POINTS
    entries = []
    for first, *others in group:
        row = values[first][:points]
        for a in others:
            row = [x * y % _PRIME for x, y in zip(row, values[a])]
        entries += row
    echelon, rank = nmod_mat(size, points, entries, _PRIME).transpose().rref()
    if rank < size:
        basis: list[int] = []
        for column in range(size):
            if len(basis) < rank and echelon[len(basis), column]:
                basis.append(column)
            else:
                numbers = _lifted([1, *(-int(echelon[k, column]) % _PRIME for k in range(len(basis)))])
                yield {group[k]: number for k, number in zip([column, *basis], numbers) if number}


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
