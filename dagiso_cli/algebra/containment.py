"""Whether an ideal holds some polynomials."""

from dagiso_cli.algebra import engine
from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.ideal import Ideal
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.rings.terms import Terms, degree, homogeneous_parts, primitive


def contains(ideal: Ideal, polynomials: list[Terms], budget: Budget) -> bool:
    """Exact. The model answers for its vanishing ideal, and a Gröbner basis for the others."""
    generators = [f.terms for f in ideal.polynomials]
    known = {frozenset(primitive(f).items()) for f in generators}
    if ideal.kind == "vanishing" and not ideal.correlation:
        polynomials = [part for f in polynomials for part in homogeneous_parts(f)]
    rest = [f for f in polynomials if f and frozenset(primitive(f).items()) not in known]
    if not (rest and generators):
        return not rest
    if ideal.kind != "component":
        for f in rest:
            budget.reach("testing a polynomial on the model")
            if not all(map(ideal.model.vanishes, homogeneous_parts(f, ideal.correlation))):
                return False
    if ideal.kind == "vanishing" and ideal.complete:
        return True
    if ideal.max_degree and not ideal.correlation:
        rest = [f for f in rest if degree(f) > ideal.max_degree]
    if not rest:
        return True
    values = matrix_values(ideal.graph, ideal.correlation)
    return not engine.run(render("containment", generators=generators, tested=rest, **values), budget)
