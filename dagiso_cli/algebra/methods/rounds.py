"""Searching with ever more effort, until a search ends or a certificate shows that no generator is left.

Effort is counted in terms and points, never in seconds, so the generators do not depend on the machine.
"""

from collections.abc import Iterator
from itertools import count
from math import isqrt
from random import Random
from typing import NamedTuple

from dagiso_cli.algebra import engine, methods
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.problem import Generators, Problem
from dagiso_cli.rings.terms import degree, parse

_FIRST_ALLOWANCE = 5000
_GROWTH = 3
_FEW_POINTS = 2500  # A section with so many takes a few seconds.


class _Attempt(NamedTuple):
    found: Generators
    allowance: int | None
    """None if a better attempt is soon to follow, so that a certificate is not worth trying."""


def generators(problem: Problem, budget: Budget) -> Iterator[Generators]:
    """For a model of small codimension."""
    model, rng = problem.model, Random(0)
    too_large: list[int] = []
    if model.dag:
        attempts = _of_dag(problem, too_large, budget)
    else:
        attempts = (_of_mixed_graph if model.graph.is_acyclic else _of_loops)(problem, budget)
    reached, most, tried, k, has_torsion = 1, 0, 0, 1, False
    for found, allowance in attempts:
        if found.degree in (None, problem.max_degree):
            break
        if found.degree and found.degree > reached:
            reached = found.degree
            yield found
        if not allowance or (len(found.terms) <= most and allowance == tried):
            continue
        # If more effort has found nothing new, the section may have had too few dimensions.
        k += has_torsion and len(found.terms) == most
        most, tried = len(found.terms), allowance
        most_points = max(_FEW_POINTS, 15 * isqrt(allowance))
        result = methods.certificate.certify(problem, found.terms, k, most_points, rng, budget)
        if isinstance(result, tuple):
            found = Generators(found.terms, None, result)
            break
        has_torsion = result is methods.certificate.Failure.TORSION
        if result is methods.certificate.Failure.TOO_LARGE:
            too_large.append(allowance)
    else:
        raise AssertionError("the attempts have no end")
    if problem.max_degree:
        found = Generators([f for f in found.terms if degree(f) <= problem.max_degree], problem.max_degree)
    yield found


def _of_dag(problem: Problem, too_large: list[int], budget: Budget) -> Iterator[_Attempt]:
    """Elimination goes on only after the allowances at which the section was `too_large`."""
    allowances = _allowances(problem)
    allowance = next(allowances)
    yield _Attempt(_run(methods.elimination.truncated(problem, allowance), budget), None)
    counts = dict.fromkeys(methods.conditioning.sources(problem), 0)
    sources = list(counts)[:1]
    while True:
        for source in sources:
            found = _run(methods.conditioning.truncated(problem, allowance, source), budget)
            counts[source] = len(found.terms)
            yield _Attempt(found, allowance)
            if allowance in too_large:
                break
        must_eliminate, allowance = allowance in too_large, next(allowances)
        if must_eliminate:
            yield _Attempt(_run(methods.elimination.truncated(problem, allowance), budget), None)
        sources = sorted(counts, key=counts.__getitem__, reverse=True)


def _of_mixed_graph(problem: Problem, budget: Budget) -> Iterator[_Attempt]:
    """Each of the two formulations stalls on graphs that the other settles."""
    for allowance in _allowances(problem):
        if not problem.model.simplified.graph.hidden:
            yield _Attempt(_run(methods.errors.truncated(problem, allowance), budget), allowance)
        yield _Attempt(_run(methods.elimination.truncated(problem, allowance), budget), allowance)


def _of_loops(problem: Problem, budget: Budget) -> Iterator[_Attempt]:
    reached, allowances = 1, _allowances(problem)
    for found in methods.low_degree.generators(problem, budget):
        if found.degree != reached:
            reached += 1
            yield _Attempt(found, next(allowances))


def _allowances(problem: Problem) -> Iterator[int]:
    """A certificate costs more with each codimension, so a search gets longer to end by itself."""
    codimension = len(problem.variables) - problem.model.dimension
    return ((_FIRST_ALLOWANCE << max(codimension - 8, 0)) * _GROWTH**r for r in count())


def _run(program: str, budget: Budget) -> Generators:
    lines = engine.run(program, budget)
    cut_off = next((int(text) for tag, text in lines if tag == "degree"), None)
    return Generators([parse(text) for tag, text in lines if tag == "generator"], cut_off)
