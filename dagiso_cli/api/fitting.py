"""Models against data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dagiso_cli import algebra, fitting
from dagiso_cli.errors import InputError, note
from dagiso_cli.fitting.arrays import Data, sample_of
from dagiso_cli.fitting.likelihood import check_request, fit_model
from dagiso_cli.fitting.results import Comparison, Fit
from dagiso_cli.fitting.sample import Sample, listed
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.models.model import Model
from dagiso_cli.readers.sources import GraphLike, as_graph


def fit(
    graph: GraphLike,
    data: Sample | Data,
    *,
    alpha: float = 0.05,
    samples: int | None = None,
    columns: Sequence[str] | None = None,
    drop_incomplete: bool = False,
    against: GraphLike | None = None,
    cyclic: bool = False,
    top: int | None = None,
    budget: algebra.budget.Budget | None = None,
) -> Fit:
    """Fit a graph's Gaussian model by maximum likelihood, and test it by the deviance n log(det Σ̂ / det S).

    Parameters
    ----------
    graph
        It may have hidden nodes and bidirected edges, and with `cyclic` feedback loops.
    data
        A data frame, a mapping from names to columns, the result of `read_data`, or an array with a row
        for each observation.
    alpha
        The level of the tests.
    samples
        If given, `data` is the covariance or correlation matrix of that many rows.
    columns
        The names of an array's columns. They may be left out if the graph declares the order of its nodes,
        or if their names differ only in a number.
    drop_incomplete
        Leave out the rows with a missing value, which is otherwise an error.
    against
        A second model of the same observed nodes, to compare with.
    top
        How many tests of constraints to keep, worst first: by default all for a DAG, and else 1,000.
    budget
        Limits on Macaulay2, which `against` may need to tell how two models are related.

    Returns
    -------
    Fit
        Its `rejected` is None if it has `problems` that leave no verdict, such as a negative variance.
        Each problem is a `DagisoWarning` too.

    Raises
    ------
    InputError
        If the data lack a node, have too few rows or are singular.
    EngineError
        If the relation to `against` needs Macaulay2, and that is missing or out of budget.

    Examples
    --------
    >>> r = [[1, 0.5, 0.3, 0.4], [0.5, 1, 0.5, 0.6], [0.3, 0.5, 1, 0.6], [0.4, 0.6, 0.6, 1]]
    >>> result = fit("1->2->3->4, 2->4", r, samples=100)
    >>> round(result.deviance, 3), result.df, round(result.p_value, 3), result.rejected
    (2.108, 2, 0.364, False)
    >>> result.tests[0][:3]
    ('1', '4', ('2', '3'))
    """
    graph = as_graph(graph)
    models = models_to_fit(graph, None if against is None else as_graph(against), cyclic, alpha)
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if not isinstance(data, Sample):
        data = sample_of(graph, data, columns, samples, drop_incomplete)
    elif samples is not None or columns is not None or drop_incomplete:
        raise InputError("these data are already read; samples and drop_incomplete go to read_data")
    result = fit_models(graph, models, data, alpha, top, budget)
    for problem in result.problems:
        note(problem)
    return result


def models_to_fit(graph: Graph, against: Graph | None, cyclic: bool, alpha: float) -> list[Model]:
    """The one or two models, checked before any data are read."""
    if against and (odd := sorted(set(graph.observed) ^ set(against.observed))):
        raise InputError(
            f"only one of the two models observes {listed(odd)}, and likelihoods of different variables"
            " cannot be compared; give both the same observed nodes"
        )
    models = [Model(each.sorted(), cyclic) for each in (graph, against) if each]
    for model in models:
        check_request(model, alpha)
    return models


def fit_models(
    graph: Graph,
    models: Sequence[Model],
    sample: Sample,
    alpha: float,
    top: int | None,
    budget: algebra.budget.Budget | None,
) -> Fit:
    """The first model's fit, compared with the second's if there is one."""
    first, *others = (replace(fit_model(model, sample, alpha, top), nodes=graph.observed) for model in models)
    if not others:
        return first
    g, h = models
    return replace(
        first, against=fitting.comparison.compare_fits(g, h, first, _related(g, h, others[0], budget))
    )


def _related(g: Model, h: Model, second: Fit, budget: algebra.budget.Budget | None) -> Comparison:
    raise NotImplementedError
