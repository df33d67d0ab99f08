"""Estimates on the user's scale and standardised, with standard errors from the expected information."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.estimation import Estimate
from dagiso_cli.fitting.results import Coefficient
from dagiso_cli.fitting.sample import Sample
from dagiso_cli.fitting.system import Indices, Moments, typical_values
from dagiso_cli.fitting.uniqueness import Uniqueness

Mask: TypeAlias = NDArray[np.bool_]

_FLAT = 1e-11  # An eigenvalue of the scaled information that rounding cannot tell from 0.


class Directions(NamedTuple):
    """For one district's parameters: a root of their covariance for one row, and the flat directions."""

    parameters: Indices
    spread: Floats
    flat: Floats


def directions(estimate: Estimate, moments: Moments, root: Floats) -> Iterator[Directions]:
    """The information has a block for each district. `root` is one of the fitted correlations."""
    system, gram = estimate.system, None
    for district in estimate.districts:
        which = district.parameters
        if district.is_regression and len(district.observed) == 1:
            # From the root, which keeps its digits when the parents are nearly collinear.
            variance, spread = estimate.values[which[-1]], np.eye(len(which))
            spread[:-1, :-1] = np.linalg.inv(np.linalg.qr(root[:, district.regressors], mode="r"))
            spread[-1, -1] = np.sqrt(2 * variance)
            yield Directions(which, np.sqrt(variance) * spread, spread[:, :0])
            continue
        if gram is None:
            white = np.linalg.solve(root.T, moments.effects[: system.observed])
            gram = white.T @ white
        information = system.information(gram, which) / 2
        scale = np.sqrt(information.diagonal() + 1e-3)[:, None]
        information /= scale * scale.T
        sizes = abs(estimate.values[which]) * (which < system.edges)
        units = [(sizes * (system.u[which] == h)).argmax() for h in district.hidden]
        if (inverse := _inverse_root(information, units)) is not None:
            yield Directions(which, inverse / scale, inverse[:, :0])
            continue
        eigenvalues, vectors = np.linalg.eigh(information)
        flat, vectors = eigenvalues < _FLAT, vectors / scale
        yield Directions(which, vectors[:, ~flat] / np.sqrt(eigenvalues[~flat]), vectors[:, flat])


def _inverse_root(information: Floats, fixed: list[np.intp]) -> Floats | None:
    """With the parameters `fixed` that give hidden nodes a unit, if no other direction is nearly flat.

    What is reported does not depend on those units, so their flat directions need no eigenvectors.
    """
    free = np.delete(np.arange(len(information)), fixed)
    root = np.zeros((len(information), len(free)))
    try:
        root[free] = np.linalg.inv(np.linalg.cholesky(information[free][:, free].T, upper=True))
    except np.linalg.LinAlgError:
        return None
    return root if (root**2).sum() < _FLAT**-0.5 else None


class _Scale:
    """A unit for each node, as a function of the parameters. It turns them into reported coefficients.

    A node in `standard` has variance 1, and another observed one keeps its own unit. For another hidden one,
    its marker is 1. The markers set the signs in every case.
    """

    def __init__(
        self, estimate: Estimate, markers: dict[int, int], standard: Mask, correlations: bool
    ) -> None:
        self.system, self.markers, self.standard = estimate.system, markers, standard
        u, v, signs = self.system.u, self.system.v, self.system.signs
        self.variances = np.flatnonzero(u == v)
        # Units are indexed by node, and then by node again for the standard deviations of the errors.
        shift = self.system.size * (correlations & (signs < 0) & (u != v))
        self.first, self.second = u + shift, v + shift
        self.loadings = {h: np.flatnonzero((u == h) & (signs > 0)) for h in markers}

    def factors(self, values: Floats, moments: Moments, scales: Floats) -> Floats:
        system = self.system
        deviations, errors = np.sqrt(moments.sigma.diagonal()), np.sqrt(values[self.variances])
        units = np.where(self.standard, deviations, 1)
        units[: system.observed] /= scales
        for h, marker in self.markers.items():
            edge = marker if marker < system.edges else self.loadings[h][0]
            by_edge = units[system.v[edge]] / values[edge]
            size = deviations[h] if self.standard[h] else abs(by_edge) if edge == marker else errors[h]
            units[h] = np.copysign(size, by_edge)
        units = np.concatenate([units, np.copysign(errors, units)])
        factors: Floats = units[self.first] ** system.signs / units[self.second]
        return factors

    def slopes(self, values: Floats, moments: Moments, which: Indices, steps: Floats) -> Floats:
        """The derivative of each unit's logarithm along each column of `steps`, which move `which`."""
        system, effects = self.system, moments.effects
        by_parameter = effects[:, system.x[which]] * effects[:, system.y[which]] * system.weights[which]
        slopes = np.zeros((2 * system.size, steps.shape[1]))
        slopes[: system.size][self.standard] = (by_parameter @ steps / moments.sigma.diagonal()[:, None])[
            self.standard
        ]
        own = system.u[which] == system.v[which]
        slopes[system.size + system.u[which[own]]] = steps[own] / (2 * values[which[own], None])
        for h, marker in self.markers.items():
            if not self.standard[h] and marker < system.edges:
                slopes[h] = slopes[system.v[marker]] - (which == marker) @ steps / values[marker]
            elif not self.standard[h]:
                slopes[h] = slopes[system.size + h]
        return slopes

    def squares(self, values: Floats, moments: Moments, blocks: list[tuple[Indices, Floats]]) -> Floats:
        """Each coefficient's squared derivatives, summed over the directions, before its factor.

        The first row leaves out what the units add, and so gauges the rounding error of the second.
        """
        i, j, signs = self.first, self.second, self.system.signs
        used, places = np.unique([i, j], return_inverse=True)
        own, cross, gram = np.zeros(len(i)), np.zeros(len(i)), np.zeros((len(used), len(used)))
        rest = iter(blocks)
        while batch := list(islice(rest, 128)):
            slopes = [self.slopes(values, moments, *block) for block in batch]
            for (which, steps), slope in zip(batch, slopes):
                own[which] = (steps**2).sum(axis=1)
                cross[which] = (steps * (signs[which, None] * slope[i[which]] - slope[j[which]])).sum(axis=1)
            stacked = np.concatenate(slopes, axis=1)[used]
            gram += stacked @ stacked.T
        i, j = places.reshape(2, -1)
        units = gram[i, i] + gram[j, j] - 2 * signs * gram[i, j]
        return np.array([own, np.maximum(own + 2 * values * cross + values**2 * units, 0)])

    def variances_of(
        self, values: Floats, moments: Moments, blocks: list[Directions]
    ) -> tuple[Floats, Floats, Mask]:
        """The two rows of `squares` for the spread, and which coefficients move in a flat direction."""
        own, variance = self.squares(values, moments, [(b.parameters, b.spread) for b in blocks])
        own_flat, flat = self.squares(
            values, moments, [(b.parameters, b.flat) for b in blocks if b.flat.size]
        )
        return own, variance, flat > 1e-10 * (variance + own + own_flat)


def _elsewhere(estimate: Estimate) -> tuple[Floats, Moments, list[Directions]]:
    values, p = typical_values(estimate.model), estimate.system.observed
    moments = estimate.system.moments(values)
    root = np.linalg.cholesky(moments.sigma[:p, :p]).T
    return values, moments, list(directions(estimate._replace(values=values), moments, root))


def coefficients(
    estimate: Estimate, moments: Moments, root: Floats, sample: Sample, unique: Uniqueness
) -> tuple[Coefficient, ...]:
    """`sample` has the model's nodes in order."""
    system, graph = estimate.system, estimate.model.graph
    blocks, markers = list(directions(estimate, moments, root)), unique.markers
    known = np.zeros(len(system.u), dtype=bool)
    known[np.concatenate([block.parameters for block in blocks])] = True
    known[list(unique.ambiguous)] = False
    rivals = [(values, system.moments(values)) for values in estimate.rivals]

    def reported(scale: _Scale, scales: Floats) -> tuple[Floats, Floats, Mask]:
        values = estimate.values
        factors = scale.factors(values, moments, scales)
        own, variance, moving = scale.variances_of(values, moments, blocks)
        determined = known & ~moving
        if any(block.flat.size for block in blocks):
            # A coefficient that happens to be at its extreme stands still here, but not at a random point.
            determined &= ~scale.variances_of(*_elsewhere(estimate))[2]
        for other, its in rivals:
            gap = other * scale.factors(other, its, scales) / factors - values
            determined &= ~(abs(gap) > 1e-4 * np.sqrt(variance + own) + 1e-7)
        variance[variance < 1e-12 * own] = 0
        shown = np.where(determined, factors, np.nan)
        return values * shown, np.sqrt(variance / sample.size) * abs(shown), determined

    # Correlations say nothing of the variances, so the errors must not count on them (Cudeck, 1989).
    standard = (np.arange(system.size) < system.observed) & sample.is_standardized
    ones = np.ones(system.observed)
    with np.errstate(all="ignore"):
        raw = _Scale(estimate, markers, standard, correlations=False)
        estimates, errors, determined = reported(raw, ones if sample.is_standardized else sample.scales)
        scaled = _Scale(estimate, markers, np.ones(system.size, dtype=bool), correlations=True)
        standardized, standardized_errors, _ = reported(scaled, ones)
    known_errors = known[scaled.variances]
    unknown = (system.signs < 0) & ~(known_errors[system.u] & known_errors[system.v])
    standardized[unknown] = standardized_errors[unknown] = np.nan
    fixed = np.zeros(len(known), dtype=bool)
    fixed[list(markers.values())] = True
    for h, marker in markers.items():
        # A unit that no other number is measured in would only pass for an estimate.
        determined[marker] = (determined & ~fixed & ((system.u == h) | (system.v == h))).any()
        estimates[marker], errors[marker] = 1 if determined[marker] else np.nan, np.nan
    kinds: list[Literal["edge", "variance", "covariance"]] = [
        "edge" if is_edge else "variance" if u == v else "covariance"
        for is_edge, u, v in estimate.model.parameters
    ]
    names = np.array(graph.nodes, dtype=object)
    numbers = np.array([estimates, errors, standardized, standardized_errors])
    cells = numbers.astype(object)
    cells[~np.isfinite(numbers)] = None
    verdicts = determined.astype(object)
    verdicts[[k for k in unique.doubtful if determined[k]]] = None
    columns = kinds, names[system.u], names[system.v], *cells, verdicts, fixed.tolist()
    return tuple(map(Coefficient._make, zip(*columns)))
