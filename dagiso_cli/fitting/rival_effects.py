"""The range of a total effect over a graph's rivals, from one fit.

All rivals have the graph's fitted covariances, so their coefficients follow from those by linear equations.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

import numpy as np

from dagiso_cli.equivalence.rivals.family import ITSELF, Family
from dagiso_cli.equivalence.rivals.masks import ancestors, closure, mask, members
from dagiso_cli.equivalence.rivals.summary import EffectRange
from dagiso_cli.errors import EngineError
from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.information import directions_at
from dagiso_cli.fitting.likelihood import Fitted, fit_model
from dagiso_cli.fitting.sample import Sample
from dagiso_cli.fitting.units import Units, conventions
from dagiso_cli.graphs.literal import node_text
from dagiso_cli.models.kinds import model_of

MOST_RIVALS = 40_000
"""The rivals whose effects are worked out. That covers a complete block of five nodes."""
_STEP = 1e-5
_TOLERANCE = 1e-4


def effect_range(family: Family, sample: Sample, cause: str, outcome: str, most: int | None) -> EffectRange:
    """Over at most `most` rivals, of which no two are known to have the same effect."""
    graph = family.graph
    fitted = fit_model(model_of(graph, cyclic=True), sample, 0.05, 1, family.budget)
    if not fitted.result.converged:
        raise EngineError(f"no effect: the fit {fitted.result.problems[0]}")
    effects = _Effects(family, fitted, graph.position[cause], graph.position[outcome])
    problems = [*fitted.result.problems, *_units(fitted, (cause, outcome))]
    if family.replaced:
        # The edges have the equations of the hidden nodes that they stand for, but not their inequalities.
        written = fit_model(model_of(family.written, cyclic=True), sample, 0.05, 1, family.budget).result
        problems += [f"with its hidden nodes: {each}" for each in written.problems if each not in problems]
    if fitted.result.rejected:
        problems.append(f"the data reject the graph and so all its rivals (p = {fitted.result.p_value:.2g})")
    family.budget.reach("finding the effect in each rival")
    codes = chain(family.itself, _distinct(family, effects.cause))
    values: dict[int, float] = {}
    estimate, is_complete = effects.of(ITSELF), family.core.obstacle is None
    if family.has_graph and estimate is not None:
        values[ITSELF] = estimate
    for code in islice(codes, most):
        if (value := effects.of(code)) is None:
            problems.append("the data do not determine the effect in every rival, so it has no range")
            values, is_complete = {}, False
            break
        values[code] = value
    found = EffectRange(cause, outcome, estimate, None, None, None, None, is_complete, tuple(problems))
    if not values:
        return found

    def nearest(end: float) -> int:
        """Of the rivals that have this effect but for rounding."""
        tied = (
            code for code, value in values.items() if value == end or abs(value - end) <= 1e-9 * effects.unit
        )
        return min(tied, key=lambda code: -1 if code == ITSELF else (code & ~family.target.code).bit_count())

    low, high = nearest(min(values.values())), nearest(max(values.values()))
    return found._replace(
        min=values[low],
        max=values[high],
        min_rival=family.rival(low),
        max_rival=family.rival(high),
        complete=is_complete and next(codes, None) is None,
    )


def _distinct(family: Family, cause: int) -> Iterator[int]:
    """Rivals that have all the effects of a node between them.

    Only the part that holds the node matters. Those in which it has no sibling come first, since there the
    effect is a regression that depends on its parents alone.
    """
    skeleton, node = family.skeleton, 1 << cause
    confounding = sum(skeleton.bidirected(cause, v) for v in members(skeleton.adjacent[cause]))
    yield from family.new_search(node, confounding).codes(following=node, at=node)
    before = 0
    for bit in members(confounding):  # The first sibling that it has.
        others = skeleton.pair(*skeleton.edges[bit][:2]) ^ 1 << bit
        yield from family.new_search(node, before | others).codes(following=node)
        before |= 1 << bit


def _units(fitted: Fitted, names: tuple[str, str]) -> Iterator[str]:
    free = fitted.estimate.specification.free
    for name in sorted(set(names).intersection(free.graph.hidden)):
        marker = conventions(fitted.estimate).markers.get(free.graph.position[name])
        unit = (
            f"{free.entry(free.parameters[marker.parameter])} = {marker.value:g}"
            if marker
            else "its constraints"
        )
        yield f"{node_text(name)} is hidden, so the effect depends on its scale, which is the graph's: {unit}"


def _solutions(fitted: Fitted, nodes: tuple[str, ...]) -> tuple[Floats, Floats]:
    """Λ and Ω in the data's units, stacked: the estimates; a small step each way that leaves the fit as it
    is; and any other solution. What differs among them is not determined by the data."""
    estimate, rng = fitted.estimate, np.random.default_rng(0)
    system, step = estimate.system, np.zeros(len(estimate.values))
    for block in directions_at(estimate)[1]:
        if block.flat.size:
            move = block.flat @ rng.uniform(1, 2, block.flat.shape[1])
            step[block.parameters] = _STEP * move / abs(move).max()
    units = Units(estimate, conventions(estimate), np.zeros(system.size, dtype=bool), correlations=False)
    order = [estimate.specification.free.graph.position[name] for name in nodes]
    solutions = [estimate.values, estimate.values + step, estimate.values - step, *estimate.other_solutions]
    raw = [values * units.factors(values, system.moments(values)) for values in solutions]
    edges = np.array([np.eye(system.size) - system.structure(values).T for values in raw])
    errors = np.array([system.errors(values) for values in raw])
    return edges[:, order][:, :, order], errors[:, order][:, :, order]


class _Effects:
    """The total effect of one node on another in any rival. Arrays have a first axis for the solutions."""

    def __init__(self, family: Family, fitted: Fitted, cause: int, outcome: int) -> None:
        self._family, self.cause, self._outcome = family, cause, outcome
        graph, held = family.graph, list(members(family.core.held))
        with np.errstate(all="ignore"):
            self._edges, errors = _solutions(fitted, graph.nodes)
        # The covariances of the core, in which the held nodes are independent sources.
        edges = self._edges.copy()
        edges[:, :, held] = 0
        errors[np.ix_(range(len(errors)), held, held)] *= np.eye(len(held))
        paths = np.linalg.inv(np.eye(len(graph.nodes)) - edges)
        self._sigma = paths.mT @ errors @ paths
        self.unit = float(abs(self._sigma[0, outcome, outcome] / self._sigma[0, cause, cause]) ** 0.5)
        self._own_parents = list(map(mask, graph.parents))
        # An edge that has several values, though the search for the maximum found only one.
        self._ambiguous = [
            1 << u | 1 << v
            for each in fitted.result.coefficients
            if each.kind == "edge" and each.determined is False
            for u, v in [(graph.position[each[1]], graph.position[each[2]])]
            if np.ptp(self._edges[:, u, v]) <= _STEP * _TOLERANCE * abs(self._edges[0, u, v])
        ]
        self._errors: list[Floats] = []
        self._equation = cache(self._solve)

    def _solve(self, v: int, parents: int, instruments: tuple[int, ...] | None) -> tuple[Floats, int]:
        """A node's coefficients, and the place of its error in `_errors`.

        The error is uncorrelated with its parents' errors or, if it has no sibling, with the parents.
        """
        above, sigma = list(members(parents)), self._sigma
        rows = sigma[:, above] if instruments is None else np.stack([self._errors[k] for k in instruments], 1)
        weights = np.linalg.solve(rows[:, :, above], rows[:, :, v, None])
        self._errors.append(sigma[:, v] - (sigma[:, :, above] @ weights)[:, :, 0])
        return weights[:, :, 0], len(self._errors) - 1

    def of(self, code: int) -> float | None:
        """None if the data do not determine it."""
        try:
            values = self._values(code)
        except np.linalg.LinAlgError:
            return None
        value, forward, backward, *others = values.tolist()
        tolerance = _TOLERANCE * (abs(value) + self.unit)
        is_fixed = abs(forward - backward) <= _STEP * tolerance and all(
            abs(x - value) <= tolerance for x in others
        )
        return value + 0.0 if is_fixed or not any(values) else None

    def _values(self, code: int) -> Floats:
        family, x, y = self._family, self.cause, self._outcome
        parents, held = self._own_parents, -1
        if code != ITSELF:
            part, held = family.skeleton.part(code), family.core.held
            parents = [
                own if held >> v & 1 else above for v, (own, above) in enumerate(zip(parents, part.parents))
            ]
        upstream = closure(parents, 1 << y, ~(1 << x))
        between, before = 1 << x, 0
        while between != before:
            before, between = between, between | mask(v for v in members(upstream) if parents[v] & between)
        if not between >> y & 1:
            return np.zeros(len(self._sigma))
        if any(pair & between == pair for pair in self._ambiguous):
            return np.full(len(self._sigma), np.nan)
        structure = np.zeros_like(self._edges)
        if held != -1:
            found: dict[int, int] = {}
            needed = closure(part.parents, between ^ 1 << x, -1)
            for v in ancestors(dict(enumerate(part.parents)), needed) or ():
                above = members(part.parents[v])
                instruments = tuple([found[u] for u in above]) if part.siblings[v] and above else None
                weights, found[v] = self._equation(v, part.parents[v], instruments)
                if between >> v & 1:
                    structure[:, v, above] = weights
        if kept := list(members(between & held)):
            structure[:, kept] = self._edges[:, :, kept].mT
        structure[:, x] = 0
        nodes = list(members(between))
        total: Floats = np.linalg.inv(np.eye(len(nodes)) - structure[:, nodes][:, :, nodes])
        return total[:, nodes.index(y), nodes.index(x)]
