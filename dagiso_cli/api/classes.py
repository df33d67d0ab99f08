"""The census, for Python programs."""

from collections.abc import Iterable, Iterator

from dagiso_cli.census.family import Family, Method
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.model_class import ModelClass


def tree_classes(n: int, method: Method = "exact") -> Iterator[ModelClass]:
    """Each class of polytree models on n nodes once, lazily and in a fixed order.

    >>> [c.dag.edges for c in tree_classes(3)]
    [(('1', '2'), ('1', '3')), (('1', '3'), ('2', '3'))]
    """
    return classes_of(Family("trees", n), method)


def dag_classes(
    n: int, connected: bool = False, edges: int | range | None = None, method: Method = "exact"
) -> Iterator[ModelClass]:
    """Each class of DAG models on n nodes once, lazily, by increasing number of edges.

    >>> sum(24 // c.symmetries for c in dag_classes(4))  # The labelled models.
    185
    """
    return classes_of(_dags(n, connected, edges), method)


def count_tree_classes(n: int) -> int:
    """The number of classes of polytree models on n nodes, by formula.

    >>> [count_tree_classes(n) for n in range(1, 8)]
    [1, 1, 2, 5, 14, 42, 142]
    """
    return Family("trees", n).classes


def count_dag_classes(n: int, connected: bool = False, edges: int | range | None = None) -> int:
    """The number of classes of DAG models on n nodes, by formula.

    >>> count_dag_classes(4), count_dag_classes(4, connected=True, edges=4)
    (20, 5)
    """
    return _dags(n, connected, edges).classes


def classify(graphs: Iterable[Graph], method: Method = "exact") -> dict[str, list[int]]:
    """The id of each class among `graphs`, with the positions of its members.

    >>> from dagiso_cli.graphs.graph import Dag
    >>> chain, fork, collider = [("a", "b"), ("b", "c")], [("x", "y"), ("x", "z")], [("a", "b"), ("c", "b")]
    >>> list(classify(map(Dag, [chain, collider, fork])).values())
    [[0, 2], [1]]
    """
    from dagiso_cli.census.grouping import group

    return {found.id: found.members for found in group(enumerate(map(as_dag, graphs)), method)}


def classes_of(family: Family, method: Method) -> Iterator[ModelClass]:
    """The classes in the order of the command's listing. A request past the limit is refused at the call."""
    family.check_enumerable(method)
    from dagiso_cli.census.units import unit_batches, unit_count

    return (
        ModelClass(dag)
        for unit in range(unit_count(family, method))
        for batch in unit_batches(family, method, unit)
        for dag in batch.dags()
    )


def _dags(n: int, connected: bool, edges: int | range | None) -> Family:
    if isinstance(edges, int) and edges >= 0:
        edges = range(edges, edges + 1)
    if not (edges is None or isinstance(edges, range)):
        raise InputError(f"edges must be a whole number from 0 up, or a range, not {edges!r}")
    return Family("dags", n, connected, edges)
