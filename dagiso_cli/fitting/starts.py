"""Starting values: regressions on stand-ins for the hidden nodes, and then ever wilder variations."""

from collections.abc import Iterator
from itertools import count, cycle
from random import Random

import numpy as np

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.fitting.newton import is_positive_definite
from dagiso_cli.fitting.system import System

_ROUNDS = 6


def starts(system: System, root: Floats, wild: bool) -> Iterator[Floats]:
    """Endless, seeded, and all with a positive definite Ω. `wild` ones also look far from the data."""
    rng = Random(0)
    for k in count():
        nodes = _stand_ins(system, root, rng, k)
        covariances = nodes @ nodes.T
        values = _regressed(system, covariances)
        if k and (wild or system.size == system.observed):
            spread = (0.5, 1, 2, 6)[k // 2 % 4] if wild else 0.5
            if system.size == system.observed or spread > 0.5:
                shaken = _normal(rng, system.edges) > -0.5
                values[: system.edges] += spread * _normal(rng, system.edges) * shaken
        yield _with_errors(system, covariances, values)


def improved(system: System, root: Floats, values: Floats) -> Floats:
    """After a few rounds in the manner of EM: regressions on what the values predict of the hidden nodes.

    They are cheap and stay proper. Newton's steps from afar often leave for infinity, and then tell nothing.
    """
    p, sample = system.observed, root.T @ root
    for _ in range(_ROUNDS):
        sigma = system.moments(values).sigma
        weights = np.linalg.solve(sigma[:p, :p], sigma[:p])
        covariances = sigma + weights.T @ (sample - sigma[:p, :p]) @ weights
        deviations = np.sqrt(covariances.diagonal())
        covariances /= deviations * deviations[:, None]
        values = _with_errors(system, covariances, _regressed(system, covariances), margin=False)
    return values


def negative_starts(system: System, root: Floats) -> Iterator[Floats]:
    """With each hidden node's variance below 0 in turn, which a descent often cannot reach from above."""
    variances = np.flatnonzero((system.u == system.v) & (system.u >= system.observed))
    for k, values in zip(cycle(variances), starts(system, root, wild=False)):
        values[k] *= -0.05
        yield values


def _normal(rng: Random, size: int) -> Floats:
    return np.array([rng.gauss() for _ in range(size)])


def _stand_ins(system: System, root: Floats, rng: Random, k: int) -> Floats:
    """Each node as a unit vector, for the k-th start. A hidden one is a mixture of its children.

    The mixtures take turns: near their first principal component, about a child that this explains badly,
    and at random.
    """
    disorder = (0.6, 0.1, 3)[k % 3] if k else 0.05
    p, tails, heads = system.observed, system.u[: system.edges], system.v[: system.edges]
    nodes = np.eye(system.size)
    nodes[:p, :p] = root.T
    for h in range(p, system.size):
        children = nodes[heads[(tails == h) & (heads < h)]]
        component = np.linalg.eigh(children @ children.T)[1][:, -1]
        component *= np.sign(component[abs(component).argmax()])
        if k % 3 == 1:
            component = children @ children[np.argsort(abs(component))[k // 3 % len(children)]]
        mixed = (component + disorder * _normal(rng, len(children)) / len(children) ** 0.5) @ children
        nodes[h] = 0.9 * mixed / np.linalg.norm(mixed) + 0.19**0.5 * nodes[h]
    return nodes


def _regressed(system: System, covariances: Floats) -> Floats:
    """Each node's least-squares coefficients on its parents."""
    values = np.zeros(len(system.u))
    for edges in system.families:
        tails, heads = system.u[edges][:, :, None], system.v[edges][:, :, None]
        values[edges] = np.linalg.solve(covariances[tails, tails.mT], covariances[tails, heads])[:, :, 0]
    return values


def _with_errors(system: System, covariances: Floats, values: Floats, margin: bool = True) -> Floats:
    """With the covariances of the residuals for Ω, shrunk until that is positive definite, or once more."""
    structure, errors = system.structure(values), slice(system.edges, None)
    values[errors] = (structure @ covariances @ structure.T)[system.u[errors], system.v[errors]]
    shrinking = np.where((system.signs < 0) & (system.u != system.v), 0.8, 1)
    for _ in range(50):
        if is_positive_definite(system.errors(values)):
            break
        values, margin = values * shrinking, True
    return values * shrinking if margin else values
