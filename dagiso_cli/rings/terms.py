"""Arithmetic on the terms of polynomials in the covariances, which are dictionaries on positions."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import starmap
from math import gcd, lcm, prod
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""The covariance of two positions i <= j."""
Monomial: TypeAlias = tuple[Pair, ...]
"""Its factors, sorted, with repeats."""
Terms: TypeAlias = dict[Monomial, int]

_TERM = re.compile(
    r"(-?)\s*\(?([\d/]*)\)?\*?((?:s_?\d+[x_]\d+(?:\^\d+)?(?:\*(?=s))?)*)(?: ?\+ ?(?=\S)| ?(?=-)|$)"
)
_FACTOR = re.compile(r"(\d+)[x_](\d+)(?:\^(\d+))?")


def pair(i: int, j: int) -> Pair:
    return (i, j) if i <= j else (j, i)


def parse(text: str) -> Terms:
    """Read a line from Macaulay2, with `s1x2` and fractions, which are cleared."""
    return cleared(
        {
            tuple(sorted(factor for name in factors.split("*") if name for factor in _factor(name))): number
            for number, factors in _split(text)
        }
    )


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


def cleared(terms: Mapping[Monomial, int | Fraction]) -> Terms:
    """The nonzero terms, times their common denominator."""
    denominator = lcm(*(number.denominator for number in terms.values()))
    return {monomial: int(number * denominator) for monomial, number in terms.items() if number}


def primitive(terms: Terms) -> Terms:
    """The multiple with coprime coefficients, in descending order from a positive first term."""
    items = sorted(terms.items(), reverse=True)
    content = gcd(*terms.values()) * (-1 if items and items[0][1] < 0 else 1)
    return dict(items) if content == 1 else {monomial: number // content for monomial, number in items}


def spelled(terms: Terms, variable: Callable[[int, int], str], times: str = "*", power: str = "^{}") -> str:
    """The terms in their order, with `variable(i, j)` for each covariance."""
    text = ""
    for monomial, number in terms.items():
        if len(set(monomial)) == len(monomial):
            product = times.join(starmap(variable, monomial))
        else:
            product = times.join(
                [variable(*p) + power.format(k) * (k > 1) for p, k in Counter(monomial).items()]
            )
        if not product or (number != 1 and number != -1):
            product = f"{abs(number)}{times if product else ''}{product}"
        text += (" - " if number < 0 else " + ") + product
    return text[3:] if text[1:2] == "+" else "-" + text[3:] if text else "0"


def degree(terms: Terms) -> int:
    return max(map(len, terms), default=0)


def sort_key(terms: Terms) -> tuple[int, Monomial]:
    """By degree, and then by first term."""
    return max(map(len, terms)), max(terms)


def multidegree(terms: Terms) -> tuple[int, ...]:
    """The nodes in any one term, with repeats: the degree in the grading deg σ_ij = e_i + e_j."""
    return tuple(sorted(v for factor in next(iter(terms)) for v in factor))


def value(terms: Terms, sigma: Mapping[Pair, int], prime: int) -> int:
    return sum([number * prod(map(sigma.__getitem__, m)) % prime for m, number in terms.items()]) % prime


def renamed(terms: Terms, image: Sequence[int] | Mapping[int, int]) -> Terms:
    """With each position v moved to `image[v]`. The terms keep their order."""
    found: Terms = {}
    for monomial, number in terms.items():
        factors = []
        for i, j in monomial:
            a, b = image[i], image[j]
            factors.append((a, b) if a <= b else (b, a))
        factors.sort()
        found[tuple(factors)] = number
    return found


def unit_diagonal(terms: Terms) -> Terms:
    """With each σ_ii set to 1."""
    found: Terms = {}
    for monomial, number in terms.items():
        rest = tuple([factor for factor in monomial if factor[0] != factor[1]])
        found[rest] = found.get(rest, 0) + number
    return {monomial: number for monomial, number in found.items() if number}


def homogeneous_parts(terms: Terms, correlation: bool = False) -> list[Terms]:
    """Polynomials of one multidegree each, which all vanish on a model exactly when this one does.

    Scaling a variable keeps a model. With `correlation` only its sign can change, so the terms fall apart
    by the parity of their multidegree, and variances fill up the rest.
    """
    groups: dict[frozenset[object], list[tuple[Monomial, int, Counter[int]]]] = {}
    for monomial, number in (unit_diagonal(terms) if correlation else terms).items():
        counts = Counter([v for factor in monomial for v in factor])
        key = frozenset([v for v, k in counts.items() if k % 2] if correlation else counts.items())
        groups.setdefault(key, []).append((monomial, number, counts))
    if not correlation:
        return [{monomial: number for monomial, number, _ in group} for group in groups.values()]
    parts = []
    for group in groups.values():
        most = Counter[int]()
        for _, _, counts in group:
            most |= counts
        parts.append(
            {
                tuple(sorted([*m, *[(v, v) for v in list((most - counts).elements())[::2]]])): number
                for m, number, counts in group
            }
        )
    return parts


def determinant(
    rows: Sequence[int], columns: Sequence[int], nonzero: Callable[[int, int], bool] = lambda i, j: True
) -> Terms:
    """A minor of Σ, expanded, where only the entries that pass `nonzero` count."""
    # Laplace expansion, keeping one partial sum for each set of unused columns.
    partial: dict[tuple[int, ...], Terms] = {tuple(columns): {(): 1}}
    for i in rows:
        extended: dict[tuple[int, ...], Terms] = {}
        for unused, terms in partial.items():
            for k, j in enumerate(unused):
                if nonzero(i, j):
                    total = extended.setdefault(unused[:k] + unused[k + 1 :], {})
                    for monomial, number in terms.items():
                        product = tuple(sorted((*monomial, pair(i, j))))
                        total[product] = total.get(product, 0) + (-number if k % 2 else number)
        partial = extended
    return {monomial: number for monomial, number in partial.get((), {}).items() if number}
