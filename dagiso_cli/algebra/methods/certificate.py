"""Proving that some polynomials of a vanishing ideal generate it, from a small linear section.

The section must have no torsion, and distinct points that all lie on the model. Chance picks the section,
but a pass is a proof over QQ whatever was picked: see "The certificate" in docs/mathematics.md.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from random import Random
from typing import NamedTuple

import numpy as np
from flint import fmpz_mod_poly_ctx, nmod_poly

from dagiso_cli.algebra import engine
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.methods.section import PRIME, Echelon, Rows, Section, residues
from dagiso_cli.algebra.problem import Problem
from dagiso_cli.algebra.scripts import render
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.rings.terms import Pair, Terms, degree, pair

_MOST_COLUMNS = 15_000  # The tables then take about 1 GB.
_MOST_SECTIONS = 24


class Failure(Enum):
    TORSION = auto()
    """A generator is missing, or the section needs more dimensions."""
    EXCESS = auto()
    """The generators have more zeros than the model, or the section was an unlucky one."""
    TOO_LARGE = auto()


class Points(NamedTuple):
    """One for each root of the `eliminant`, at which the polynomials in `sigma` give its coordinates."""

    eliminant: nmod_poly
    sigma: dict[Pair, nmod_poly]


def certify(
    problem: Problem, generators: Sequence[Terms], k: int, most_points: int, rng: Random, budget: Budget
) -> tuple[int, ...] | Failure:
    """The Hilbert numerator, if a section of dimension `k` proves that the generators are all.

    They must vanish on the model, which is connected, and have none of its zero covariances in them.
    """
    # The dimension of the model is never too high, and the section shows that it is not too low.
    c = len(problem.variables) - problem.model.dimension

    def cut(k: int) -> Section | Failure:
        forms = {p: [rng.randrange(PRIME) for _ in range(c + k)] for p in problem.variables}
        return _finished(Section(generators, forms, c, budget), max(map(degree, generators)), most_points)

    budget.reach(f"proving that {len(generators)} generators are all")
    if len(generators) < c:
        return Failure.EXCESS
    # A section of dimension 0 proves nothing, but fails far sooner.
    if isinstance(section := cut(0), Failure) or isinstance(section := cut(k), Failure):
        return section
    if not (points := _points(section, problem.variables, rng, budget)):
        return Failure.EXCESS
    if dag := problem.model.dag:
        on_model = _satisfy(dag, points)
    else:
        others = (cut(k) for _ in range(_MOST_SECTIONS))
        samples = (_points(s, problem.variables, rng, budget) for s in others if isinstance(s, Section))
        on_model = _cannot_split(points, filter(None, samples))
    return _numerator(section, budget) if on_model else Failure.EXCESS


def _finished(section: Section, top: int, most_points: int) -> Section | Failure:
    """`top` is the highest degree of a generator."""
    while not section.is_finished:
        section.extend()
        *sizes, size = section.sizes
        if section.k == 1 and len(section.relations[-1]):
            return Failure.TORSION
        # The sizes of a finite section rise and then fall, and they end by this degree.
        if len(sizes) > section.c * top + 2 or (len(sizes) > top and 0 < sizes[-1] <= size < max(sizes)):
            return Failure.EXCESS
        if sum(section.sizes) > most_points or section.width(len(sizes)) > _MOST_COLUMNS:
            return Failure.TOO_LARGE
    return section


def _points(section: Section, variables: Sequence[Pair], rng: Random, budget: Budget) -> Points | None:
    """Those with z = (1, 0, ..., 0), if the last x tells them all apart. By Wiedemann's method."""
    size = sum(section.sizes)
    relations = Echelon(size)
    for d, rows in enumerate(section.relations):
        relations.add(_at_first_z(section, rows, d))
    count = size - len(relations.pivots)
    times = np.concatenate([_at_first_z(section, t[-1], d + 1) for d, t in enumerate(section.tables)])
    # Most products are basis elements again.
    source = times.argmax(axis=1)
    dense = np.flatnonzero((np.count_nonzero(times, axis=1) != 1) | (times.max(axis=1) != 1))
    times = times[dense]

    functional = residues(np.array([float(rng.randrange(PRIME)) for _ in range(size)]))
    functional[relations.pivots] = residues(functional[relations.pivots] - relations.rows @ functional)
    values = np.zeros((2 * count, section.c + 1))  # On the powers of the last x, times 1 and times each x.
    for row in values:
        budget.check()
        row[:] = functional[: section.c + 1]
        products = residues(times @ functional)
        functional = functional[source]
        functional[dense] = products

    minimal = fmpz_mod_poly_ctx(PRIME).minpoly(_integers(values[:, 0]))
    eliminant = nmod_poly(list(map(int, minimal.coeffs())), PRIME)
    if eliminant.degree() != count or not eliminant.gcd(eliminant.derivative()).is_one():
        return None
    series = residues(section.forms[:, : section.c + 1] @ np.roll(values[count - 1 :: -1], -1, axis=1).T)
    numerators = [(eliminant * nmod_poly(_integers(row), PRIME)).right_shift(count) for row in series]
    return Points(eliminant, dict(zip(variables, numerators)))


def _at_first_z(section: Section, rows: Rows, d: int) -> Rows:
    """Rows of degree d at z = (1, 0, ..., 0), on the whole basis in rising degree."""
    starts = section.starts(d)
    blocks = [rows[:, starts[d - e] :][:, :size] for e, size in enumerate(section.sizes[: d + 1])]
    return np.concatenate([*blocks, np.zeros((len(rows), sum(section.sizes[d + 1 :])))], axis=1)


def _satisfy(dag: Dag, points: Points) -> bool:
    """Whether, at every point, the regression of each node on all earlier ones needs only its parents."""
    eliminant, zero = points.eliminant, nmod_poly([], PRIME)
    errors: list[tuple[dict[int, nmod_poly], nmod_poly]] = []  # As sums of nodes, with 1 / variance.

    def covariance(error: dict[int, nmod_poly], v: int) -> nmod_poly:
        return sum((y * points.sigma.get(pair(u, v), zero) for u, y in error.items()), zero) % eliminant

    for v in dag.order:
        error = {v: zero + 1}
        for earlier, precision in errors:
            slope = covariance(earlier, v) * precision % eliminant
            error |= {u: (error.get(u, zero) - slope * y) % eliminant for u, y in earlier.items()}
        error = {u: y for u, y in error.items() if not y.is_zero()}
        common, precision, _ = covariance(error, v).xgcd(eliminant)
        if not common.is_one() or not set(error) <= {v, *dag.parents[v]}:
            return False
        errors.append((error, precision))
    return True


def _cannot_split(points: Points, others: Iterator[Points]) -> bool:
    """Whether all the points must lie on the model.

    In each section, those that do are as many as its degree, and are the roots of a factor of the eliminant.
    """
    possible = _degrees_of_factors(points.eliminant)
    while possible != {points.eliminant.degree()}:
        if not (other := next(others, None)):
            return False
        possible &= _degrees_of_factors(other.eliminant)
    return True


def _degrees_of_factors(polynomial: nmod_poly) -> set[int]:
    degrees = {0}
    for factor, _ in polynomial.factor()[1]:
        degrees |= {d + factor.degree() for d in degrees}
    return degrees - {0}


def _numerator(section: Section, budget: Budget) -> tuple[int, ...] | Failure:
    """That of the section's Hilbert series, unless it has torsion."""
    sizes = list(filter(None, section.sizes))
    relations = [(d, _integers(row)) for d, rows in enumerate(section.relations) for row in rows]
    if not relations:
        return tuple(sizes)
    program = render("torsion", prime=PRIME, k=section.k, sizes=sizes, relations=relations)
    terms = {int(d): int(number) for d, number in (text.split() for _, text in engine.run(program, budget))}
    return tuple(terms.get(d, 0) for d in range(max(terms) + 1)) if terms else Failure.TORSION


def _integers(numbers: Rows) -> list[int]:
    return [int(number) % PRIME for number in numbers.tolist()]
