"""Arithmetic outside Macaulay2, against SymPy and exact points of the model."""

from random import Random

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from ideals.referee import evaluate, integer_covariance, rank
from zoo import VERMA, random_dag

from dagiso_cli.api.ideals import vanishing_ideal
from dagiso_cli.budget import Budget
from dagiso_cli.exact.polynomial import by_position
from dagiso_cli.exact.terms import determinant, pair, parse, primitive, spelled
from dagiso_cli.ideals.general.cone import read
from dagiso_cli.ideals.macaulay2 import engine
from dagiso_cli.ideals.macaulay2.scripts import render, ring_values
from dagiso_cli.models.linear.membership import Membership

_pairs = st.builds(pair, st.integers(0, 11), st.integers(0, 11))
_monomials = st.lists(_pairs, max_size=4).map(lambda factors: tuple(sorted(factors)))
polynomials = st.dictionaries(_monomials, st.integers(-(10**30), 10**30).filter(bool), min_size=1, max_size=5)


def to_string(terms):
    return spelled(primitive(terms), by_position("s"))


def expression(polynomial):
    return sum(
        c * sympy.prod(sympy.Symbol(f"s_{i + 1}_{j + 1}") for i, j in m) for m, c in polynomial.items()
    )


@given(polynomials)
def test_a_string_is_a_constant_multiple_and_reads_back(polynomial):
    text = to_string(polynomial)
    back = parse(text)
    assert sympy.sympify(text) == expression(back)
    first = max(polynomial)
    assert {m: c * polynomial[first] for m, c in back.items()} == {
        m: c * back[first] for m, c in polynomial.items()
    }


def test_macaulay2s_fractions_are_cleared():
    assert to_string(parse("-(1/2)*s1x2^2+(2/3)*s1x1*s10x12-1")) == "3*s_1_2^2 - 4*s_1_1*s_10_12 + 6"


def test_a_long_polynomial_comes_back_from_macaulay2_as_it_went():
    """`()` is the homogenising variable, and `(1,)` one with a single subscript."""
    rng, variables = Random(0), [(), (1,), (0, 1), (9, 11), (1, 0, 1)]
    f = {tuple(sorted(rng.choices(variables, k=12))): rng.randint(-(10**20), 10**20) or 1 for _ in range(500)}
    f[min(f)] = 1
    (found,) = read(engine.run(render("minimal", generators=[f], **ring_values([f])), Budget())).terms
    assert len(f) > 200 and primitive(found) == primitive(f)


@pytest.mark.parametrize("text", ["s1x2+", "s1x2*y0", "s1x2-s1x3GC Warning", "s1x", "s1x2*"])
def test_a_damaged_line_is_no_polynomial(text):
    with pytest.raises(ValueError, match="not a polynomial"):
        parse(text)


@pytest.mark.parametrize("seed", range(5))
def test_determinants(seed):
    rng = Random(seed)
    rows, columns = rng.sample(range(5), 3), rng.sample(range(5), 3)
    entries = [[expression({(pair(i, j),): int(i + j != 3)}) for j in columns] for i in rows]
    assert (
        expression(determinant(rows, columns, lambda i, j: i + j != 3))
        == sympy.Matrix(entries).det().expand()
    )


def test_a_minor_is_a_member_exactly_when_the_rank_drops():
    rng, answers = Random(0), set()
    for _ in range(30):
        dag = random_dag(rng, 7, rng.randint(5, 12))
        sigma, ideal = integer_covariance(dag, rng), Membership(dag)
        for size in [1, 2, 3, 4] * 4:
            rows, columns = rng.sample(range(7), size), rng.sample(range(7), size)
            member = determinant(rows, columns) in ideal
            assert member == (rank(sigma, rows, columns) < size), (dag, rows, columns)
            answers.add((size, member))
    assert len(answers) == 8


def test_near_misses_are_no_members():
    sigma, ideal = integer_covariance(VERMA, Random(0)), Membership(VERMA)
    assert {} in ideal and {(): 1} not in ideal
    for f in map(parse, vanishing_ideal(VERMA).generators):
        assert f in ideal
        for monomial in f:
            changed = f | {monomial: 2 * f[monomial]}
            assert (changed in ideal) == (evaluate(to_string(changed), sigma) == 0)
