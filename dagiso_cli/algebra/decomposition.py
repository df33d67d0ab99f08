"""The primary decomposition of an ideal of relations."""

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.engine import Macaulay2
from dagiso_cli.algebra.ideal import Component, Ideal
from dagiso_cli.algebra.problem import Problem
from dagiso_cli.algebra.relations import Relations, minors_values, relation_minors
from dagiso_cli.algebra.scripts import render
from dagiso_cli.errors import EngineError
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.rings.terms import Polynomial, in_order, parse

MAX_NODES = 12
"""A component lists its singular principal minors, of which there are up to 2^n."""
MAX_NONLINEAR_MINORS = 30
"""Among the sorted relations. This measures the work better than the nodes do."""


def primary_decomposition(
    graph: Graph,
    relations: Relations = "sorted",
    *,
    correlation: bool = False,
    budget: Budget | None = None,
) -> list[Component]:
    """An irredundant primary decomposition over QQ of an ideal of relations, the model's component first.

    >>> example = Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")])
    >>> [component.singular_minors[:1] for component in primary_decomposition(example)]
    [(), (('2', '3'),)]
    """
    dag = as_dag(graph)
    program = decomposition_script(dag, relations, correlation, standalone=False)
    with Macaulay2(budget or Budget()) as engine:
        lines = engine.run(program)

    components = []
    generators: list[Polynomial] = []
    singular: list[tuple[int, ...]] = []
    for tag, text in lines:
        if tag == "generator":
            generators.append(parse(text))
        elif tag == "singular":
            singular.append(tuple(int(word) - 1 for word in text.split()))
        else:
            dimension, *flags = text.split()
            spurious, prime, embedded = (flag == "true" for flag in flags)
            ideal = Ideal(dag.nodes, in_order(generators), dimension=int(dimension), correlation=correlation)
            names = tuple(tuple(dag.nodes[v] for v in s) for s in sorted(singular, key=lambda s: (len(s), s)))
            components.append(Component(ideal, spurious, prime, embedded, names))
            generators, singular = [], []
    return sorted(
        components, key=lambda c: (c.spurious, c.embedded, -(c.ideal.dimension or 0), c.ideal.generators)
    )


def decomposition_script(dag: Dag, relations: Relations, correlation: bool, standalone: bool = True) -> str:
    _check_reach(dag)
    model = Problem(dag, len(dag.nodes))
    values = model.template_values(model.parts)
    values |= minors_values(dag, relation_minors(dag, relations), correlation)
    return render("decomposition", standalone=standalone, **values)


def nonlinear_minors(dag: Dag) -> int:
    """The sorted relations that have a condition: a node with parents against an earlier non-parent."""
    return sum(rank - len(dag.parents[v]) for rank, v in enumerate(dag.order) if dag.parents[v])


def _check_reach(dag: Dag) -> None:
    for size, unit, limit in (
        (len(dag.nodes), "nodes", MAX_NODES),
        (nonlinear_minors(dag), "nonlinear minors", MAX_NONLINEAR_MINORS),
    ):
        if size > limit:
            raise EngineError(
                f"beyond reach: {size:,} {unit}, and the limit for a decomposition is {limit};"
                " `dagiso saturate` gives the model's component"
            )
