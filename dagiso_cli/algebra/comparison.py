"""Theorem 2: two DAGs are isomorphic when a relabelling carries one vanishing ideal onto the other."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, permutations

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.algebra.vanishing import vanishing_ideals
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.rings.terms import Polynomial, multidegree, parse

MAX_NODES = 8


def ideal_relabelling(g: Dag, h: Dag, keep_labels: bool = False) -> tuple[int, ...] | None:
    """The position in h of each node of g, under which their ideals are equal. They have as many nodes."""
    n = len(g.nodes)
    if n > MAX_NODES:
        raise InputError(f"{n} nodes, and the limit for --method ideal is {MAX_NODES}; use --method exact")
    with Macaulay2(Budget()) as engine:
        first, second = ([parse(f) for f in ideal.generators] for ideal in vanishing_ideals([g, h]))
        # With as many minimal generators in each multidegree, one containment proves equality.
        candidates = _matching_multidegrees(
            first, second, islice(permutations(range(n)), 1 if keep_labels else None)
        )
        values = matrix_values(h, correlation=False) | {"first": first, "second": second}
        while some := list(islice(candidates, 100)):
            for _, text in engine.run(render("comparison", standalone=False, candidates=some, **values)):
                return tuple(int(word) - 1 for word in text.split())
    return None


def _matching_multidegrees(
    first: list[Polynomial], second: list[Polynomial], images: Iterator[tuple[int, ...]]
) -> Iterator[tuple[int, ...]]:
    ours, theirs = (Counter(map(multidegree, generators)) for generators in (first, second))
    if len(first) == len(second):
        for image in images:
            if all(theirs[tuple(sorted(image[v] for v in nodes))] == count for nodes, count in ours.items()):
                yield image
