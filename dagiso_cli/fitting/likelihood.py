"""The likelihood-ratio test of a DAG model, and the t-tests of the independences that it imposes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.arrays import Data, sample_of
from dagiso_cli.fitting.columns import match_columns
from dagiso_cli.fitting.distributions import Floats, chi_square_tail, deviance_tail, log_correlation_tail
from dagiso_cli.fitting.sample import Sample, check_node_count
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Graph


class IndependenceTest(NamedTuple):
    """The two-sided t-test of a ⊥ b | given. The adjusted p-value is Holm's, over all tests of the fit."""

    a: str
    b: str
    given: tuple[str, ...]
    partial_correlation: float
    t: float
    df: int
    p_value: float
    adjusted_p_value: float


@dataclass(frozen=True)
class Fit:
    """A model against data. `p_value` is exact for Gaussian rows; the chi-square one needs many of them."""

    nodes: tuple[str, ...]
    samples: int
    dropped_rows: int
    deviance: float
    df: int
    p_value: float
    chi_square_p_value: float
    alpha: float
    tests: tuple[IndependenceTest, ...] = field(repr=False)
    """One per missing edge, worst first."""

    @property
    def rejected(self) -> bool:
        """Whether the likelihood-ratio test rejects the model at level `alpha`."""
        return self.p_value <= self.alpha


def fit(
    graph: Graph,
    data: Sample | Data,
    *,
    alpha: float = 0.05,
    samples: int | None = None,
    columns: Sequence[str] | None = None,
    drop_incomplete: bool = False,
) -> Fit:
    """Test the Gaussian model of a DAG against all Gaussians, by the deviance n log(det Σ̂ / det S).

    `data` is a data frame, a mapping from names to columns, the result of `read_data`, or an array with a
    row per observation and the columns that `columns` names (by default the graph's nodes, in order).
    With `samples`, it is the covariance or correlation matrix of that many rows. A missing value is an
    error, unless `drop_incomplete` leaves its row out.

    >>> g = Dag([("1", "2"), ("2", "3"), ("3", "4"), ("2", "4")])
    >>> r = [[1, 0.5, 0.3, 0.4], [0.5, 1, 0.5, 0.6], [0.3, 0.5, 1, 0.6], [0.4, 0.6, 0.6, 1]]
    >>> result = fit(g, r, samples=100)
    >>> round(result.deviance, 3), result.df, round(result.p_value, 3), result.rejected
    (2.108, 2, 0.364, False)
    >>> result.tests[0][:3]
    ('1', '4', ('2', '3'))
    """
    dag = as_dag(graph)
    check_alpha(alpha)
    check_node_count(len(dag.nodes))
    if not isinstance(data, Sample):
        data = sample_of(dag.nodes, data, columns, samples, drop_incomplete)
    elif samples is not None or columns is not None or drop_incomplete:
        raise InputError("these data are already read; samples and drop_incomplete go to read_data")
    used = match_columns(dag.nodes, data.names)
    root = np.asarray(np.linalg.qr(data.root[:, [used[v] for v in dag.order]], mode="r"))
    regressions = _regressions(dag, root)
    deviance = data.size * sum(regression.loss for regression in regressions)
    tests = _independence_tests(regressions, data.size)
    return Fit(
        nodes=dag.nodes,
        samples=data.size,
        dropped_rows=data.dropped_rows,
        deviance=float(deviance),
        df=len(tests),
        p_value=deviance_tail(deviance, data.size, list(map(len, dag.parents))),
        chi_square_p_value=chi_square_tail(deviance, len(tests)),
        alpha=alpha,
        tests=tests,
    )


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie strictly between 0 and 1, such as 0.05, not {alpha:g}")


class _Regression(NamedTuple):
    """A node on its parents, against the other nodes that precede it."""

    node: str
    parents: tuple[str, ...]
    others: NDArray[np.object_]
    correlations: Floats
    """Of the node with each of the others, given the parents."""
    loss: float
    """The log of the factor by which its residual variance grows for leaving out the others."""


def _regressions(dag: Dag, root: Floats) -> list[_Regression]:
    """Regress each node that imposes an independence; `root` has its columns in `dag.order`."""
    names = np.array([dag.nodes[v] for v in dag.order], dtype=object)
    rank = np.argsort(dag.order)
    regressions = []
    for i, v in enumerate(dag.order):
        parents = rank[list(dag.parents[v])]
        others = np.delete(np.arange(i), parents)
        if not others.size:
            continue
        # Row i of the root is the part of the node that no predecessor explains, so it stays as it is.
        basis = np.linalg.qr(root[:i, parents])[0]
        block = root[:i, : i + 1]
        residuals = basis @ (basis.T @ block)
        residuals -= block
        squares = np.einsum("ij,ij->j", residuals, residuals)
        unexplained = root[i, i] ** 2
        covariances = (residuals[:, i] @ residuals)[others]
        correlations = covariances / np.sqrt(squares[others] * (squares[i] + unexplained))
        loss = float(np.log1p(squares[i] / unexplained))
        regressions.append(
            _Regression(names[i], tuple(names[parents]), names[others], correlations.clip(-1, 1), loss)
        )
    return regressions


def _independence_tests(regressions: list[_Regression], samples: int) -> tuple[IndependenceTest, ...]:
    if not regressions:
        return ()
    sizes = [len(regression.others) for regression in regressions]
    nodes, parents, others, correlations, losses = zip(*regressions)
    dfs = [samples - 2 - len(given) for given in parents]
    r = np.concatenate(correlations)
    with np.errstate(divide="ignore"):
        # One of the others explains no more than all of them; this bound holds where r² rounds to 1.
        drop = np.minimum(-np.log1p(-r * r), np.repeat(losses, sizes))
    log_p = np.concatenate(list(map(log_correlation_tail, np.split(drop, np.cumsum(sizes)), dfs)))
    order = np.argsort(log_p, kind="stable")  # By logarithm, which still ranks p-values that underflow.
    owner = np.repeat(np.arange(len(sizes)), sizes)[order]
    df, p = np.array(dfs)[owner], np.exp(log_p[order])
    fields = (
        np.concatenate(others)[order],
        np.fromiter(nodes, object)[owner],
        np.fromiter(parents, object)[owner],
        r[order],
        np.copysign(np.sqrt(df * np.expm1(drop[order])), r[order]),
        df,
        p,
        np.maximum.accumulate(p * np.arange(len(p), 0, -1)).clip(max=1),
    )
    return tuple(map(IndependenceTest._make, zip(*(column.tolist() for column in fields))))
