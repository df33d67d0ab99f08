"""Polynomials in the covariances, as dictionaries for arithmetic and as the strings that users get."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from math import gcd, lcm
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""The covariance of two positions i <= j."""
Monomial: TypeAlias = tuple[Pair, ...]
"""Its factors, sorted, with repeats."""
Polynomial: TypeAlias = dict[Monomial, int]
Term: TypeAlias = tuple[int, tuple[tuple[int, int, int], ...]]

_TERM = re.compile(
    r"(-?)\s*\(?([\d/]*)\)?\*?((?:s_?\d+[x_]\d+(?:\^\d+)?(?:\*(?=s))?)*)(?: ?\+ ?(?=\S)| ?(?=-)|$)"
)
_FACTOR = re.compile(r"(\d+)[x_](\d+)(?:\^(\d+))?")


def pair(i: int, j: int) -> Pair:
    return (i, j) if i <= j else (j, i)


def parse(text: str) -> Polynomial:
    """Read one of our strings, or Macaulay2's with `s1x2` and fractions, which are cleared."""
    found = {
        tuple(sorted(factor for name in factors.split("*") if name for factor in _factor(name))): number
        for number, factors in _split(text)
    }
    denominator = lcm(*(number.denominator for number in found.values()))
    return {monomial: int(number * denominator) for monomial, number in found.items() if number}


def _split(text: str) -> Iterator[tuple[int | Fraction, str]]:
    start = 0
    while start < len(text):
        match = _TERM.match(text, start)
        if not match or not (match[2] or match[3]):
            raise ValueError(f"not a polynomial in the covariances: {text[:80]}")
        number = match[1] + (match[2] or "1")
        yield Fraction(number) if "/" in number else int(number), match[3]
        start = match.end()


@cache
def _factor(text: str) -> Monomial:
    ((i, j, power),) = _FACTOR.findall(text)
    return ((int(i) - 1, int(j) - 1),) * int(power or 1)


def terms(polynomial: str) -> list[Term]:
    """The coefficient and the factors (i, j, power) of each term, with positions from 0.

    >>> terms("s_1_1*s_2_2 - 3*s_1_2^2")
    [(1, ((0, 0, 1), (1, 1, 1))), (-3, ((0, 1, 2),))]
    """
    return [
        (number, tuple((*factor, power) for factor, power in Counter(monomial).items()))
        for monomial, number in parse(polynomial).items()
    ]


def to_string(polynomial: Polynomial) -> str:
    """The multiple with coprime coefficients and a positive first term, as users get it."""
    monomials = sorted(polynomial, reverse=True)
    content = gcd(*polynomial.values()) * (1 if polynomial[monomials[0]] > 0 else -1)
    parts: list[str] = []
    for monomial in monomials:
        number = polynomial[monomial] // content
        factors = [_power(factor, len(list(copies))) for factor, copies in groupby(monomial)]
        if abs(number) != 1 or not factors:
            factors.insert(0, str(abs(number)))
        parts += " - " if number < 0 else " + ", "*".join(factors)
    return "".join(parts[1:])


@cache
def _power(factor: Pair, exponent: int) -> str:
    return f"s_{factor[0] + 1}_{factor[1] + 1}" + (f"^{exponent}" if exponent > 1 else "")


def in_order(polynomials: Iterable[Polynomial]) -> tuple[str, ...]:
    """The strings, by degree and then by first term."""
    return tuple(map(to_string, sorted(polynomials, key=sort_key)))


def sort_key(polynomial: Polynomial) -> tuple[int, Monomial]:
    return max(map(len, polynomial)), max(polynomial)


def degree(polynomial: str) -> int:
    if "^" in polynomial:
        return max(map(len, parse(polynomial)))
    return max(term.count("s") for term in polynomial.split())


def multidegree(polynomial: Polynomial) -> tuple[int, ...]:
    """The nodes in any one term, with repeats: the degree in the grading deg σ_ij = e_i + e_j."""
    return tuple(sorted(v for factor in next(iter(polynomial)) for v in factor))


def unit_diagonal(polynomial: Polynomial) -> Polynomial:
    """With each σ_ii set to 1. No two terms of one multidegree merge."""
    return {tuple(f for f in monomial if f[0] != f[1]): number for monomial, number in polynomial.items()}


def determinant(
    rows: Sequence[int], columns: Sequence[int], nonzero: Callable[[int, int], bool]
) -> Polynomial:
    """A minor of Σ, expanded, where only the entries that pass `nonzero` count."""
    # Laplace expansion, keeping one partial sum for each set of unused columns.
    partial: dict[tuple[int, ...], Polynomial] = {tuple(columns): {(): 1}}
    for i in rows:
        extended: dict[tuple[int, ...], Polynomial] = {}
        for unused, polynomial in partial.items():
            for k, j in enumerate(unused):
                if nonzero(i, j):
                    total = extended.setdefault(unused[:k] + unused[k + 1 :], {})
                    for monomial, number in polynomial.items():
                        product = tuple(sorted((*monomial, pair(i, j))))
                        total[product] = total.get(product, 0) + (-number if k % 2 else number)
        partial = extended
    return {monomial: number for monomial, number in partial.get((), {}).items() if number}
