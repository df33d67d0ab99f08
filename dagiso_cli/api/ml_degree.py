"""Counting the critical points of a model's likelihood."""

from __future__ import annotations

from collections.abc import Iterable

from dagiso_cli.api.models import as_read
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.graphs.names import Name
from dagiso_cli.identifiability import likelihood
from dagiso_cli.models.kinds import any_model
from dagiso_cli.readers.sources import GraphLike


def ml_degree(
    graph: GraphLike,
    hidden: Name | Iterable[Name] = (),
    *,
    cyclic: bool = False,
    equal_variances: bool = False,
    undirected: bool = False,
    seed: int = 0,
    budget: Budget | None = None,
) -> likelihood.degree.MLDegree:
    """The number of complex critical points of the Gaussian likelihood, for a generic sample covariance.

    It counts covariance matrices on the model, so it bounds the number of local maxima that `fit` can meet.
    If it is 1, the estimate is a rational function of the sample covariances.

    Parameters
    ----------
    graph
        A literal, a path, a `Graph` or a networkx graph.
    hidden
        Nodes that are not observed, beside those that the graph marks.
    cyclic
        Allow feedback loops.
    equal_variances
        Give the errors of all nodes one variance.
    undirected
        Read `a -- b` as an entry of the concentration matrix.
    seed
        Of the random samples.
    budget
        Limits on time and memory.

    Returns
    -------
    MLDegree
        It has the `degree`, its `factors`, and whether it is `proved` or rests on random points.

    Raises
    ------
    InputError
        For a discrete network, a model without a likelihood, or a part of a model that is past the limits.
    EngineError
        If the count does not finish.

    Examples
    --------
    >>> ml_degree("a->x, b->y, x<->y")
    MLDegree(degree=5, proved=False, factors=(Factor(nodes=('x', 'y'), degree=5),))
    >>> ml_degree("1--2--3--4--5--6--1", undirected=True).degree
    49
    """
    model = any_model(as_read(graph, hidden, cyclic, equal_variances, undirected), cyclic)
    with in_force(budget):
        return likelihood.degree.ml_degree(model, seed, budget or Budget())
