"""Whether some vanishing minors define a model near a generic point: their gradients have rank `df`."""

from typing import NamedTuple

import numpy as np

from dagiso_cli.fitting.newton import is_positive_definite
from dagiso_cli.fitting.system import Indices, typical_correlations
from dagiso_cli.models.model import Model


class Minors(NamedTuple):
    """Of one shape, one to a line. The first `given` rows are the first columns too, and the rest ascend."""

    rows: Indices
    columns: Indices
    given: int


def are_triangular(minors: list[Minors], nodes: int, df: int) -> bool:
    """Whether `df` of them differ in their last entry, which is enough if no cofactor vanishes."""
    last = [_last_entries(group, nodes) for group in minors if not group.given]
    return int(np.count_nonzero(np.bincount(np.concatenate(last)))) >= df


def _last_entries(minors: Minors, p: int) -> Indices:
    i, j = minors.rows[:, -1], minors.columns[:, -1]
    entries: Indices = np.maximum(i, j) * p + np.minimum(i, j)
    return entries


def have_full_rank(minors: list[Minors], model: Model) -> bool:
    """At a typical real point of the model. Rounding can only make this a no."""
    p, rng = len(model.nodes), np.random.default_rng(0)
    sigma = typical_correlations(model)
    count = p * (p + 1) // 2
    entry = np.zeros((p, p), dtype=np.intp)
    entry[np.tril_indices(p)] = entry.T[np.tril_indices(p)] = np.arange(count)
    gram = np.zeros(count * count)
    for group in minors:
        # A few for each last entry are as good as all.
        shuffled = rng.permutation(len(group.rows))
        last = _last_entries(group, p)[shuffled]
        order = np.argsort(last, kind="stable")
        few = shuffled[order[np.arange(len(last)) - np.searchsorted(last[order], last[order]) < 24]]
        rows, columns = group.rows[few, :, None], group.columns[few, None, :]
        left, _, right = np.linalg.svd(sigma[rows, columns])
        shape = len(few), rows.shape[1] ** 2
        gradients = (left[:, :, -1:] * right[:, -1:, :]).reshape(shape)
        entries = entry[rows, columns].reshape(shape)
        for k in range(shape[1]):
            np.add.at(gram, entries[:, k, None] * count + entries, gradients[:, k, None] * gradients)
    # Random vectors make up for the tangent space, which the gradients never reach.
    filler = rng.normal(size=(count, model.dimension)) / count**0.5
    return is_positive_definite(gram.reshape(count, count) + filler @ filler.T - 1e-11 * np.eye(count))
