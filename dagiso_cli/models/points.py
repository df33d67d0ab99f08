"""Points of a model over GF(p), and the minors that tell whether a matrix is one."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, TypeAlias

from dagiso_cli import lazy
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.independence import sorted_relations

Matrix: TypeAlias = list[list[int]]

DEFAULT_PRIME = 2**31 - 1


def check_prime(prime: int) -> None:
    """Refuse a modulus that gives no field."""
    if prime == DEFAULT_PRIME:
        return
    if not 2 <= prime < 2**64 or not lazy.flint.fmpz(prime).is_prime():
        raise InputError(f"the modulus must be a prime below 2^64, such as 101 or {DEFAULT_PRIME}")


def covariance_point(dag: Dag, prime: int, rng: Random) -> Matrix:
    """The covariance matrix at uniform edge weights and error variances. It never needs a second try."""
    sigma = [[0] * len(dag.nodes) for _ in dag.nodes]
    for rank, i in enumerate(dag.order):
        weights = [(k, rng.randrange(prime)) for k in dag.parents[i]]
        for j in dag.order[:rank]:
            sigma[i][j] = sigma[j][i] = sum([w * sigma[k][j] for k, w in weights]) % prime
        sigma[i][i] = (sum([w * sigma[k][i] for k, w in weights]) + rng.randrange(prime)) % prime
    return sigma


def correlation_point(dag: Dag, prime: int, rng: Random) -> Matrix:
    """The paper's sample: a unit diagonal, uniform entries on the edges, and the rest solved for.

    It is drawn again whenever the minor of some node's parents is zero.
    """
    n = len(dag.nodes)
    while True:
        sigma = [[int(i == j) for j in range(n)] for i in range(n)]
        for i, j in dag.arcs:
            sigma[i][j] = sigma[j][i] = rng.randrange(prime)
        for (j,), (i,), given in sorted_relations(dag):
            # The relation is linear in sigma[i][j], which is still zero, with this coefficient.
            coefficient = minor(sigma, given, given, prime)
            if not coefficient:
                break
            rest = minor(sigma, (i, *given), (j, *given), prime)
            sigma[i][j] = sigma[j][i] = -rest * pow(coefficient, -1, prime) % prime
        else:
            return sigma


def minor(sigma: Matrix, rows: Sequence[int], columns: Sequence[int], prime: int) -> int:
    """The determinant of a square submatrix. These are too small to repay importing flint."""
    block = [[sigma[i][j] for j in columns] for i in rows]
    determinant = 1
    while len(block) > 1:
        r = next((r for r, row in enumerate(block) if row[0]), None)
        if r is None:
            return 0
        pivot, *top = block.pop(r)
        determinant *= -pivot if r % 2 else pivot
        inverse = pow(pivot, -1, prime)
        block = [[(x - row[0] * inverse * y) % prime for x, y in zip(row[1:], top)] for row in block]
    return determinant * (block[0][0] if block else 1) % prime


def combination(first: list[int], terms: Iterable[tuple[int, list[int]]], prime: int) -> list[int]:
    """A row plus multiples of others."""
    total = first
    for factor, row in terms:
        total = [x + factor * y if y else x for x, y in zip(total, row)]
    return total if total is first else [x % prime for x in total]


def field_matrix(rows: Matrix, prime: int) -> Any:
    """A flint matrix, modulo a prime of any size."""
    if prime < 2**64:
        return lazy.flint.nmod_mat(rows, prime)
    return lazy.flint.fmpz_mod_mat(rows, lazy.flint.fmpz_mod_ctx(prime))


def integers(matrix: Any) -> Matrix:
    """The rows of a flint matrix."""
    return [list(map(int, row)) for row in matrix.tolist()]
