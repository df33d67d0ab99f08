"""What the covariances of a model determine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dagiso_cli import identifiability
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.graphs.names import Name
from dagiso_cli.readers.sources import GraphLike, as_graph


def identify(
    graph: GraphLike,
    *,
    effects: Iterable[Sequence[Name]] = (),
    formulas: bool = False,
    cyclic: bool = False,
    equal_variances: bool = False,
    seed: int = 0,
    budget: Budget | None = None,
) -> identifiability.identification.Identification:
    """How many values of each edge and effect give one generic covariance matrix of the observed nodes.

    The model is linear and Gaussian. The answer is complete, where the half-trek criterion is only
    sufficient. Values are complex, and are taken up to the scale of each hidden node.

    Parameters
    ----------
    graph
        A literal, a path, a `Graph` or a networkx graph.
    effects
        Pairs (cause, outcome), each for its total, direct and indirect effect. By default these are the
        exposures and outcomes that the graph marks. Its definitions by `:=` are always added.
    formulas
        Find a formula for each edge that has one value.
    cyclic
        Allow feedback loops.
    equal_variances
        Give the errors of all nodes one variance.
    seed
        The seed of the random points.
    budget
        Limits on time and memory. Without a timeout, a count that stalls is left as "finite" after a
        second, and the result is not `complete`.

    Returns
    -------
    Identification
        It has the `dimension`, the `degree`, `edges` and `bidirected` as (tail, head, values) in the order
        of their names, `effects`, and `formulas` by edge. A count is None if it is infinite.

    Raises
    ------
    InputError
        For a cycle without `cyclic`, a selected node, an undirected edge that may point either way, or an
        effect that names no node.
    EngineError
        If time runs out, or the equations need Macaulay2 and that is missing. Its `partial` says which
        counts are finite, if that was known by then.

    Examples
    --------
    >>> identify("z->x->y, x<->y").degree
    1
    >>> identify("x->y, x<->y").edges
    (EdgeValues(tail='x', head='y', values=None),)
    >>> total, direct, indirect = identify("x->m->y, x->y, m<->y", effects=[("x", "y")]).effects
    >>> total.adjustment_set, total.to_sympy(), direct.values
    ((), sigma_x_y/sigma_x_x, None)
    """
    read = as_graph(graph, cyclic)
    read = read.with_equal_variances() if equal_variances else read
    with in_force(budget):
        return identifiability.answer.answer(read, cyclic, effects, formulas, seed, budget or Budget())
