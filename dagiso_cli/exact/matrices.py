"""Matrices over GF(p), as lists of rows and as flint's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, TypeAlias

from dagiso_cli import lazy
from dagiso_cli.budget import keep_time
from dagiso_cli.errors import InputError

Matrix: TypeAlias = list[list[int]]

DEFAULT_PRIME = 2**31 - 1


def check_prime(prime: int) -> None:
    """Refuse a modulus that gives no field."""
    if prime == DEFAULT_PRIME:
        return
    if not 2 <= prime < 2**64 or not lazy.flint.fmpz(prime).is_prime():
        raise InputError(f"the modulus must be a prime below 2^64, such as 101 or {DEFAULT_PRIME}")


def reduce_into(basis: dict[int, list[int]], row: list[int], width: int, prime: int) -> int:
    """Reduce a row by an echelon basis, and add it if one of its first `width` entries is left.

    The basis has its monic rows by their pivot columns. The result is the new pivot before scaling, or 0.
    This serves small systems, for which importing flint would cost more than the whole command.
    """
    for column, pivot in basis.items():
        if factor := row[column] % prime:
            row = [x - factor * y for x, y in zip(row, pivot)]
    for column in range(width):
        if lead := row[column] % prime:
            inverse = pow(lead, -1, prime)
            basis[column] = [x * inverse % prime for x in row]
            return lead
    return 0


def minor(sigma: Matrix, rows: Sequence[int], columns: Sequence[int], prime: int) -> int:
    """The determinant of a square submatrix."""
    if len(rows) == 1:  # Most minors are this small, and then need no inverse.
        return sigma[rows[0]][columns[0]] % prime
    if len(rows) == 2:
        (a, b), (c, d) = [[sigma[i][j] for j in columns] for i in rows]
        return (a * d - b * c) % prime
    basis: dict[int, list[int]] = {}
    determinant = 1
    for i in rows:
        determinant *= reduce_into(basis, [sigma[i][j] for j in columns], len(columns), prime)
        if not determinant:
            return 0
    inversions = sum([a > b for a, b in combinations(basis, 2)])
    return (-determinant if inversions % 2 else determinant) % prime


def combination(first: list[int], terms: Iterable[tuple[int, list[int]]], prime: int) -> list[int]:
    """A row plus multiples of others."""
    keep_time()
    total = first
    for factor, row in terms:
        total = [x + factor * y if y else x for x, y in zip(total, row)]
    return total if total is first else [x % prime for x in total]


def residue(number: Any, prime: int) -> int:
    """An integer or a fraction, Python's or flint's, as an element of GF(p)."""
    if not number.denominator % prime:
        raise InputError(f"dagiso calculates modulo {prime}, so it cannot take {number}; round that value")
    return int(number.numerator) * pow(int(number.denominator), -1, prime) % prime


def field_matrix(rows: Matrix, prime: int, shape: tuple[int, int] | None = None) -> Any:
    """A flint matrix, modulo a prime of any size. With a `shape` in place of rows, it is zero."""
    keep_time()
    arguments = shape or (rows,)
    if prime < 2**64:
        return lazy.flint.nmod_mat(*arguments, prime)
    return lazy.flint.fmpz_mod_mat(*arguments, lazy.flint.fmpz_mod_ctx(prime))


def integers(matrix: Any) -> Matrix:
    """The rows of a flint matrix."""
    keep_time()
    return [list(map(int, row)) for row in matrix.tolist()]


def pivots(echelon: Any, rank: int) -> Iterator[int]:
    """The pivot columns of a flint matrix in echelon form."""
    column = 0
    for row in range(rank):
        while not echelon[row, column]:
            column += 1
        yield column


def nullspace(matrix: Any) -> Matrix:
    keep_time()
    columns, nullity = matrix.nullspace()
    return [[int(columns[r, c]) for r in range(matrix.ncols())] for c in range(nullity)]
