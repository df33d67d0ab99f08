"""The vanishing ideal p_G."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from itertools import chain, cycle, islice

from dagiso_cli.algebra.budget import Budget, default_memory
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.ideal import Ideal, Minor
from dagiso_cli.algebra.polynomials import Polynomial, parse, sort_key, to_string, unit_diagonal
from dagiso_cli.algebra.polytrees import polytree_correlations, polytree_quadrics
from dagiso_cli.algebra.problem import Method, Problem
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.models.dag import Dag, DagLike, as_dag
from dagiso_cli.models.independence import Independence
from dagiso_cli.models.latent import LatentDag

_IDEALS_PER_PROCESS = 2000  # Macaulay2 never frees a ring.


def vanishing_ideal(
    graph: DagLike | LatentDag,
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
    ways = {part.way for part in problem.parts}
    # Started first, so that it boots while the program is made.
    with Macaulay2(budget) if "Macaulay2" in ways or (correlation and explain) else nullcontext() as engine:
        _submit(problem, engine)
        return _collect(problem, engine, budget, explain)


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
                    yield _collect(*waiting.popleft(), budget)
                _submit(problem, engine)
                waiting.append((problem, engine))
            for problem, engine in waiting:
                yield _collect(problem, engine, budget)


def vanishing_script(problem: Problem) -> str:
    return render(
        "vanishing", standalone=True, zeros=problem.zeros(), **problem.template_values(problem.parts)
    )


def pose(
    graph: DagLike | LatentDag,
    hidden: Iterable[str],
    correlation: bool,
    max_degree: int | None,
    method: Method,
) -> Problem:
    """The problem, with `hidden` added to the graph's own hidden nodes."""
    if not isinstance(graph, LatentDag):
        graph = LatentDag(as_dag(graph))
    names = [hidden] if isinstance(hidden, str) else hidden
    latent = LatentDag(graph.dag, (*graph.hidden, *names), graph.bidirected)
    return Problem(latent.expanded(), len(latent.observed), correlation, max_degree, method)


def _submit(problem: Problem, engine: Macaulay2 | None) -> None:
    if engine and (parts := [part for part in problem.parts if part.way == "Macaulay2"]):
        engine.submit(render("vanishing", **problem.template_values(parts)))


def _collect(problem: Problem, engine: Macaulay2 | None, budget: Budget, explain: bool = False) -> Ideal:
    dag, observed = problem.dag, problem.observed
    # A polytree's unit-diagonal generators need no pruning, unless they are to be minors.
    pruned = problem.correlation and not explain and all(part.way == "polytree" for part in problem.parts)
    nonlinear = list(_nonlinear_generators(problem, engine, budget, pruned))
    generators: list[Polynomial] = [{(p,): 1} for p in problem.zeros()]
    generators += nonlinear

    dimension: int | None = dag.dimension
    if problem.hidden:
        from dagiso_cli.algebra.dimension import observed_dimension

        dimension = observed_dimension(dag, problem.variables(list(range(observed))), nonlinear)

    found: list[tuple[Polynomial, Minor | None]] = [(f, None) for f in generators]
    by_independences = None
    if explain:
        from dagiso_cli.algebra.explanation import explained

        found = explained(dag, observed, generators, budget)
        by_independences = all(m and isinstance(m.reason, Independence) for _, m in found)
        if by_independences and problem.max_degree:
            by_independences = None
    if problem.correlation:
        dimension = dimension and dimension - observed
        found = [(unit_diagonal(f), m) for f, m in found]
    found.sort(key=lambda item: sort_key(item[0]))
    if problem.correlation and engine and not pruned:
        codimension = 0 if dimension is None else observed * (observed - 1) // 2 - dimension
        found = [found[k] for k in _irredundant(problem, [f for f, _ in found], codimension, engine)]

    budget.reach(f"writing {len(found)} generators")
    return Ideal(
        dag.nodes[:observed],
        tuple(to_string(f) for f, _ in found),
        complete=problem.max_degree is None,
        dimension=dimension,
        correlation=problem.correlation,
        max_degree=problem.max_degree,
        minors=tuple(m for _, m in found) if explain else None,
        hidden=dag.nodes[observed:],
        generated_by_independences=by_independences,
    )


def _nonlinear_generators(
    problem: Problem, engine: Macaulay2 | None, budget: Budget, pruned: bool
) -> Iterator[Polynomial]:
    if engine and any(part.way == "Macaulay2" for part in problem.parts):
        yield from (parse(text) for _, text in engine.results())
    for members, way in problem.parts:
        if way == "polytree":
            for count, f in enumerate(
                (polytree_correlations if pruned else polytree_quadrics)(problem.dag, members)
            ):
                if count % 4096 == 0:
                    budget.reach(f"listing a polytree's quadrics, with {count} so far")
                yield f
        elif way == "linear algebra" and problem.max_degree:
            from dagiso_cli.algebra.low_degree import low_degree_generators

            yield from low_degree_generators(
                problem.dag, problem.variables(members), problem.max_degree, budget
            )


def _irredundant(
    problem: Problem, generators: list[Polynomial], codimension: int, engine: Macaulay2
) -> list[int]:
    values = matrix_values(problem.dag, correlation=True)
    program = render("correlation", generators=generators, codimension=codimension, **values)
    return [int(text) for _, text in engine.run(program)]
