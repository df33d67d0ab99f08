"""Minors, independences and correlations, on any model whose coordinates are covariances."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod

from dagiso_cli.errors import InputError
from dagiso_cli.exact.matrices import Matrix, field_matrix, minor, pivots
from dagiso_cli.exact.primes import WORD
from dagiso_cli.exact.terms import Terms, determinant, pair, times
from dagiso_cli.ideals.general.claims import EFFORT, Answer, decided, random_points, seed_of, vanishing
from dagiso_cli.models.model import AnyModel, Point

_LARGEST_EXPANDED = 7
_POINTS_FOR_A_SQUARE = 64  # At each, a product that is no square shows it with a chance of a half.


def vanishing_minor(model: AnyModel, rows: Sequence[int], columns: Sequence[int]) -> Answer:
    size, seed = (
        len(rows) * (model.size + len(rows).bit_length()),
        seed_of({(tuple(rows), tuple(columns)): 1}),
    )
    return decided(
        lambda point: (
            not minor(_block(point, rows, columns), range(len(rows)), range(len(rows)), point.prime)
        ),
        lambda: model.decide(determinant(rows, columns), EFFORT) if len(rows) <= _LARGEST_EXPANDED else None,
        random_points(model, size, seed),
    )


def independence(model: AnyModel, a: int, b: int, given: Sequence[int]) -> Answer:
    """Whether the partial covariance of two nodes is zero.

    A variance that is fixed at 0 can make some of `given` functions of the others. Those are left out.
    """
    point = model.random_point(WORD)
    basis = (
        [given[k] for k in pivots(*field_matrix(_block(point, given, given), point.prime).rref())]
        if given
        else []
    )
    answer = vanishing_minor(model, [a, *basis], [b, *basis])
    for v in (v for v in given if v not in basis):
        is_function = vanishing_minor(model, [v, *basis], [v, *basis])
        answer = answer._replace(proved=answer.proved and is_function.holds and is_function.proved)
    return answer


def vanishing_in_correlations(model: AnyModel, terms: Terms) -> Answer:
    """Whether a polynomial is zero when each of its variables is a correlation.

    It is a sum of polynomials in the covariances, each over the square root of a product of variances.
    Distinct square roots are linearly independent, so each of those polynomials must vanish.
    """
    nodes = sorted({v for monomial in terms for factor in monomial for v in factor})
    point = model.random_point(WORD).coordinates
    for v in (v for v in nodes if (v, v) not in model.variables):
        raise InputError(f"the variance of {model.nodes[v]} is zero on the model, so it has no correlations")
    # Nodes with equal variances share a square root.
    same = {v: next(u for u in nodes if point[u, u] == point[v, v]) for v in nodes}
    equalities = [vanishing(model, {((u, u),): 1, ((v, v),): -1}) for v, u in same.items() if u != v]
    parts = dict(_by_square_root(terms, same))
    answers = {root: vanishing(model, part) for root, part in parts.items()}
    failed = [root for root, answer in answers.items() if not answer.holds]
    if not all(answer.holds for answer in equalities) or not all(
        _is_no_square(model, failed[0] ^ other) for other in failed[1:]
    ):
        raise InputError(
            "the constraints relate the square roots of these variances, so a claim about their correlations"
            " cannot be decided; write it in the covariances"
        )
    answer = answers[failed[0]] if failed else min(answers.values(), key=lambda answer: answer.proved)
    return answer._replace(proved=answer.proved and all(equality.proved for equality in equalities))


def zero_partial_covariances(model: AnyModel, point: Point) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Each a, b and C for which the partial covariance of a and b given C is zero at the point."""
    nodes, prime = range(len(model.nodes)), point.prime
    stack: list[tuple[tuple[int, ...], Matrix]] = [((), _block(point, nodes, nodes))]
    while stack:
        given, sigma = stack.pop()
        pairs = combinations([v for v in nodes if v not in given], 2)
        yield from ((a, b, given) for a, b in pairs if not sigma[a][b])
        for c in nodes[given[-1] + 1 if given else 0 :]:
            inverse = pow(sigma[c][c], -1, prime) if sigma[c][c] else 0
            slopes = [row[c] * inverse % prime for row in sigma]
            residual = [
                [(x - slope * y) % prime for x, y in zip(row, sigma[c])] for row, slope in zip(sigma, slopes)
            ]
            stack.append(((*given, c), residual))


def _block(point: Point, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
    return [[point.coordinates[pair(i, j)] for j in columns] for i in rows]


def _by_square_root(terms: Terms, same: dict[int, int]) -> Iterator[tuple[frozenset[int], Terms]]:
    """The nodes whose variances stand under a root, and the polynomial that it divides, times variances."""
    ends = {monomial: [same[v] for factor in monomial for v in factor] for monomial in terms}
    most = {u: max(some.count(u) // 2 for some in ends.values()) for u in set(same.values())}
    parts: dict[frozenset[int], Terms] = {}
    for monomial, some in ends.items():
        variances = tuple((u, u) for u, power in most.items() for _ in range(power - some.count(u) // 2))
        part = parts.setdefault(frozenset(u for u in most if some.count(u) % 2), {})
        part |= times({monomial: terms[monomial]}, {variances: 1})
    return iter(parts.items())


def _is_no_square(model: AnyModel, nodes: frozenset[int]) -> bool:
    """True if the product of these variances is proved to be no square of a function of the parameters."""
    points = (model.random_point(WORD, 0, draw) for draw in range(_POINTS_FOR_A_SQUARE))
    return any(
        pow(prod(point.coordinates[v, v] for v in nodes), point.prime // 2, point.prime) > 1
        for point in points
    )
