"""A local minimum of the discrepancy F = log det Σ − log det S + tr(S Σ⁻¹) − p, by damped Newton steps."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.system import Indices, Moments, System

_LEAST_DAMPING = 1e-10
_BLOCK = 48
_NEAR = 0.02
_FAR = 2e4  # No optimum of use has a standardised variance this large, unless regressors are collinear.


class Descent(NamedTuple):
    values: Floats
    discrepancy: float
    converged: bool
    steps: int


class _State(NamedTuple):
    values: Floats
    moments: Moments
    whitener: Floats
    """L⁻¹, where Σ = L Lᵀ."""
    excess: Floats
    """L⁻¹ S L⁻ᵀ − I."""
    discrepancy: float
    objective: float


class _Quadratic(NamedTuple):
    gradient: Floats
    curvature: Floats
    """Below its diagonal."""
    diagonal: Floats
    scale: Floats
    """Of the damping."""
    lower: Floats | None
    """Cholesky's factor of the damped curvature."""
    exact: bool
    """Whether the curvature is the Hessian."""


class Discrepancy:
    """F for a system and the correlations S = rootᵀ root.

    Variances may go negative, as long as Σ stays positive definite. A positive `barrier` keeps Ω so too.
    """

    def __init__(self, system: System, root: Floats) -> None:
        self.system, self.root = system, root
        self._log_determinant = 2 * np.log(abs(root.diagonal())).sum()
        condition = 1 / abs(root.diagonal()).min()
        self.noise = 1e-15 * len(root) * condition**2
        """The rounding error of F."""
        self._far = _FAR * condition
        tails, heads = system.u[: system.edges], system.v[: system.edges]
        self._outgoing = {
            h: np.flatnonzero((tails == h) & (heads < h)) for h in range(system.observed, system.size)
        }
        self._loadings = np.flatnonzero((tails >= system.observed) & (heads < tails))
        self._identity = np.eye(system.observed)
        self._minima: dict[float, list[tuple[float, Descent]]] = defaultdict(list)
        """For each barrier, the ends so far with their objectives."""

    def minimise(self, values: Floats, steps: int, barrier: float = 0) -> Descent:
        values, free = self.rescaled(values)
        state, damping, taken = self._state(values, barrier), 1e-3, 0
        while state is not None and taken < steps and (largest := abs(state.values).max()) < self._far:
            taken += 1
            # Rescaling would change the barrier's value.
            if not barrier and largest > 3 and (abs(state.values[self._loadings]) > 3).any():
                values, free = self.rescaled(state.values)
                state = self._state(values, barrier) or state
                largest = abs(state.values).max()
            model, noise = self._model(state, free, damping, barrier), self.noise * max(1, largest)
            lower, ceiling = model.lower, state.objective + noise
            while damping < 1e8:
                if lower is not None:
                    step = _solved(lower, model.gradient)
                    trials = (self._state(moved, barrier) for moved in self._moves(state, free, step))
                    if trial := next((t for t in trials if t and t.objective <= ceiling), None):
                        state = trial
                        break
                damping = max(8 * damping, 1e-6)
                lower = _factor(model.curvature, model.diagonal + damping * model.scale)
            else:
                break
            # A saddle is no optimum, so the last step must be Newton's own.
            settled = model.exact and damping < 1e-5 and model.gradient @ step < max(noise, 1e-3 * barrier)
            if settled or state.objective < self.noise:
                end = Descent(self.rescaled(state.values)[0], state.discrepancy, True, taken)
                self._minima[barrier].append((state.objective, end))
                return end
            if model.exact and (known := self._reached(state, barrier)):
                return known._replace(steps=taken)
            damping = max(damping / 6, _LEAST_DAMPING)
        if state is None:
            return Descent(values, np.inf, False, 1)
        return Descent(self.rescaled(state.values)[0], state.discrepancy, False, taken)

    def _reached(self, state: _State, barrier: float) -> Descent | None:
        """An earlier end just below and beside this state, which the last steps would only find again."""
        near = [end for height, end in self._minima[barrier] if 0 <= state.objective - height < _NEAR / 10]
        values = self.rescaled(state.values)[0] if near else state.values
        return next((end for end in near if abs(end.values - values).max() < _NEAR), None)

    def rescaled(self, values: Floats) -> tuple[Floats, Indices]:
        """With each hidden node's largest coefficient 1, and the other parameters, which are free to move.

        A fixed choice would send the rest to infinity whenever that coefficient is near 0.
        """
        units, free = np.ones(self.system.size), np.ones(len(values), dtype=bool)
        for h, edges in self._outgoing.items():
            loadings = values[edges] / units[self.system.v[edges]]
            largest = abs(loadings).argmax()
            units[h], free[edges[largest]] = 1 / (loadings[largest] or 1), False
        return values * self.system.factors(units), np.flatnonzero(free)

    def _moves(self, state: _State, free: Indices, step: Floats) -> Iterator[Floats]:
        """The straight step, and then one that bends Ω to keep Σ straight.

        Ω is quadratic in Λ along the valley of a weak instrument, where straight steps would crawl.
        """
        system, moved = self.system, state.values.copy()
        moved[free] -= step
        yield moved
        paths, structure = state.moments.effects[:, : system.size], system.structure(moved)
        shift = paths @ (system.structure(state.values) - structure) @ state.moments.sigma
        errors = structure @ (paths @ system.errors(moved) @ paths.T + shift + shift.T) @ structure.T
        yield np.concatenate([moved[: system.edges], errors[system.u, system.v][system.edges :]])

    def _state(self, values: Floats, barrier: float) -> _State | None:
        p, penalty = self.system.observed, 0.0
        try:
            moments = self.system.moments(values)
            lower = np.linalg.cholesky(moments.sigma[:p, :p])
            if barrier:
                diagonal = np.linalg.cholesky(moments.errors).diagonal()
                penalty = barrier * (moments.errors.trace() - 2 * np.log(diagonal).sum())
            whitener = np.linalg.inv(lower)
        except np.linalg.LinAlgError:
            return None
        white = self.root @ whitener.T
        excess = white.T @ white - self._identity
        discrepancy = float(excess.trace() + 2 * np.log(lower.diagonal()).sum() - self._log_determinant)
        return _State(values, moments, whitener, excess, discrepancy, discrepancy + penalty)

    def _model(self, state: _State, free: Indices, damping: float, barrier: float) -> _Quadratic:
        """Fisher's information stands in where the Hessian is indefinite. Alone it would converge slowly on
        a model that fits badly.
        """
        system, effects = self.system, state.moments.effects
        x, y, weights = system.x[free], system.y[free], system.weights[free]
        white = state.whitener @ effects[: system.observed]
        gram, misfit = white.T @ white, white.T @ (-state.excess @ white)
        gradient, hessian = 2 * weights * misfit[x, y], system.hessian(effects, gram, misfit, free)
        scale = 2 * weights**2 * (gram[x, x] * gram[y, y] + gram[x, y] ** 2) + 1e-3
        errors = slice(system.edges - len(self._outgoing), None)
        if barrier:
            inverse = np.linalg.inv(state.moments.errors)
            slope = (np.eye(system.size) - inverse)[x[errors], y[errors]]
            wall = barrier * system.information(inverse, free[errors])
            gradient[errors] += 2 * barrier * weights[errors] * slope
            hessian[errors, errors] += wall
        # Along a curve of equally good values, the Hessian is indefinite by about the gradient's size.
        own = hessian.diagonal().copy()
        for shift in 0, min(10 * (gradient @ (gradient / scale)) ** 0.5, 1e-2):
            if (lower := _factor(hessian, own + (shift + damping) * scale)) is not None:
                return _Quadratic(gradient, hessian, own + shift * scale, scale, lower, True)
        information = system.information(gram, free)
        if barrier:
            information[errors, errors] += wall
        own = information.diagonal().copy()
        return _Quadratic(
            gradient, information, own, scale, _factor(information, own + damping * scale), False
        )


def _factor(matrix: Floats, diagonal: Floats) -> Floats | None:
    """Cholesky's, if there is one, of the lower triangle with its diagonal overwritten."""
    matrix.flat[:: len(matrix) + 1] = diagonal
    try:
        return np.linalg.cholesky(matrix.T, upper=True).T  # LAPACK reads by columns.
    except np.linalg.LinAlgError:
        return None


def _solved(lower: Floats, vector: Floats) -> Floats:
    """(L Lᵀ)⁻¹ times a vector, block by block, since numpy has no triangular solver."""
    x, parts = vector.copy(), [slice(k, k + _BLOCK) for k in range(0, len(vector), _BLOCK)]
    for part in parts:
        x[part] = np.linalg.solve(lower[part, part], x[part] - lower[part, : part.start] @ x[: part.start])
    for part in reversed(parts):
        x[part] = np.linalg.solve(lower[part, part].T, x[part] - x[part.stop :] @ lower[part.stop :, part])
    return x


def is_positive_definite(matrix: Floats) -> bool:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True
