import random
from fractions import Fraction

import networkx
import numpy as np
import pandas
import pyarrow
import pytest
import sympy
from scipy import stats
from zoo import EXAMPLE_2, all_dags, chain, random_dag

from dagiso_cli import fit
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.independence import sorted_relations

NOISE = np.random.default_rng(0).normal(size=(30, 4))
COLUMNS = dict(zip("1234", NOISE.T))


def simulate(dag, rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, len(dag.nodes)))
    for v in dag.order:
        x[:, v] += x[:, list(dag.parents[v])] @ rng.uniform(-1, 1, len(dag.parents[v])) + rng.normal()
    return x


def residual(x, v, given):
    design = np.c_[np.ones(len(x)), x[:, list(given)]]
    return x[:, v] - design @ np.linalg.lstsq(design, x[:, v])[0]


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_plain_regressions(seed):
    rng = random.Random(seed)
    p = rng.randint(3, 9)
    dag, n = random_dag(rng, p, rng.randint(0, p - 1) * (p - 1) // 2), p + rng.choice([1, 5, 200])
    x = simulate(random_dag(rng, p, p), n, seed)
    result = fit(dag, x)

    fitted = sum(np.log(residual(x, v, dag.parents[v]).var()) for v in range(p))
    assert result.deviance == pytest.approx(n * (fitted - np.linalg.slogdet(np.cov(x.T, bias=True))[1]))
    assert result.df == p * (p - 1) // 2 - len(dag.arcs) == len(result.tests)
    assert result.chi_square_p_value == pytest.approx(
        stats.chi2.sf(result.deviance, result.df), abs=0, rel=1e-8
    )
    tests = {test[:3]: test for test in result.tests}
    for (a,), (b,), given in sorted_relations(dag):
        test = tests[dag.nodes[a], dag.nodes[b], tuple(dag.nodes[v] for v in given)]
        r = np.corrcoef(residual(x, a, given), residual(x, b, given))[0, 1]
        df = n - 2 - len(given)
        t = r * np.sqrt(df / (1 - r * r))
        assert test[3:7] == pytest.approx((r, t, df, 2 * stats.t.sf(abs(t), df)), rel=1e-7, abs=0)
    ps = [test.p_value for test in result.tests]
    assert ps == sorted(ps)
    assert result.violations == sum(test.adjusted_p_value <= 0.05 for test in result.tests)
    holm = [min(1, max((len(ps) - j) * ps[j] for j in range(i + 1))) for i in range(len(ps))]
    assert [test.adjusted_p_value for test in result.tests] == pytest.approx(holm)


@pytest.mark.parametrize(
    ("p", "rows", "runs"),
    [
        (8, 9, 400),
        pytest.param(12, 25, 500, marks=pytest.mark.sweep),
        pytest.param(30, 35, 3000, marks=pytest.mark.sweep),
    ],
)
def test_rejects_at_the_stated_rate_where_the_chi_square_does_not(p, rows, runs):
    dag = random_dag(random.Random(p), p, p)
    fits = (fit(dag, simulate(dag, rows, seed)) for seed in range(runs))
    exact, plain, holm = np.array([(f.p_value, f.chi_square_p_value, f.tests[0][-1]) for f in fits]).T
    assert stats.kstest(exact, "uniform").pvalue > 0.01
    assert stats.binomtest(sum(exact <= 0.05), runs, 0.05).pvalue > 0.01
    assert stats.binomtest(sum(holm <= 0.05), runs, 0.05, alternative="greater").pvalue > 0.01
    assert np.mean(plain <= 0.05) > 0.25


def test_equivalent_dags_give_the_same_test():
    models = {}
    for dag in all_dags(4):
        skeleton = frozenset(map(frozenset, dag.arcs))
        colliders = {
            (a, v, b)
            for v, up in enumerate(dag.parents)
            for a in up
            for b in up
            if {a, b} not in skeleton and a < b
        }
        result = fit(dag, NOISE[:7])
        found = result.deviance, result.df, result.p_value
        assert found == pytest.approx(models.setdefault((skeleton, frozenset(colliders)), found), rel=1e-10)
    assert len(models) == 185


def test_a_complete_graph_is_never_rejected():
    result = fit(Dag([("1", "2")]), COLUMNS)
    assert (result.deviance, result.df, result.p_value, result.rejected, result.tests) == (0, 0, 1, False, ())


@pytest.mark.parametrize(
    ("scale", "offset"),
    [([1e-300, 1e300, 1e-160, 1e160], 0), (2.0**-1070, 0), (1, [1e15, -1e14, 0, 1e9]), (-3, 2.0**45)],
)
def test_units_and_offsets_change_nothing(scale, offset):
    x = np.round(1000 * NOISE)
    moved, plain = fit(EXAMPLE_2, x * scale + offset), fit(EXAMPLE_2, x)
    assert moved.deviance == pytest.approx(plain.deviance, rel=1e-11)
    shift = 30 * np.log(abs(np.ones(4) * scale)).sum()
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood - shift, rel=1e-6)


def test_nearly_collinear_columns_agree_with_exact_arithmetic():
    x = NOISE[:12, :3].copy()
    x[:, 1] = x[:, 0] + 1e-9 * x[:, 1]
    x[:, 2] = x[:, 1] + 1e-9 * x[:, 2]
    centred = (sympy.eye(12) - sympy.ones(12) / 12) * sympy.Matrix([list(map(Fraction, row)) for row in x])
    s = centred.T * centred
    ratio = s[:2, :2].det() * s[1:, 1:].det() / (s[1, 1] * s.det())
    assert fit(chain(3), x).deviance == pytest.approx(12 * np.log(float(ratio)), rel=1e-5)


def test_a_correlation_that_rounds_to_one_stays_finite():
    x = np.c_[NOISE[:, 0], NOISE[:, 0] + 1e-11 * NOISE[:, 1]]
    result = fit(Dag(nodes="12"), x)
    assert np.isfinite(result.tests[0].t)
    assert result.tests[0].p_value == pytest.approx(result.p_value, rel=1e-6, abs=0)


FRAME = pandas.DataFrame({"note": "text", **{k: COLUMNS[k] for k in "4213"}})
COVARIANCE = FRAME.cov(numeric_only=True)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (NOISE.tolist(), {}),
        (NOISE[:, ::-1], {"columns": "4321"}),
        ({**COLUMNS, "other": None}, {}),
        ({int(k): list(v) for k, v in COLUMNS.items()}, {}),
        (FRAME, {}),
        (FRAME.convert_dtypes(), {}),
        (pyarrow.table(COLUMNS), {}),
        (FRAME.to_records(), {}),
        (np.cov(NOISE.T), {"samples": 30}),
        (np.corrcoef(NOISE.T), {"samples": np.int64(30)}),
        (COVARIANCE, {"samples": 30}),
        (COVARIANCE.iloc[::-1], {"samples": 30}),
        (np.r_[NOISE, [[1, np.nan, 2, 3]]], {"drop_incomplete": True}),
        (np.ma.masked_equal(np.r_[NOISE, [[1, -99, 2, 3]]], -99), {"drop_incomplete": True}),
    ],
)
def test_every_form_of_data_gives_the_same_fit(data, options):
    result = fit(networkx.DiGraph([(1, 2), (2, 3), (3, 4), (2, 4)]), data, **options)
    assert result.p_value == pytest.approx(fit(EXAMPLE_2, NOISE).p_value, rel=1e-10)
    assert result.dropped_rows == ("drop_incomplete" in options)


@pytest.mark.parametrize("graph", ["a->b->c, d", "b->c, a->b, d", Dag([("a", "b"), ("b", "c"), ("c", "d")])])
def test_an_array_is_not_matched_by_first_mention(graph):
    with pytest.raises(InputError, match="columns, a list of a, b, c, d"):
        fit(graph, NOISE)


@pytest.mark.parametrize(
    "graph", ["3->4, 2->3, 1->2", "x9->x10, x8->x9, x7->x8", Dag(["dc", "cb", "ba"], "dcba")]
)
def test_an_array_follows_numbers_or_a_declared_order(graph):
    assert fit(graph, NOISE).p_value == pytest.approx(fit(chain(4), COLUMNS).p_value)


@pytest.mark.filterwarnings("ignore:.*oriented")
@pytest.mark.parametrize("ways", [("1->2->3, 1->4", "1->4, 2->3, 1->2"), ("1--2--3, 2--4", "4--2, 3--2--1")])
def test_the_table_does_not_depend_on_the_typing(ways):
    first, second = (fit(graph, COLUMNS) for graph in ways)
    assert (first.tests, first.coefficients) == (second.tests, second.coefficients)


def test_coefficients_are_those_of_least_squares():
    x = NOISE * [1, 10, 100, 1000]
    found = {c[1:3]: c for c in fit(EXAMPLE_2, x).coefficients}
    line = stats.linregress(x[:, 0], x[:, 1])
    assert found["1", "2"][3:6] == pytest.approx((line.slope, line.stderr * np.sqrt(28 / 30), line.rvalue))
    variance = residual(x, 3, [1, 2]).var()
    assert found["4", "4"][3:5] == pytest.approx((variance, variance * np.sqrt(2 / 30)))


def test_the_callers_data_are_left_alone():
    x = NOISE.T.copy()
    fit(EXAMPLE_2, x.T)
    assert (x == NOISE.T).all()


def changed(value):
    return {**COLUMNS, "3": [*NOISE[:5, 2], value, *NOISE[6:, 2]]}


INDEFINITE = [[1, 0.9, 0, 0.9], [0.9, 1, 0, -0.9], [0, 0, 1, 0], [0.9, -0.9, 0, 1]]
SUMMED = np.c_[NOISE[:, :3], NOISE[:, 0] - 3 * NOISE[:, 2]]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (NOISE[:4], {}, "too few rows: 4;.* at least 5"),
        (NOISE[:, :3], {}, "3 columns for 4 names"),
        (NOISE[0], {}, "two-dimensional"),
        ("data.csv", {}, "read_data reads a file"),
        ([[1, 2], [3]], {}, "differ in length"),
        (FRAME.drop(columns="3"), {}, "no column for 3"),
        (FRAME.rename(columns={"note": "3"}), {}, "2 columns are named 3"),
        (FRAME, {"columns": "1234"}, "their own names"),
        ({**COLUMNS, "3": NOISE[1:, 2]}, {}, "column 3 has 29 values"),
        ({**COLUMNS, "3": 7}, {}, "column 3 must be a sequence"),
        (changed([1, 2]), {}, "index 5, column 3: .* is not a number"),
        (changed(None), {}, "index 5, column 3: missing.*drop_incomplete=True"),
        (changed(pandas.NA), {}, "index 5, column 3: missing"),
        (changed(np.inf), {"drop_incomplete": True}, "index 5, column 3: .*infinite"),
        (changed("many"), {}, "index 5, column 3: 'many' is not a number"),
        (changed(1j), {}, "column 3: .* is not a number"),
        ({**COLUMNS, "3": np.full(30, 0.1)}, {}, "column 3 is constant"),
        ({**COLUMNS, "3": 1 + 1e-15 * NOISE[:, 2]}, {}, "column 3 varies only in its last digits"),
        (SUMMED, {}, "4 is a linear function of 1, 3,"),
        (SUMMED + 1e9, {}, "4 is a linear function of 1, 3,"),
        (np.cov(SUMMED.T), {"samples": 30}, "4 is a linear function of 1, 3,"),
        (INDEFINITE, {"samples": 30}, "block of 1, 2, 4 is not positive definite"),
        (np.triu(np.ones((4, 4))), {"samples": 30}, "not symmetric: 1 and 2"),
        (-np.eye(4), {"samples": 30}, "variance of 1 is -1"),
        (np.eye(4), {"samples": 4}, "too few samples"),
        (np.eye(4), {"samples": 30.5}, "whole number"),
        (NOISE, {"samples": 30}, "square covariance matrix"),
        (FRAME.assign(note=NOISE[::-1, 0]).cov(), {}, "this is a covariance matrix"),
        (NOISE, {"alpha": 5}, "alpha"),
        (NOISE, {"alpha": np.nan}, "alpha"),
    ],
)
def test_bad_data_are_named(data, options, message):
    with pytest.raises(InputError, match=message):
        fit(EXAMPLE_2, data, **options)


def test_a_huge_graph_is_refused():
    with pytest.raises(InputError, match="at most 2000"):
        fit(chain(2001), {})
