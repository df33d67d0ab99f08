"""Which shortcut computes which ideal, for a graph whose parameters are all free."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from dagiso_cli import ideals
from dagiso_cli.budget import Budget, Unfinished
from dagiso_cli.ideals.general.cone import CERTIFIED_CODIMENSION, MAX_CODIMENSION, MAX_VARIABLES, Generators
from dagiso_cli.ideals.linear.problem import Problem

Solver: TypeAlias = Callable[[Problem, Budget], Iterator[Generators]]


def choose(problem: Problem) -> Solver | None:
    """For a connected problem. None if it plainly has no generator but zero covariances."""
    model, variables = problem.model, len(problem.variables)
    least_codimension = variables - len(model.parameters)
    if problem.max_degree == 1 or (model.dag and not least_codimension):
        return None
    if is_polytree(problem) and problem.correlation:
        return ideals.linear.polytrees.generators
    if variables > MAX_VARIABLES:
        raise _beyond_reach(
            problem,
            f"{variables:,} nonzero covariances in one component, and the limit is {MAX_VARIABLES:,}",
            "--max-degree 1 lists the zero ones",
        )
    if is_polytree(problem):
        return ideals.linear.polytrees.generators
    if least_codimension <= 0 and model.dimension == variables:
        return None
    factors = ideals.linear.factors.rank(model) if model.graph.hidden else 0
    if factors == 2:
        return ideals.linear.factors.of_two
    if factors > 2 and problem.max_degree and problem.max_degree <= 2 * factors:
        return _interpolated
    is_low = problem.max_degree and problem.max_degree <= _linear_algebra_degree(problem, least_codimension)
    is_large = least_codimension > CERTIFIED_CODIMENSION and problem.method == "elimination"
    if is_large and factors < 3 and (hubs := ideals.linear.leaves.hubs(model.graph)):
        lifting = ideals.linear.leaves.Lifting(problem, hubs)
        # Lifting beats linear algebra in low degrees only if the core has no equation.
        if (of_core := choose(lifting.core)) is None or not is_low:
            return partial(lifting.generators, of_core)
    if is_low:
        return _interpolated
    if least_codimension > MAX_CODIMENSION:
        raise _beyond_reach(
            problem,
            f"a component has codimension {least_codimension:,}, and the limit is {MAX_CODIMENSION}",
            "--max-degree 2 gives the generators of low degree",
        )
    if factors > 2:
        return ideals.linear.factors.of_more
    is_small = variables - model.dimension <= CERTIFIED_CODIMENSION
    if not model.graph.is_acyclic:
        return ideals.linear.rounds.generators if is_small else ideals.linear.loops.generators
    if problem.method == "saturation":
        return ideals.linear.saturation.generators
    return ideals.linear.rounds.generators if is_small else ideals.linear.elimination.generators


def script(problem: Problem, numbers: Sequence[int]) -> str:
    """A program for a person to run, with all the components. It is refused where `choose` refuses."""
    for part in problem.parts:
        choose(part)
    if not problem.model.graph.is_acyclic:
        return ideals.linear.loops.program(problem, numbers)
    if problem.method == "saturation":
        return ideals.linear.saturation.program(problem, numbers)
    return ideals.linear.elimination.program(problem, numbers)


def is_polytree(problem: Problem) -> bool:
    """Whether a connected problem gets the closed form."""
    dag = problem.model.dag
    return dag is not None and len(dag.arcs) < len(dag.nodes) and problem.method == "elimination"


def _interpolated(problem: Problem, budget: Budget) -> Iterator[Generators]:
    return ideals.general.interpolation.generators(problem.cone, problem.max_degree, budget)


def _linear_algebra_degree(problem: Problem, codimension: int) -> int:
    """The highest degree in which linear algebra beats a truncated elimination."""
    if not problem.model.graph.is_acyclic:
        return 5  # The elimination of a loop cannot be truncated.
    return 4 if codimension > 28 else 3


def _beyond_reach(problem: Problem, cause: str, advice: str) -> Unfinished:
    clashing = ["--correlation"] * problem.correlation + ["--method"] * (problem.method == "saturation")
    return Unfinished(
        f"beyond reach: {cause}; {advice}" + f", without {' and '.join(clashing)}" * bool(clashing)
    )
