"""Models against data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeGuard

from dagiso_cli import fitting, identifiability, lazy
from dagiso_cli.api.models import as_read
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.errors import InputError, note
from dagiso_cli.fitting.arrays import Data, sample_of
from dagiso_cli.fitting.likelihood import Fitted, SideBudget, check_size, fit_model
from dagiso_cli.fitting.missing import Missing
from dagiso_cli.fitting.results import Fit
from dagiso_cli.fitting.sample import Sample, listed
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.names import Name
from dagiso_cli.models.kinds import GaussianModel, GraphModel, gaussian_model
from dagiso_cli.readers.sources import GraphLike


def fit(
    graph: GraphLike,
    data: Sample | Data,
    *,
    alpha: float = 0.05,
    samples: int | None = None,
    columns: Sequence[str] | None = None,
    drop_incomplete: bool = False,
    missing: Missing = None,
    against: GraphLike | None = None,
    effects: Iterable[Sequence[Name]] = (),
    suggest: bool = False,
    cyclic: bool = False,
    equal_variances: bool = False,
    undirected: bool = False,
    estimator: str | None = None,
    top: int | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Fit:
    """Fit a graph's Gaussian model by maximum likelihood, and test it by the deviance n log(det Σ̂ / det S).

    Parameters
    ----------
    graph
        It may have hidden nodes, bidirected edges and fixed or tied parameters, and with `cyclic`
        feedback loops.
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
    missing
        The numbers that stand for a missing value, such as -999, or "none" if all numbers are data.
    against
        A second model of the same observed nodes, to compare with.
    effects
        Pairs (cause, outcome), each for its total, direct and indirect effect. By default these are the
        exposures and outcomes that the graph marks. Its definitions by `:=` are always added.
    suggest
        Test each edge that could be added. Those that would close a loop are tried only with `cyclic`.
    equal_variances
        Tie the variances of all errors, in both models.
    undirected
        Read `--` as an entry of the concentration matrix, in both models.
    estimator
        "ML" fits by plain maximum likelihood a model whose script asks for more, which is otherwise refused.
    top
        How many tests of constraints to keep, worst first: by default all for a DAG, and else 1,000. It
        limits the suggestions too, which are otherwise all kept.
    timeout
        Seconds for the whole fit. Three exact questions, which can need Macaulay2, each get a third of that,
        or 30 seconds by default: whether coefficients have a second value, whether effects have, and how
        `against` is related. The result says if one was left open.
    progress
        A function that is told each stage, and often in a long one.

    Returns
    -------
    Fit
        Its `rejected` is None if it has `problems` that leave no verdict, such as a negative variance.
        Each problem is a `DagisoWarning` too.

    Raises
    ------
    InputError
        If the data lack a node, have too few rows or are singular; or if they are correlations, and the
        model depends on the units.
    EngineError
        If the time runs out.

    Examples
    --------
    >>> r = [[1, 0.5, 0.3, 0.4], [0.5, 1, 0.5, 0.6], [0.3, 0.5, 1, 0.6], [0.4, 0.6, 0.6, 1]]
    >>> result = fit("1->2->3->4, 2->4", r, samples=100)
    >>> round(result.deviance, 3), result.df, round(result.p_value, 3), result.rejected
    (2.108, 2, 0.364, False)
    >>> result.tests[0][:3]
    ('1', '4', ('2', '3'))
    """
    budget = Budget(timeout, progress=progress)
    given = (each for each in (graph, against) if each is not None)
    graphs = [as_read(each, (), cyclic, equal_variances, undirected) for each in given]
    request = checked_request(graphs, cyclic, alpha, estimator, top, effects, suggest)
    is_default = samples is None and columns is None and missing is None and not drop_incomplete
    if isinstance(data, Sample) and not is_default:
        raise InputError("these data are already read; samples, missing and drop_incomplete go to read_data")
    # The matrices are small, and on a busy machine threads that wait for each other cost tenfold.
    with _thread_pools().limit(limits=1, user_api="blas"), in_force(budget):
        if not isinstance(data, Sample):
            data = sample_of(graphs[0], data, columns, samples, drop_incomplete, missing)
        result = answer(request, data, budget)
    for problem in (*result.problems, *(result.against.problems if result.against else ())):
        note(problem)
    return result


@cache
def _thread_pools() -> Any:
    return lazy.threadpoolctl.ThreadpoolController()


class Request(NamedTuple):
    """All that is asked of the data."""

    nodes: tuple[str, ...]
    """The observed nodes in the order in which G has them."""
    models: Sequence[GaussianModel]
    """Those of G and perhaps H."""
    cyclic: bool
    alpha: float
    top: int | None
    quantities: Sequence[identifiability.quantities.Quantity]
    suggest: bool


def checked_request(
    graphs: Sequence[Graph],
    cyclic: bool,
    alpha: float,
    estimator: str | None,
    top: int | None,
    effects: Iterable[Sequence[Name]],
    suggest: bool,
) -> Request:
    """Refuse all that can be refused before any data are read."""
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    models, pairs = models_to_fit(graphs, cyclic, alpha, estimator), list(effects)
    analysis, quantities = graphs[0].analysis, []
    is_marked = analysis.definitions or (analysis.exposures and analysis.outcomes)
    if not _is_linear(models[0]):
        if pairs or suggest:
            option = "--effect" if pairs else "--suggest"
            raise InputError(f"{option} is for directed graphs, so it does not go with --undirected")
        if is_marked:
            note(graphs[0].placed("with --undirected, no effect or definition of the file is estimated"))
    elif pairs or is_marked:
        quantities = identifiability.quantities.requested(graphs[0], pairs)
    if suggest and _is_linear(models[0]):
        fitting.suggestions.check_suggestible(models[0])
    return Request(graphs[0].observed, models, cyclic, alpha, top, quantities, suggest)


def models_to_fit(
    graphs: Sequence[Graph], cyclic: bool, alpha: float, estimator: str | None
) -> list[GaussianModel]:
    """The models of G and perhaps H, if `fit` can honour all that their scripts ask for."""
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie strictly between 0 and 1, such as 0.05, not {alpha:g}")
    if estimator is not None and str(estimator).upper() != "ML":
        raise InputError(
            f"fit has no estimator {estimator}, but only plain maximum likelihood (--estimator ML);"
            " use lavaan for the others"
        )
    if odd := sorted(set(graphs[0].observed) ^ set(graphs[-1].observed)):
        raise InputError(
            f"only one of the two models observes {listed(odd)}, and likelihoods of different variables"
            " cannot be compared; give both the same observed nodes"
        )
    for graph, name in zip(graphs, ("the model", "the model to compare with")):
        if graph.kind == "discrete":
            raise InputError("fit tests Gaussian models, so it does not take --discrete or --states")
        _check_analysis(graph, name, estimator)
        check_size(graph)
    found = [gaussian_model(graph.sorted(), cyclic) for graph in graphs]
    for model in found:
        if not _is_linear(model):
            fitting.undirected.likelihood.check_size(model.graph)
    return found


def _is_linear(model: GaussianModel) -> TypeGuard[GraphModel]:
    return model.graph.kind == "linear"


def _fitted(
    model: GaussianModel, sample: Sample, request: Request, budget: Budget
) -> fitting.comparison.AnyFit:
    method = fit_model if _is_linear(model) else fitting.undirected.likelihood.fit_model
    return method(model, sample, request.alpha, request.top, budget)  # type: ignore[arg-type]


def _check_analysis(graph: Graph, name: str, estimator: str | None) -> None:
    """Refuse what a script asks of the fit beyond the Gaussian likelihood of the covariances."""
    if means := graph.analysis.means:
        raise InputError(
            graph.placed(
                f"{name} constrains the means ({listed(means)}), and fit tests only covariances; leave the"
                " means free to test the rest, or use lavaan"
            )
        )
    if (options := graph.analysis.estimation) and estimator is None:
        raise InputError(
            graph.placed(
                f"{name} is to be fitted with {listed(options)}, and fit has only plain maximum likelihood,"
                " whose verdict may differ; add --estimator ML to use that instead"
            )
        )


def answer(request: Request, sample: Sample, budget: Budget) -> Fit:
    """The fit of G with its effects and suggestions, compared with that of H if there is one."""
    fitted = [_fitted(model, sample, request, budget) for model in request.models]
    if request.quantities and isinstance(fitted[0], Fitted):
        result = fitting.effects.with_estimated_effects(fitted[0], request.quantities, SideBudget(budget))
        fitted[0] = fitted[0]._replace(result=result)
    if request.suggest and isinstance(fitted[0], Fitted):
        result = fitting.suggestions.with_suggestions(fitted[0], request.cyclic, request.top, budget)
        fitted[0] = fitted[0]._replace(result=result)
    first, *others = (replace(each.result, nodes=request.nodes) for each in fitted)
    if others:
        g, h = request.models
        related, verdict = fitting.relation.related(g, h, first, others[0], SideBudget(budget))
        related = fitting.comparison.compare_fits(fitted[0], fitted[1], related, budget)
        # A model that the other holds only as a limit gets no regular test, so only then is that asked.
        if verdict is not None and related.submodel and related.chi_square_p_value is None:
            related = replace(related, limit=verdict.submodel_kind == "limit")
        first = replace(first, against=related)
    budget.check_time()
    return first
