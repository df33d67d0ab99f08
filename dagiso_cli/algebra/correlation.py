"""From minimal generators in the covariances to irredundant ones in the correlations."""

from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.ideal import Equation
from dagiso_cli.algebra.problem import Part, Problem
from dagiso_cli.algebra.scripts import render
from dagiso_cli.rings.terms import Polynomial, multidegree, unit_diagonal


def with_unit_diagonal(
    problem: Problem, equations: list[Equation], engine: Macaulay2 | None
) -> tuple[list[Equation], bool]:
    """The nonlinear `equations` with each σ_ii set to 1, less those that then follow from the others.

    The flag says whether it is proved that no more can be dropped.
    """
    home = {v: k for k, part in enumerate(problem.parts) for v in part.members}
    shares: list[list[Equation]] = [[] for _ in problem.parts]
    for equation in equations:
        shares[home[multidegree(equation.polynomial)[0]]].append(equation)
    kept, minimal = [], True
    for part, share in zip(problem.parts, shares):
        # A polytree's are a complete intersection already.
        if engine and part.way == "Macaulay2" and len(share) > 1:
            share, proved = _irredundant(problem, part, share, engine)
            minimal &= proved
        kept += share
    return [Equation(unit_diagonal(polynomial), minor) for polynomial, minor in kept], minimal


def _irredundant(
    problem: Problem, part: Part, equations: list[Equation], engine: Macaulay2
) -> tuple[list[Equation], bool]:
    equations = sorted(equations, key=_preference)
    pairs = sorted({p for equation in equations for monomial in equation.polynomial for p in monomial})
    program = render(
        "correlation",
        generators=[_without_zeros(problem, equation.polynomial) for equation in equations],
        pairs=pairs,
        families=problem.template_values([part])["families"],
    )
    lines = engine.run(program)
    return [equations[int(text)] for tag, text in lines if tag == "kept"], ("unproved", "") not in lines


def _without_zeros(problem: Problem, polynomial: Polynomial) -> Polynomial:
    return {m: number for m, number in polynomial.items() if all(problem.correlated(*p) for p in m)}


def _preference(equation: Equation) -> tuple[int, ...]:
    """Independences, then other minors; and among those, what solves for a correlation in few terms."""
    degrees = list(map(len, unit_diagonal(equation.polynomial)))
    return not equation.is_independence, equation.minor is None, min(degrees), max(degrees), len(degrees)
