"""Linear structural equations in floating point: Σ = B Ω Bᵀ with B = (I − Λᵀ)⁻¹, and its derivatives."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.models.model import Model, Parameter

Indices: TypeAlias = NDArray[np.intp]


class Moments(NamedTuple):
    errors: Floats
    """Ω."""
    effects: Floats
    """[B | B Ω Bᵀ] on all nodes: a row has the total effect of each error, and then each covariance."""

    @property
    def sigma(self) -> Floats:
        return self.effects[:, len(self.effects) :]


class System:
    """Equations on `size` nodes, of which the first `observed` are seen. `parameters` lists edges first.

    Each parameter moves Σ by weight · (x yᵀ + y xᵀ), where x and y are two columns of `Moments.effects`.
    """

    def __init__(
        self, size: int, observed: int, parameters: Sequence[Parameter], fixed_errors: Floats | None = None
    ) -> None:
        self.size, self.observed = size, observed
        is_edge, self.u, self.v = np.array(parameters, dtype=np.intp).T.copy()
        self.edges = int(is_edge.sum())
        self.x, self.y = self.u + size * is_edge, self.v
        self.weights = np.where(self.u == self.v, 0.5, 1.0)
        self.signs = 2.0 * is_edge - 1
        self._fixed_errors = np.zeros((size, size)) if fixed_errors is None else fixed_errors

    def errors(self, values: Floats) -> Floats:
        errors, u, v = self._fixed_errors.copy(), self.u[self.edges :], self.v[self.edges :]
        errors[u, v] = errors[v, u] = values[self.edges :]
        return errors

    def structure(self, values: Floats) -> Floats:
        """I − Λᵀ, which takes the nodes to their errors."""
        structure = np.eye(self.size)
        structure[self.v[: self.edges], self.u[: self.edges]] = -values[: self.edges]
        return structure

    def moments(self, values: Floats) -> Moments:
        paths, errors = np.linalg.inv(self.structure(values)), self.errors(values)
        return Moments(errors, np.concatenate([paths, paths @ errors @ paths.T], axis=1))

    def factors(self, units: Floats) -> Floats:
        """What multiplies each parameter when the nodes are measured in `units`."""
        factors: Floats = units[self.u] ** self.signs / units[self.v]
        return factors

    def information(self, gram: Floats, which: Indices | slice = slice(None)) -> Floats:
        """tr(Σ⁻¹ ∂Σ Σ⁻¹ ∂Σ) for pairs of parameters, given `gram` = effectsᵀ Σ⁻¹ effects."""
        x, y, weights = self.x[which], self.y[which], self.weights[which]
        by_x, by_y = gram[x], gram[y]
        crossed = by_x[:, y]
        products: Floats = by_x[:, x] * by_y[:, y] + crossed * crossed.T
        products *= np.outer(2 * weights, weights)
        return products

    def hessian(self, effects: Floats, gram: Floats, misfit: Floats) -> Floats:
        """Of log det Σ + tr(S Σ⁻¹). `misfit` is like `gram`, with Σ⁻¹ (Σ − S) Σ⁻¹ in the middle."""
        x, y, e = self.x, self.y, self.edges
        other = gram - 2 * misfit
        gram_x, other_x, other_y = gram[x], other[x], other[y]
        crossed = gram_x[:, y] * other_y[:, x]
        hessian: Floats = gram_x[:, x] * other_y[:, y] + other_x[:, x] * gram[y][:, y] + crossed + crossed.T
        # Σ is linear in Ω, so only the rows and columns of edges have second derivatives.
        heads, tails = 2 * misfit[y[:e]], effects[self.u[:e]]
        through = heads[:, x] * tails[:, y]
        second = through + heads[:, y] * tails[:, x]
        hessian[:e] += second
        hessian[e:, :e] += second[:, e:].T
        hessian[:e, :e] += through[:, :e].T
        weighted: Floats = hessian * np.outer(self.weights, self.weights)
        return weighted


def typical_values(model: Model) -> Floats:
    """Seeded random parameters, with no coefficient near 0 and no correlation near 1."""
    graph, rng, values = model.graph, Random(0), []
    for is_edge, u, v in model.parameters:
        crowd = len(graph.parents[v]) ** 0.5 if is_edge else 2 * max(len(graph.siblings[w]) for w in (u, v))
        values.append(rng.uniform(0.6, 1) * (1 if u == v else rng.choice([-1, 1]) / crowd))
    return np.array(values)


def typical_correlations(model: Model) -> Floats:
    p = len(model.nodes)
    sigma = System(len(model.graph.nodes), p, model.parameters).moments(typical_values(model)).sigma[:p, :p]
    correlations: Floats = sigma / np.sqrt(np.outer(sigma.diagonal(), sigma.diagonal()))
    return correlations
