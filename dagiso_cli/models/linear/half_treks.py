"""Recovering Λ from Σ over GF(p), by one linear system for each node (Foygel, Draisma and Drton, 2012).

The error of v is uncorrelated with each node that no half-trek from v reaches, and with the error of each
node that is not its sibling. Once that error is known, either gives a linear equation for the edges into v.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from dagiso_cli.budget import keep_time
from dagiso_cli.exact.matrices import Matrix, combination, reduce_into
from dagiso_cli.graphs.graph import Arc, Graph, reachable


class Regressions(NamedTuple):
    """What the half-trek systems find of Λ."""

    coefficients: dict[int, list[int]]
    """For each node that was solved, the coefficients of its parents."""
    conflict: Arc | None
    """Two nodes whose errors covary though they are no siblings. That proves Σ to be off the variety."""
    size: int
    """A bound on all that was tested or found, as a multiple of the size of an entry of Σ."""


def half_trek_ends(graph: Graph) -> list[set[int]]:
    """For each node, those that its error is correlated with."""
    return [reachable(graph.children, [v, *siblings]) for v, siblings in enumerate(graph.siblings)]


def regressions(graph: Graph, sigma: Matrix, prime: int) -> Regressions:
    """Solve all the nodes that can be solved, in a graph without hidden nodes."""
    n = len(graph.nodes)
    coefficients: dict[int, list[int]] = {}
    errors: dict[int, list[int]] = {}  # The covariances of a solved node's error with all nodes.
    sizes: dict[int, int] = {}
    waiting = list(graph.order if graph.is_acyclic else range(n))
    solved = -1
    while solved < len(errors):
        solved = len(errors)
        for v in waiting:
            keep_time()
            parents, siblings = graph.parents[v], set(graph.siblings[v])
            reached = reachable(graph.children, [v, *siblings]) if parents else set()
            # The parents are enough in a bow-free graph. Nodes come before errors, whose degree is higher.
            rows = (
                (sigma[y], 2) if y not in reached else (errors[y], sizes[y] + 2)
                for y in chain(parents, range(n))
                if y not in reached or (y in errors and y not in siblings)
            )
            if found := _solution(rows, (*parents, v), prime):
                coefficients[v], sizes[v] = found
                weights = [(-c, p) for c, p in zip(coefficients[v], parents)]
                for u, row in errors.items():
                    if u not in siblings and (row[v] + sum([c * row[p] for c, p in weights])) % prime:
                        return Regressions(coefficients, (min(u, v), max(u, v)), 0)
                errors[v] = combination(sigma[v], [(c, sigma[p]) for c, p in weights], prime)
        waiting = [v for v in waiting if v not in errors]
    return Regressions(coefficients, None, (sum(sizes.values()) + 2 * n) * n**4)


def _solution(
    rows: Iterable[tuple[list[int], int]], columns: Sequence[int], prime: int
) -> tuple[list[int], int] | None:
    """The last column as a combination of the others, from the first rows that determine it, and its size."""
    k, size = len(columns) - 1, 0
    if not k:
        return [], 0
    pivots: dict[int, list[int]] = {}
    for row, row_size in rows:
        if reduce_into(pivots, [row[c] for c in columns], k, prime):
            size += row_size
            if len(pivots) == k:
                solution = [0] * k
                for j, pivot in reversed(pivots.items()):
                    solution[j] = (pivot[k] - sum([x * y for x, y in zip(pivot, solution)])) % prime
                return solution, size
    return None
