"""Searching with ever more effort, until a search ends or a certificate shows that no generator is left.

Effort is counted in terms and points, never in seconds, so the generators do not depend on the machine.
"""

from collections.abc import Callable, Iterator
from math import isqrt
from random import Random
from typing import TypeAlias

from dagiso_cli.algebra import engine, methods
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.problem import Generators, Problem
from dagiso_cli.rings.terms import degree, parse

Search: TypeAlias = Callable[[Problem, int], str]
"""Writes a program that stops its Gröbner bases at so many terms."""

_FIRST_ALLOWANCE = 5000
_GROWTH = 3


def generators(problem: Problem, budget: Budget) -> Iterator[Generators]:
    """For a model of small codimension."""
    model, rng = problem.model, Random(0)
    # A certificate costs more with each codimension, so elimination gets longer to end by itself.
    allowance = _FIRST_ALLOWANCE << max(len(problem.variables) - model.dimension - 8, 0)
    reached, k = 1, 1
    failures: dict[tuple[int, ...], methods.certificate.Failure] = {}
    failure = None
    while True:
        for search in _searches(problem, failure):
            found = _run(search(problem, allowance), budget)
            if found.degree in (None, problem.max_degree):
                yield _up_to(problem, found)
                return
            if found.degree and found.degree > reached:
                reached = found.degree
                yield found
            if model.dag and search is methods.elimination.truncated:
                continue
            degrees = tuple(sorted(map(degree, found.terms)))
            # More effort has found nothing new, so the section may have been too small.
            k += failures.get(degrees) is methods.certificate.Failure.TORSION
            result = methods.certificate.certify(problem, found.terms, k, 14 * isqrt(allowance), rng, budget)
            if isinstance(result, tuple):
                yield _up_to(problem, Generators(found.terms, None, result))
                return
            failure = failures[degrees] = result
        allowance *= _GROWTH


def _searches(problem: Problem, failure: "methods.certificate.Failure | None") -> Iterator[Search]:
    if problem.model.dag:
        if not failure or failure is methods.certificate.Failure.TOO_LARGE:
            yield methods.elimination.truncated
        yield methods.conditioning.truncated
    else:
        if not problem.model.simplified.graph.hidden:
            yield methods.errors.truncated
        yield methods.elimination.truncated


def _run(program: str, budget: Budget) -> Generators:
    lines = engine.run(program, budget)
    cut_off = next((int(text) for tag, text in lines if tag == "degree"), None)
    return Generators([parse(text) for tag, text in lines if tag == "generator"], cut_off)


def _up_to(problem: Problem, found: Generators) -> Generators:
    if not problem.max_degree:
        return found
    return Generators([f for f in found.terms if degree(f) <= problem.max_degree], problem.max_degree)
