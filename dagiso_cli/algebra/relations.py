"""The ideals of a DAG's relations: which minors they hold, and their expansion in Macaulay2."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, combinations_with_replacement, product
from math import factorial
from random import Random
from typing import Any, Literal, TypeAlias

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.ideal import Ideal, Minor
from dagiso_cli.algebra.scripts import matrix_values, render
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.independence import Independence, local_relations, sorted_relations
from dagiso_cli.graphs.separation import d_connected
from dagiso_cli.graphs.treks import trek_separation
from dagiso_cli.models.points import DEFAULT_PRIME, covariance_point, minor
from dagiso_cli.rings.terms import parse, to_string

Relations: TypeAlias = Literal["sorted", "local", "global", "trek"]

MAX_NODES = {"sorted": 150, "local": 150, "global": 10, "trek": 10}
MAX_TERMS = 1_000_000


def relations_ideal(
    graph: Graph,
    relations: Relations = "sorted",
    *,
    correlation: bool = False,
    budget: Budget | None = None,
) -> Ideal:
    """I_G, or another ideal of minors that vanish on the model. `minors` holds their statements.

    >>> relations_ideal(Dag([("a", "b"), ("b", "c")])).generators
    ('s_1_3*s_2_2 - s_1_2*s_2_3',)
    """
    dag = as_dag(graph)
    minors = relation_minors(dag, relations)
    with Macaulay2(budget or Budget()) as engine:
        lines = engine.run(render("ideal", **minors_values(dag, minors, correlation)))
    generators = tuple(to_string(parse(text)) for _, text in lines)
    return Ideal(dag.nodes, generators, correlation=correlation, minors=tuple(minors))


def relations_script(dag: Dag, relations: Relations, correlation: bool) -> str:
    return render(
        "ideal", standalone=True, **minors_values(dag, relation_minors(dag, relations), correlation)
    )


def minors_values(dag: Dag, minors: list[Minor], correlation: bool) -> dict[str, Any]:
    """What minors.m2.j2 needs."""
    return matrix_values(dag, correlation) | {"blocks": [(m.rows, m.columns) for m in minors]}


def relation_minors(dag: Dag, relations: Relations) -> list[Minor]:
    """The minors that generate the ideal, each once."""
    if relations not in _MINORS:
        raise InputError(f"unknown relations {relations!r}; choose sorted, local, global or trek")
    if len(dag.nodes) > MAX_NODES[relations]:
        raise InputError(
            f"{len(dag.nodes)} nodes, and the limit for {relations} relations is {MAX_NODES[relations]};"
            " `dagiso show --implied` lists independences without expanding them"
        )
    found: dict[frozenset[frozenset[int]], Minor] = {}
    terms = 0
    for m in _MINORS[relations](dag):
        if found.setdefault(frozenset(map(frozenset, m[:2])), m) is m:
            terms += factorial(len(m.rows))
            if terms > MAX_TERMS:
                raise InputError(
                    f"the minors of the {relations} relations pass the limit of {MAX_TERMS:,} terms;"
                    " `dagiso show --implied` lists independences without expanding them"
                )
    return list(found.values())


def _minors_of(statements: Iterable[Independence[int]]) -> Iterator[Minor]:
    """A ⊥ B | C says that the block on A ∪ C and B ∪ C has rank |C|."""
    for statement in statements:
        a, b, given = statement
        for rows, columns in product(*(combinations(side + given, len(given) + 1) for side in (a, b))):
            needed = (tuple(v for v in side if v not in given) for side in (rows, columns))
            yield Minor(rows, columns, Independence(next(needed), next(needed), given))


def _global_relations(dag: Dag) -> Iterator[Independence[int]]:
    """The d-separations A ⊥ B | C in which neither A nor B can grow."""
    nodes = range(len(dag.nodes))
    for size in nodes:
        for given in combinations(nodes, size):
            rest = frozenset(nodes).difference(given)
            separated = {v: rest - d_connected(dag, [v], given) for v in rest}
            sides = {rest}
            for others in separated.values():
                sides |= {side & others for side in sides}
            for a in sorted(map(sorted, sides)):
                b = sorted(rest.intersection(*(separated[v] for v in a)))
                if a and a < b:
                    yield Independence(tuple(a), tuple(b), given)


def _trek_minors(dag: Dag) -> Iterator[Minor]:
    """The minors that vanish, except where a Laplace expansion shows it from smaller ones."""
    point = covariance_point(dag, DEFAULT_PRIME, Random(0))
    nodes = range(len(dag.nodes))
    vanishing = set[tuple[tuple[int, ...], tuple[int, ...]]]()
    for size in nodes[1:]:
        for rows, columns in combinations_with_replacement(combinations(nodes, size), 2):
            if any(
                all((fewer, others) in vanishing for others in combinations(second, size - 1))
                for first, second in ((rows, columns), (columns, rows))
                for fewer in combinations(first, size - 1)
            ):
                vanishing |= {(rows, columns), (columns, rows)}
            elif not minor(point, rows, columns, DEFAULT_PRIME):
                separation = trek_separation(dag, rows, columns)
                if separation.rank < size:
                    vanishing |= {(rows, columns), (columns, rows)}
                    yield Minor(rows, columns, separation)


_MINORS: dict[str, Callable[[Dag], Iterator[Minor]]] = {
    "sorted": lambda dag: _minors_of(sorted_relations(dag)),
    "local": lambda dag: _minors_of(local_relations(dag)),
    "global": lambda dag: _minors_of(_global_relations(dag)),
    "trek": _trek_minors,
}
