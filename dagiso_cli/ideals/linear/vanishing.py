"""The vanishing ideal p_G of a graph with free parameters, from those of its connected components."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from dagiso_cli import ideals
from dagiso_cli.budget import Budget, Unfinished
from dagiso_cli.exact.polynomial import Polynomial
from dagiso_cli.exact.ring import Ring
from dagiso_cli.exact.terms import Terms, primitive, renamed, sort_key, unit_diagonal
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.ideals.general.cone import Generators
from dagiso_cli.ideals.general.dimension import proved_dimension
from dagiso_cli.ideals.ideal import Ideal
from dagiso_cli.ideals.linear.choice import choose, is_polytree, script
from dagiso_cli.ideals.linear.problem import Problem
from dagiso_cli.ideals.linear.term_order import node_numbers
from dagiso_cli.ideals.minors import Generator, Minor
from dagiso_cli.ideals.vanishing import Method
from dagiso_cli.models.kinds import by_names
from dagiso_cli.models.linear.model import LinearModel

_MOST_IN_A_PARTIAL_RESULT = 200_000  # It is put together after the time or the memory is spent.


def vanishing_ideal(
    model: LinearModel,
    correlation: bool,
    max_degree: int | None,
    explain: bool,
    hilbert: bool,
    method: Method,
    budget: Budget,
) -> Ideal:
    """If the budget runs out, the `Unfinished` error has the generators that were proved by then."""
    problem = Problem(by_names(model), correlation, max_degree, method)
    parts = problem.parts
    methods = list(map(choose, parts))
    found = [Generators([], 1 if generators else max_degree) for generators in methods]
    ideal = None
    try:
        # Small components first, so that a partial result has them.
        for k in sorted(range(len(parts)), key=lambda k: len(parts[k].model.nodes)):
            if generators := methods[k]:
                for found[k] in generators(parts[k], budget):  # noqa: B020
                    pass
        ideal = _refined(model, problem, found, explain, budget)
        if hilbert:
            ideal = replace(ideal, hilbert_numerator=_hilbert_numerator(parts, found, budget))
    except Unfinished as stop:
        stop.args = (f"{stop}{_advice(problem, found)}",)
        ideal = ideal or _partial(model, problem, found)
        stop.partial = ideal and replace(ideal, shortfall=str(stop))
        raise
    return ideal


def vanishing_script(
    model: LinearModel, correlation: bool, max_degree: int | None, method: Method
) -> tuple[dict[str, int], str]:
    problem, numbers = Problem(by_names(model), correlation, max_degree, method), node_numbers(model)
    return numbers, script(problem, [numbers[name] for name in problem.model.graph.subdivision.nodes])


def _proved_dimension(part: Problem, terms: list[Terms], budget: Budget) -> int | None:
    model = part.model
    if model.dag or (model.graph.hidden and ideals.linear.factors.rank(model)):
        return model.dimension  # It meets an upper bound.
    return proved_dimension(model, terms, budget)


def _hilbert_numerator(parts: list[Problem], found: list[Generators], budget: Budget) -> tuple[int, ...]:
    hilbert = ideals.general.hilbert
    factors = [
        hilbert.numerator(part.cone, some, _proved_dimension(part, some.terms, budget), budget)
        for part, some in zip(parts, found)
    ]
    return reduce(hilbert.product, factors)


def _refined(
    model: LinearModel, problem: Problem, found: list[Generators], explain: bool, budget: Budget
) -> Ideal:
    shares, dimensions, minimal = [], [], True
    for part, (terms, _, _) in zip(problem.parts, found):
        dimensions.append(_proved_dimension(part, terms, budget))
        share = (
            ideals.linear.explanation.explained(part, terms, budget)
            if explain
            else list(map(Generator, terms))
        )
        # A polytree's are a complete intersection already.
        if part.correlation and len(share) > 1 and not is_polytree(part):
            share, proved = ideals.linear.correlation.irredundant(part, share, budget)
            minimal &= proved
        shares.append(share)
    budget.reach("sorting the generators")
    ideal = replace(
        _assembled(model, problem, shares, explain),
        complete=problem.max_degree is None,
        max_degree=problem.max_degree,
        minimal=minimal,
        dimension=_dimension(problem, dimensions),
    )
    if not explain:
        return ideal
    equations = [equation for share in shares for equation in share]
    return replace(
        ideal,
        generated_by_independences=_verdict(problem, all(e.is_independence for e in equations)),
        generated_by_minors=_verdict(problem, all(e.minor for e in equations)),
    )


def _partial(model: LinearModel, problem: Problem, found: list[Generators]) -> Ideal | None:
    n = len(model.nodes)
    zeros = n * (n + 1) // 2 - sum(len(part.variables) for part in problem.parts)
    if zeros + sum(len(some.terms) for some in found) > _MOST_IN_A_PARTIAL_RESULT:
        return None
    degree = min((some.degree for some in found if some.degree), default=None)
    return replace(
        _assembled(model, problem, [list(map(Generator, some.terms)) for some in found], explain=False),
        complete=degree is None,
        max_degree=degree,
        minimal=not problem.correlation,
        dimension=_dimension(problem, [p.model.dimension if p.model.dag else None for p in problem.parts]),
    )


def _assembled(model: LinearModel, problem: Problem, shares: list[list[Generator]], explain: bool) -> Ideal:
    """The order and the signs of the generators are settled on the sorted names, and then kept."""
    equations: list[Generator] = []
    for part, share in zip(problem.parts, shares):
        if problem.correlation:
            share = [Generator(unit_diagonal(terms), minor) for terms, minor in share]
        equations += _moved(share, part.model.nodes, problem.model.ring)
    equations = [Generator(primitive(terms), minor) for terms, minor in equations]
    equations.sort(key=lambda equation: sort_key(equation.terms))
    ring = Ring(model.nodes, problem.correlation)
    equations = _moved([*_zero_covariances(problem, explain), *equations], problem.model.nodes, ring)
    return Ideal(
        ring,
        tuple([Polynomial(ring, terms) for terms, _ in equations]),
        model,
        minors=tuple([minor for _, minor in equations]) if explain else None,
    )


def _moved(equations: list[Generator], nodes: Sequence[str], ring: Ring) -> list[Generator]:
    image = [ring.position[name] for name in nodes]
    if image == list(range(len(image))):
        return equations
    return [Generator(renamed(terms, image), minor) for terms, minor in equations]


def _zero_covariances(problem: Problem, explain: bool) -> Iterator[Generator]:
    alone = [(name,) for name in problem.model.nodes]
    for i, j in problem.zeros():
        a, b = alone[i], alone[j]
        yield Generator({((i, j),): 1}, Minor(a, b, Independence(a, b, ())) if explain else None)


def _dimension(problem: Problem, dimensions: list[int | None]) -> int | None:
    if None in dimensions:
        return None
    return sum(filter(None, dimensions)) - len(problem.model.nodes) * problem.correlation


def _verdict(problem: Problem, all_are: bool) -> bool | None:
    """Whether generators of one kind suffice, given whether the greedy choice needed no others."""
    if all_are:
        return None if problem.max_degree else True
    # With a unit diagonal, some that were not chosen might do the work of the other generators.
    return None if problem.correlation else False


def _advice(problem: Problem, found: list[Generators]) -> str:
    """Only what is sure to help."""
    unfinished = [part for part, some in zip(problem.parts, found) if some.degree != problem.max_degree]
    if problem.method == "saturation" and unfinished:
        return "; the default --method is far faster"
    large = [part for part in problem.parts if len(part.model.nodes) > 2]
    if large and all(map(is_polytree, large)) and unfinished and not problem.correlation:
        return "; with --correlation a polytree has far fewer generators" * (not problem.max_degree)
    return ""
