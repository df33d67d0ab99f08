"""Tests of a model's vanishing minors.

A minor vanishes when its rows and columns have a canonical correlation of 0, given the nodes in both. The
least one in the sample has at most the law that it has when the others are 1, which is that of a partial
correlation. So the t-test is exact for an independence, and for the rest it errs on the safe side only.
"""

import math
from collections.abc import Sequence

import numpy as np

from dagiso_cli.fitting.completeness import Minors
from dagiso_cli.fitting.distributions import Floats, holm, log_correlation_tail
from dagiso_cli.fitting.minors import vanishing_minors
from dagiso_cli.fitting.results import IndependenceTest, MinorTest, Table
from dagiso_cli.fitting.sample import Sample
from dagiso_cli.models.model import Model

KEPT = 1000


def minor_tests(model: Model, sample: Sample, alpha: float, top: int | None) -> Table:
    """The `top` worst, or else `KEPT`. `sample` has the model's nodes in order."""
    groups, complete = vanishing_minors(model)
    groups = [group for group in groups if len(group.rows)]
    if not groups:
        return Table((), 0, 0, complete)
    matrix = sample.root.T @ sample.root
    correlations = [least_correlations(matrix, group) for group in groups]
    drops = [-np.log1p(-np.minimum(r * r, 1 - 1e-16)) for r in correlations]
    dfs = [sample.size - 1 - group.rows.shape[1] for group in groups]
    count, kept = sum(map(len, drops)), top or KEPT
    # Holm's procedure stops at the first test that passes, so most p-values are never needed.
    for depth in (kept * 4**k for k in range(count.bit_length())):
        worst = [np.flatnonzero(drop >= np.sort(drop)[-depth:][0] * (1 - 1e-9)) for drop in drops]
        log_p = [log_correlation_tail(drop[some], df) for drop, some, df in zip(drops, worst, dfs)]
        order, p, adjusted = holm(np.concatenate(log_p), count)
        if (violations := int((adjusted[:depth] <= alpha).sum())) < depth:
            break
    owners = np.repeat(np.arange(len(groups)), list(map(len, worst)))[order[:kept]]
    tests = []
    for g, k, p_value, holm_p in zip(owners, np.concatenate(worst)[order], p.tolist(), adjusted.tolist()):
        r, df = float(correlations[g][k]), dfs[g]
        t = math.copysign(math.sqrt(df * math.expm1(drops[g][k])), r)
        tests.append(_named(model.nodes, groups[g], k, (r, t, df, p_value, holm_p)))
    return Table(tuple(tests), count, violations, complete)


def least_correlations(matrix: Floats, minors: Minors) -> Floats:
    """The least partial canonical correlation for each minor; with its sign for an independence."""
    rows, columns, given = minors
    size = rows.shape[1]
    if size == 2 and not given:
        # Tetrads come by the hundred thousand, and their two correlations solve a quadratic equation.
        (a, b), (c, d) = rows.T, columns.T
        ab, cd, ac, ad, bc, bd = (matrix[pair] for pair in ((a, b), (c, d), (a, c), (a, d), (b, c), (b, d)))
        down, across = np.sqrt(1 - ab * ab), np.sqrt(1 - cd * cd)
        bc, bd = (bc - ab * ac) / down, (bd - ab * ad) / down
        ad, bd = (ad - cd * ac) / across, (bd - cd * bc) / across
        tetrads: Floats = abs(np.hypot(ac + bd, ad - bc) - np.hypot(ac - bd, ad + bc)) / 2
        return tetrads
    found = []
    for part in np.array_split(np.arange(len(rows)), 1 + len(rows) * size**2 // 10**6):
        left, right = (np.linalg.cholesky(matrix[s[part, :, None], s[part, None]]) for s in (rows, columns))
        white = np.linalg.solve(left, matrix[rows[part, :, None], columns[part, None]])
        white = np.linalg.solve(right, white.mT)[:, given:, given:]
        found.append(white[:, 0, 0] if size == given + 1 else np.linalg.svdvals(white)[:, -1])
    return np.concatenate(found)


def _named(
    nodes: Sequence[str], minors: Minors, k: int, figures: tuple[float, float, int, float, float]
) -> IndependenceTest | MinorTest:
    rows, columns = minors.rows[k].tolist(), minors.columns[k].tolist()
    given = tuple(nodes[v] for v in rows[: minors.given])
    if len(rows) == minors.given + 1:
        return IndependenceTest(nodes[rows[-1]], nodes[columns[-1]], given, *figures)
    a, b = (tuple(nodes[v] for v in sorted(part)) for part in (rows, columns))
    return MinorTest(a, b, given, *figures)
