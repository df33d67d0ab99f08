"""The ideals of a model."""

from __future__ import annotations

from collections.abc import Iterable

from dagiso_cli import graphs, ideals, models
from dagiso_cli.api.models import as_model, as_read
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.graphs.names import Name, node_name
from dagiso_cli.readers.sources import GraphLike


def vanishing_ideal(
    graph: GraphLike,
    *,
    hidden: Name | Iterable[Name] = (),
    cyclic: bool = False,
    equal_variances: bool = False,
    undirected: bool = False,
    discrete: bool = False,
    states: graphs.kinds.States | None = None,
    correlation: bool = False,
    max_degree: int | None = None,
    explain: bool = False,
    hilbert: bool = False,
    method: ideals.vanishing.Method = "elimination",
    budget: Budget | None = None,
) -> ideals.ideal.Ideal:
    """p_G, the prime ideal of all polynomials that vanish on the model's observed covariances.

    For a discrete network it is the homogeneous ideal of the observed nodes' table.

    Parameters
    ----------
    graph
        A literal, a path, a networkx graph or a `Graph`.
    hidden
        Nodes that are not observed, besides those that the graph marks.
    cyclic
        Allow feedback loops.
    equal_variances
        Give the errors of all nodes one variance.
    undirected
        Read `a -- b` as an entry of the concentration matrix.
    discrete
        Read a discrete network. Its nodes have the states that the file lists, or else 2.
    states
        Their number for all nodes, a dictionary for some, or a text such as "3, u=2". It implies `discrete`.
    correlation
        Set the diagonal of Σ to 1.
    max_degree
        Only the generators up to this degree. The ideal is then not `complete`.
    explain
        Choose as many generators as possible to be minors, and give their reasons in `minors`.
    hilbert
        Find the `degree` and the `hilbert_numerator`.
    method
        "saturation" is the paper's Theorem 1 as it stands: the same ideal, more slowly.
    budget
        Limits on time and memory.

    Returns
    -------
    Ideal
        With minimal generators over QQ. Told by names, they do not depend on the order of the nodes.

    Raises
    ------
    InputError
        For a bad graph, or options that do not go together.
    EngineError
        If Macaulay2 is missing, or the graph is beyond reach. If the budget runs out, the error's
        `partial` is the `Ideal` of the generators proved by then.

    Examples
    --------
    >>> ideal = vanishing_ideal("1->2->3->4, 2->4", hilbert=True)
    >>> ideal.dimension, ideal.degree, ideal.generators[0]
    (8, 3, 's_1_3*s_2_2 - s_1_2*s_2_3')
    """
    read = as_read(graph, hidden, cyclic, equal_variances, undirected, discrete, states)
    with in_force(budget):
        return ideals.vanishing.vanishing_ideal(
            models.kinds.any_model(read, cyclic),
            correlation=correlation,
            max_degree=max_degree,
            explain=explain,
            hilbert=hilbert,
            method=method,
            budget=budget,
        )


def relations_ideal(
    graph: GraphLike,
    relations: ideals.linear.relations.Kind = "sorted",
    *,
    order: Iterable[Name] | None = None,
    hidden: Name | Iterable[Name] = (),
    cyclic: bool = False,
    equal_variances: bool = False,
    correlation: bool = False,
    budget: Budget | None = None,
) -> ideals.ideal.Ideal:
    """I_G, or another ideal of minors of Σ that vanish on the model.

    Parameters
    ----------
    graph, hidden, cyclic, equal_variances, correlation, budget
        As for `vanishing_ideal`.
    relations
        "sorted": each node against each earlier one, given its parents. "local": against each
        non-descendant. "global": all d-separations. "trek": all trek separations. The last two take
        hidden variables and feedback loops, and speak of the observed nodes.
    order
        The topological order for "sorted". By default it takes the first name wherever it can.

    Returns
    -------
    Ideal
        With a generator for each minor, and its statement in `minors`.

    Raises
    ------
    InputError
        For a bad graph or order, or too many minors.
    EngineError
        If Macaulay2 is missing, or the budget runs out.

    Examples
    --------
    >>> ideal = relations_ideal("a->b->c")
    >>> ideal.generators, ideal.minors[0].reason
    (('s_1_3*s_2_2 - s_1_2*s_2_3',), Independence(a=('a',), b=('c',), given=('b',)))
    """
    model, budget = as_model(graph, hidden, cyclic, equal_variances), budget or Budget()
    found = ideals.linear.relations.find_relations(model, relations, correlation, _order(order), budget)
    return ideals.linear.relations.relations_ideal(found, budget)


def primary_decomposition(
    graph: GraphLike,
    relations: ideals.linear.relations.Kind = "sorted",
    *,
    order: Iterable[Name] | None = None,
    hidden: Name | Iterable[Name] = (),
    cyclic: bool = False,
    equal_variances: bool = False,
    correlation: bool = False,
    budget: Budget | None = None,
) -> list[ideals.ideal.Component]:
    """An irredundant primary decomposition over QQ of an ideal of relations.

    Parameters
    ----------
    graph, relations, order, hidden, cyclic, equal_variances, correlation, budget
        As for `relations_ideal`.

    Returns
    -------
    list of Component
        The model's first, each with `ideal`, `spurious`, `prime`, `embedded` and `singular_minors`.

    Raises
    ------
    InputError
        For a bad graph or order.
    EngineError
        If Macaulay2 is missing, the graph is beyond reach, or the budget runs out.

    Examples
    --------
    >>> [component.singular_minors[:1] for component in primary_decomposition("1->2->3->4, 2->4")]
    [(), (('2', '3'),)]
    """
    model, budget = as_model(graph, hidden, cyclic, equal_variances), budget or Budget()
    ideals.linear.decomposition.check_reach(model)
    found = ideals.linear.relations.find_relations(model, relations, correlation, _order(order), budget)
    return ideals.linear.decomposition.primary_decomposition(found, budget)


def _order(order: Iterable[Name] | None) -> list[str] | None:
    return None if order is None else list(map(node_name, order))
