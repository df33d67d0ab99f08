"""Polynomials as dictionaries from monomials to integers."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import starmap
from math import gcd, lcm, prod
from typing import Any, TypeAlias, TypeVar

_V = TypeVar("_V")

TermsIn: TypeAlias = dict[tuple[_V, ...], int]
"""The coefficient of each monomial, which is the sorted tuple of its factors, with repeats."""
Variable: TypeAlias = tuple[int, ...]
"""A coordinate of a model, by its subscripts. The ring says what they mean."""
Pair: TypeAlias = Variable
"""The variable for the covariance of two positions i <= j."""
Monomial: TypeAlias = tuple[Variable, ...]
Terms: TypeAlias = TermsIn[Variable]
"""A polynomial in the coordinates of a model."""
Equation: TypeAlias = TermsIn[int]
"""A polynomial in numbered unknowns, which is to be made zero."""

_FACTOR = re.compile(r"s(?:_?\d+(?:[x_]\d+)*|x)(?:\^\d+)?")
_TERM = re.compile(rf"(-?)\s*\(?([\d/]*)\)?\*?((?:{_FACTOR.pattern}(?:\*(?=s))?)*)(?: ?\+ ?(?=\S)| ?(?=-)|$)")


def pair(i: int, j: int) -> Pair:
    return (i, j) if i <= j else (j, i)


def parse(text: str) -> Terms:
    """Read a line from Macaulay2, with `s1x2`, with or without `*`, and with fractions, which are cleared."""
    return cleared(
        {
            tuple(sorted(factor for name in _FACTOR.findall(factors) for factor in _factor(name))): number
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
    name, _, power = text.partition("^")
    return (tuple([int(subscript) - 1 for subscript in re.findall(r"\d+", name)]),) * int(power or 1)


def cleared(terms: Mapping[Monomial, int | Fraction]) -> Terms:
    """The nonzero terms, times their common denominator."""
    denominator = lcm(*(number.denominator for number in terms.values()))
    return {monomial: int(number * denominator) for monomial, number in terms.items() if number}


def from_flint(polynomial: Any, variables: Sequence[_V]) -> TermsIn[_V]:
    """A flint polynomial over QQ in these sorted variables, times the common denominator of its terms."""
    denominator = lcm(*(int(number.q) for number in polynomial.coeffs()))
    return {
        tuple([x for x, power in zip(variables, powers) if power for _ in range(power)]): int(
            number * denominator
        )
        for powers, number in polynomial.terms()
    }


def primitive(terms: Terms) -> Terms:
    """The multiple with coprime coefficients, in descending order from a positive first term."""
    items = sorted(terms.items(), reverse=True)
    content = gcd(*terms.values()) * (-1 if items and items[0][1] < 0 else 1)
    return dict(items) if content == 1 else {monomial: number // content for monomial, number in items}


def spelled(terms: Terms, variable: Callable[..., str], times: str = "*", power: str = "^{}") -> str:
    """The terms in their order. `variable` takes the subscripts of each factor."""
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


def degree(terms: TermsIn[_V]) -> int:
    return max(map(len, terms), default=0)


def sort_key(terms: Terms) -> tuple[int, Monomial]:
    """By degree, and then by first term."""
    return max(map(len, terms)), max(terms)


def multidegree(terms: Terms) -> tuple[int, ...]:
    """The nodes in any one term, with repeats: the degree in the grading deg σ_ij = e_i + e_j."""
    return tuple(sorted(v for factor in next(iter(terms)) for v in factor))


def value(terms: TermsIn[_V], point: Mapping[_V, int], prime: int) -> int:
    return sum([number * prod(map(point.__getitem__, m)) % prime for m, number in terms.items()]) % prime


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


def dehomogenized(terms: Terms) -> Terms:
    """A homogeneous polynomial with the homogenising variable, which has no subscripts, set to 1."""
    return {tuple(filter(None, monomial)): number for monomial, number in terms.items()}


def times(f: Terms, g: Terms) -> Terms:
    product: Terms = {}
    for m, a in f.items():
        for n, b in g.items():
            monomial = tuple(sorted(m + n))
            product[monomial] = product.get(monomial, 0) + a * b
    return {monomial: number for monomial, number in product.items() if number}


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
