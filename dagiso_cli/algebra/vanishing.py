"""The vanishing ideal p_G."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from itertools import chain, cycle, islice

from dagiso_cli.algebra.budget import Budget, default_memory
from dagiso_cli.algebra.correlation import with_unit_diagonal
from dagiso_cli.algebra.dimension import model_dimension
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.generators import nonlinear_generators, submit
from dagiso_cli.algebra.ideal import Equation, Ideal, Minor
from dagiso_cli.algebra.problem import Method, Problem, pose
from dagiso_cli.algebra.scripts import render
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.rings.terms import sort_key, to_string

_IDEALS_PER_PROCESS = 2000  # Macaulay2 never frees a ring.


def vanishing_ideal(
    graph: Graph,
    *,
    hidden: Iterable[str] = (),
    correlation: bool = False,
    max_degree: int | None = None,
    explain: bool = False,
    method: Method = "elimination",
    budget: Budget | None = None,
) -> Ideal:
    """Minimal generators over QQ of the polynomials that vanish on the model's observed covariances.

    With `max_degree` it is those up to that degree, and `complete` is false. With `explain`, as many as
    possible are minors, which `minors` names.

    >>> ideal = vanishing_ideal(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")]))
    >>> ideal.dimension, len(ideal.generators), ideal.generators[0]
    (8, 3, 's_1_3*s_2_2 - s_1_2*s_2_3')
    """
    problem = pose(graph, hidden, correlation, max_degree, method)
    budget = budget or Budget()
    # Started first, so that it boots while the program is made.
    with Macaulay2(budget) if problem.engine_parts else nullcontext() as engine:
        submit(problem, engine)
        return _ideal(problem, engine, budget, explain)


def vanishing_ideals(dags: Iterable[Dag], jobs: int = 1) -> Generator[Ideal]:
    """The ideal of each DAG, lazily and in order, from `jobs` long-lived processes."""
    problems = (Problem(dag, len(dag.nodes)) for dag in dags)
    budget = Budget(memory=default_memory(jobs) / 2**30)
    for first in problems:
        with ExitStack() as stack:
            engines = [stack.enter_context(Macaulay2(budget)) for _ in range(jobs)]
            batch = chain([first], islice(problems, _IDEALS_PER_PROCESS * jobs))
            waiting = deque[tuple[Problem, Macaulay2]]()
            for problem, engine in zip(batch, cycle(engines)):
                if len(waiting) == jobs:
                    yield _ideal(*waiting.popleft(), budget)
                submit(problem, engine)
                waiting.append((problem, engine))
            for problem, engine in waiting:
                yield _ideal(problem, engine, budget)


def vanishing_script(problem: Problem) -> str:
    return render(
        "vanishing", standalone=True, zeros=problem.zeros(), **problem.template_values(problem.parts)
    )


def _ideal(problem: Problem, engine: Macaulay2 | None, budget: Budget, explain: bool = False) -> Ideal:
    dag, observed = problem.dag, problem.observed
    generators = list(nonlinear_generators(problem, engine, budget))
    dimension = model_dimension(problem, generators, budget)
    if explain:
        from dagiso_cli.algebra.explanation import explained

        equations = explained(dag, observed, generators, budget)
    else:
        equations = list(map(Equation, generators))
    minimal = True
    if problem.correlation:
        equations, minimal = with_unit_diagonal(problem, equations, engine)

    budget.reach("sorting the generators")
    equations.sort(key=lambda equation: sort_key(equation.polynomial))
    equations = [*_linear_equations(problem, explain), *equations]
    return Ideal(
        dag.nodes[:observed],
        tuple(to_string(equation.polynomial) for equation in equations),
        complete=problem.max_degree is None,
        minimal=minimal,
        dimension=dimension,
        correlation=problem.correlation,
        max_degree=problem.max_degree,
        minors=tuple(equation.minor for equation in equations) if explain else None,
        hidden=dag.nodes[observed:],
        generated_by_independences=_verdict(problem, equations) if explain else None,
    )


def _linear_equations(problem: Problem, explain: bool) -> Iterator[Equation]:
    for i, j in problem.zeros():
        yield Equation({((i, j),): 1}, Minor((i,), (j,), Independence((i,), (j,), ())) if explain else None)


def _verdict(problem: Problem, equations: list[Equation]) -> bool | None:
    """Whether the independences generate the ideal, if the choice of generators decides that."""
    if all(equation.is_independence for equation in equations):
        return None if problem.max_degree else True
    # With a unit diagonal, independences that were not chosen might do the work of the other generators.
    return None if problem.correlation else False
