"""Listing, counting and sorting classes of models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import cast

from dagiso_cli import api, census, graphs, readers
from dagiso_cli.census.family import Family, Kind, Method
from dagiso_cli.census.mixed_class import AnyClass, MixedClass
from dagiso_cli.errors import InputError


def tree_classes(n: int, method: Method = "exact") -> Iterator[graphs.model_class.ModelClass]:
    """Each class of polytree models on n nodes once, lazily and in the order of `classify --trees`.

    Parameters
    ----------
    n
        From 1 to 20.
    method
        `"random"` is the paper's slow procedure, for up to 8 nodes. It finds the same classes.

    Returns
    -------
    iterator of ModelClass

    Raises
    ------
    InputError
        At the call, for a request past the limits.

    Examples
    --------
    >>> [c.dag.edges for c in tree_classes(3)]
    [(('1', '2'), ('1', '3')), (('1', '3'), ('2', '3'))]
    """
    return cast("Iterator[graphs.model_class.ModelClass]", _classes(Family("trees", n), method))


def dag_classes(
    n: int, connected: bool = False, edges: int | range | None = None, method: Method = "exact"
) -> Iterator[graphs.model_class.ModelClass]:
    """Each class of DAG models on n nodes once, lazily, by increasing number of edges.

    Parameters
    ----------
    n
        From 1 to 9.
    connected, edges
        Keep only the connected DAGs, or those with so many edges.
    method
        `"random"` is the paper's slow procedure, for up to 6 nodes. It finds the same classes.

    Returns
    -------
    iterator of ModelClass

    Raises
    ------
    InputError
        At the call, for a request past the limits.

    Examples
    --------
    >>> sum(24 // c.symmetries for c in dag_classes(4))  # The labelled models.
    185
    """
    family = _family("dags", n, connected, edges)
    return cast("Iterator[graphs.model_class.ModelClass]", _classes(family, method))


def mixed_classes(
    n: int, bow_free: bool = False, *, connected: bool = False, edges: int | range | None = None
) -> Iterator[MixedClass]:
    """Each class of acyclic mixed graphs on n nodes once, lazily, by increasing dimension.

    Two graphs are in one class when they have the same vanishing ideal after some relabelling, so
    inequalities are not compared. The list rests on random points, with a chance of error below 1e-12.

    Parameters
    ----------
    n
        From 1 to 5.
    bow_free
        Keep only the classes that have a graph in which no pair has both kinds of edge.
    connected, edges
        Keep only the classes whose sparsest graph is connected, or has so many edges.

    Returns
    -------
    iterator of MixedClass

    Raises
    ------
    InputError
        At the call, for a request past the limits.

    Examples
    --------
    >>> classes = list(mixed_classes(4))
    >>> len(classes), sum(24 // c.symmetries for c in classes)
    (34, 389)
    """
    family = _family("bow-free" if bow_free else "mixed", n, connected, edges)
    return cast(Iterator[MixedClass], _classes(family, "exact"))


def graph_from_id(identifier: str) -> graphs.graph.Graph:
    """A graph on the nodes 1 to n in the class that an id names.

    Parameters
    ----------
    identifier
        An `a1` id, or the `m1` id of a model on up to 16 nodes.

    Returns
    -------
    Graph
        A `Dag` for an `m1` id.

    Raises
    ------
    InputError
        If it is malformed, or is a digest.

    Examples
    --------
    >>> graph_from_id("a1-4-42b").bidirected
    (('2', '4'),)
    """
    return census.mixed_class.graph_from_id(identifier)


def count_tree_classes(n: int) -> int:
    """The number of classes of polytree models on n nodes, by formula.

    Parameters
    ----------
    n
        From 1 to 2000. Anything else is an `InputError`.

    Examples
    --------
    >>> [count_tree_classes(n) for n in range(1, 8)]
    [1, 1, 2, 5, 14, 42, 142]
    """
    return Family("trees", n).classes


def count_dag_classes(n: int, connected: bool = False, edges: int | range | None = None) -> int:
    """The number of classes of DAG models on n nodes, by formula.

    Parameters
    ----------
    n
        From 1 to 14. Anything else is an `InputError`.
    connected, edges
        Count only the connected DAGs, or those with so many edges.

    Examples
    --------
    >>> count_dag_classes(4), count_dag_classes(4, connected=True, edges=4)
    (20, 5)
    """
    return _family("dags", n, connected, edges).classes


def classify(
    graphs: Iterable[readers.sources.GraphLike],
    method: Method = "exact",
    *,
    equal_variances: bool = False,
    undirected: bool = False,
    discrete: bool = False,
    states: graphs.kinds.States | None = None,
    timeout: float | None = None,
) -> dict[str, list[int]]:
    """Sort acyclic graphs into the classes that have one vanishing ideal after some relabelling.

    With hidden variables or constraints, the models are linear and Gaussian, inequalities are not compared,
    and the classes rest on random points, with a chance of error below 1e-12.

    Parameters
    ----------
    graphs
        Literals, paths, `Graph`s or networkx graphs. They may have hidden nodes, bidirected edges, and
        fixed or tied parameters.
    method
        `"random"` compares DAGs by the paper's slow procedure, for up to 1000 graphs.
    equal_variances
        Give the errors of all nodes one variance, in each graph.
    undirected
        Read `a -- b` as an entry of the concentration matrix. A chordal graph joins the class of its DAGs.
    discrete, states
        Read discrete networks without hidden nodes. A relabelling must keep each node's number of states.
    timeout
        Seconds for examining each graph with hidden variables or constraints, and for each comparison.

    Returns
    -------
    dict
        From the id of each class to the positions of its members. An `m1` id is that of a DAG's class, and
        an `a1` id that of another class in `mixed_classes`. Any other class gets a `g` id, which names
        its first member alone, so that another call may give the same class another one. An undirected
        graph that is not chordal gets a `u` id. A network that is not binary has a suffix for its states.

    Raises
    ------
    InputError
        For a graph that cannot be read, a cycle or a selected node.
    EngineError
        If a comparison does not finish.

    Examples
    --------
    >>> classify(["a->b->c", "a->b<-c", "y<-x->z", "x<->y<->z", "1->2->3->4, 1->3, 2<->4"])
    {'m1-3-e4': [0, 2], 'm1-3-48': [1, 3], 'a1-4-42b': [4]}
    """
    if isinstance(graphs, str | PathLike) or hasattr(graphs, "nodes"):
        raise InputError("expected several graphs, such as a list, and not one")
    read = (api.models.as_read(x, (), False, equal_variances, undirected, discrete, states) for x in graphs)
    given = map(census.grouping.accepted, read)
    return {found.id: found.members for found in census.grouping.group(enumerate(given), method, 1, timeout)}


def _classes(family: Family, method: Method) -> Iterator[AnyClass]:
    family.check_enumerable(method)
    return census.units.classes_of(family, method)


def _family(kind: Kind, n: int, connected: bool, edges: int | range | None) -> Family:
    if isinstance(edges, int) and edges >= 0:
        edges = range(edges, edges + 1)
    if not (edges is None or isinstance(edges, range)):
        raise InputError(f"edges must be a whole number from 0 up, or a range, not {edges!r}")
    return Family(kind, n, connected, edges)
