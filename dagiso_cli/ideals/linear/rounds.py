"""Searching with ever more effort, until a search ends or a certificate shows that no generator is left.

Effort is counted in terms and points, never in seconds, so the generators do not depend on the machine.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import count, takewhile
from math import comb

from dagiso_cli import ideals
from dagiso_cli.budget import Budget
from dagiso_cli.exact.terms import Terms, degree
from dagiso_cli.ideals.general.cone import Cone, Generators, read
from dagiso_cli.ideals.linear.problem import Problem
from dagiso_cli.ideals.macaulay2 import engine
from dagiso_cli.models.linear.model import LinearModel

_FIRST_ALLOWANCE = 5000
_GROWTH = 3
_KEEPING_UP = 0.9
_MODULAR_ALLOWANCE = 20_000
_LOW_DEGREE = 4
_MONOMIALS_A_TERM = 50  # Linear algebra on so many takes as long as a Gröbner basis does for each term.


def generators(problem: Problem, budget: Budget) -> Iterator[Generators]:
    """For a model of small codimension."""
    reached, completion = 1, _Completion(problem, None, budget)
    for found, allowance in _searches(problem)(problem, completion, budget):
        if found.terms and completion.codimension == 1 and found.degree != 1:
            found = Generators(found.terms, None)  # A prime ideal of codimension 1 has one generator.
        if found.degree not in (None, problem.max_degree):
            if found.degree and found.degree > reached:
                reached = found.degree
                yield found
            if not (whole := allowance and completion.completed(found.terms, allowance)):
                continue
            found = whole
        if problem.max_degree:
            found = Generators(
                [f for f in found.terms if degree(f) <= problem.max_degree], problem.max_degree
            )
        yield found
        return


def _searches(problem: Problem) -> Callable[[Problem, _Completion, Budget], Iterator[tuple[Generators, int]]]:
    """Each kind of graph gets several, since each search stalls on graphs that another settles."""
    model = problem.model
    if model.dag:
        return _of_dag
    if model.graph.is_acyclic and not model.simplified.graph.hidden:
        return _of_mixed_graph
    return _of_other_graph


def _of_dag(problem: Problem, completion: _Completion, budget: Budget) -> Iterator[tuple[Generators, int]]:
    """What each search finds, with its allowance, or with 0 if more is soon to come."""
    eliminated, keeps_up = Generators([], 1), False
    for turn, allowance in enumerate(_allowances(completion.codimension)):
        if completion.is_out_of_reach:
            for eliminated in _eliminated(problem, allowance, budget):
                yield eliminated, 0
        conditioned = _run(ideals.linear.conditioning.truncated(problem, allowance), budget)
        yield conditioned, allowance
        if not turn:
            # Elimination seldom ends soon if it has found far fewer generators than the other search.
            keeps_up = len(eliminated.terms) >= _KEEPING_UP * len(conditioned.terms)
        elif keeps_up:
            yield ideals.linear.modular.search(problem, _MODULAR_ALLOWANCE * _GROWTH**turn, budget), 0


def _of_mixed_graph(
    problem: Problem, completion: _Completion, budget: Budget
) -> Iterator[tuple[Generators, int]]:
    model, half_treks = problem.model.simplified, ideals.linear.half_treks
    is_solved = half_treks.serves(model)
    for allowance in _allowances(completion.codimension):
        if is_solved:
            yield half_treks.search(model, allowance, budget), allowance
        elif completion.codimension == 1:
            yield half_treks.hypersurface(model, allowance, budget), 0
        yield _run(ideals.linear.errors.truncated(problem, allowance), budget), allowance
        for found in _eliminated(problem, allowance, budget):
            yield found, 0
        yield found, allowance


def _of_other_graph(
    problem: Problem, completion: _Completion, budget: Budget
) -> Iterator[tuple[Generators, int]]:
    graph, concentrations = problem.model.graph, ideals.linear.concentrations
    is_inverted = not graph.is_acyclic and concentrations.serves(problem)
    # Linear algebra is the slower search then, but it alone is sure of the low degrees of a partial result.
    highest = problem.max_degree or (100 if not is_inverted else _LOW_DEGREE if budget.timeout else 1)
    steps, variables, reached = _interpolated(problem, budget, highest), len(problem.variables), 1
    for allowance in _allowances(completion.codimension):
        if not is_inverted:
            for found in _eliminated(problem, allowance, budget):
                yield found, 0
            if graph.is_acyclic:
                yield found, allowance
        while reached < highest and comb(variables + reached, reached + 1) <= _MONOMIALS_A_TERM * allowance:
            reached += 1
            yield next(found for found in steps if found.degree == reached), allowance * (not is_inverted)
        if is_inverted:
            yield _run(concentrations.truncated(problem, allowance), budget), allowance
            if completion.is_out_of_reach:
                yield from ((found, 0) for found in _eliminated(problem, allowance, budget))


def _interpolated(problem: Problem, budget: Budget, highest: int) -> Iterator[Generators]:
    """A generator of its own, so that a search that ends at once imports none of this."""
    yield from ideals.general.interpolation.generators(problem.cone, highest, budget)


def _eliminated(problem: Problem, allowance: int, budget: Budget) -> Iterator[Generators]:
    """Low degrees come first if the time may run out."""
    method = ideals.linear.elimination if problem.model.graph.is_acyclic else ideals.linear.loops
    return ideals.linear.groebner.generators(problem, partial(method.truncated, allowance=allowance), budget)


class _Completion:
    """Tries certificates on what the searches find, for the model or its marginal without one node."""

    def __init__(self, problem: Problem, absent: int | None, budget: Budget) -> None:
        self._problem, self._budget, self._absent = problem, budget, absent
        model = problem.model
        if absent is not None:
            model = LinearModel(model.graph.replace(hidden=[model.nodes[absent]]))
        # Only the dimension is taken from a marginal model, so its other numbering does no harm.
        self._cone = Cone(model, [p for p in problem.variables if absent not in p])
        self.codimension = self._cone.codimension
        self._is_tried = False

    @property
    def is_out_of_reach(self) -> bool:
        return not self._is_tried or self._certifier.is_out_of_reach

    @cached_property
    def _certifier(self) -> ideals.general.certificate.Certifier:
        """It is made late, since most searches end by themselves and then numpy is never imported."""
        problem, dag = self._problem, self._problem.model.dag
        if dag and self._absent is None:
            locate = partial(ideals.linear.dag_points.zero_rows, dag, problem.cone, self._budget)
            return ideals.general.certificate.Certifier(self._cone, self._budget, locate)
        return ideals.general.certificate.Certifier(self._cone, self._budget)

    def completed(self, found: list[Terms], allowance: int) -> Generators | None:
        """All the minimal generators, if they can be proved from those that a search has found."""
        if len(found) < self.codimension:
            return None
        self._is_tried = True
        if not (proof := self._certifier.attempt(found, allowance)):
            return None
        if not proof.exceptions:
            return Generators(found, None, proof.hilbert_numerator)
        for v in proof.exceptions:
            if (marginal := self._marginal(found, v, v == proof.exceptions[-1], allowance)) is None:
                return None
            found = ideals.linear.marginals.joined(found, v, marginal, self._budget)
        return Generators(found, None)

    def _marginal(self, found: list[Terms], absent: int, is_last: bool, spent: int) -> list[Terms] | None:
        """The generators that lack a node. They are few, but may have a very high degree.

        Unless that node `is_last` among those in doubt, some that lack another one too may be left for later.
        """
        cone, completion = self._problem.cone, _Completion(self._problem, absent, self._budget)
        is_principal, most = is_last and completion.codimension == 1, _GROWTH**2 * spent
        for allowance in takewhile(lambda allowance: allowance <= most, _allowances(completion.codimension)):
            program = ideals.linear.marginals.truncated(cone, found, absent, is_principal, allowance)
            some = _run(program, self._budget)
            if some.degree is None or completion.completed(some.terms, allowance):
                return some.terms
        return None


def _allowances(codimension: int) -> Iterator[int]:
    """A certificate costs more with each codimension, so a search gets longer to end by itself."""
    return ((_FIRST_ALLOWANCE << max(codimension - 8, 0)) * _GROWTH**r for r in count())


def _run(program: str, budget: Budget) -> Generators:
    return read(engine.run(program, budget))
