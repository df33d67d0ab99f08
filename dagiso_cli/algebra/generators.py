"""The minimal generators of degree 2 and more, each component by its own method."""

from collections.abc import Iterator

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.polytrees import polytree_correlations, polytree_quadrics
from dagiso_cli.algebra.problem import Problem
from dagiso_cli.algebra.scripts import render
from dagiso_cli.rings.terms import Polynomial, parse


def submit(problem: Problem, engine: Macaulay2 | None) -> None:
    """Set Macaulay2 to work on its share, which `nonlinear_generators` collects."""
    if engine and problem.engine_parts:
        engine.submit(render("vanishing", **problem.template_values(problem.engine_parts)))


def nonlinear_generators(problem: Problem, engine: Macaulay2 | None, budget: Budget) -> Iterator[Polynomial]:
    """They are homogeneous, and free of the zero covariances."""
    if engine and problem.engine_parts:
        yield from (parse(text) for _, text in engine.results())
    for members, way in problem.parts:
        if way == "polytree":
            quadrics = polytree_correlations if problem.correlation else polytree_quadrics
            for count, f in enumerate(quadrics(problem.dag, members)):
                if count % 4096 == 0:
                    budget.reach(f"listing a polytree's quadrics, with {count} so far")
                yield f
        elif way == "linear algebra" and problem.max_degree:
            from dagiso_cli.algebra.low_degree import low_degree_generators

            variables = problem.variables(members)
            yield from low_degree_generators(problem.dag, variables, problem.max_degree, budget)
