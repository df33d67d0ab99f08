"""Comparing two models."""

from __future__ import annotations

from dagiso_cli import equivalence, graphs
from dagiso_cli.api.models import as_read
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.exact.matrices import DEFAULT_PRIME
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.readers.sources import GraphLike, as_graph


def compare(
    g: GraphLike,
    h: GraphLike,
    *,
    method: equivalence.verdict.Method = "random",
    keep_labels: bool = False,
    cyclic: bool = False,
    equal_variances: bool = False,
    undirected: bool = False,
    discrete: bool = False,
    states: graphs.kinds.States | None = None,
    seed: int = 0,
    prime: int = DEFAULT_PRIME,
    budget: Budget | None = None,
) -> equivalence.verdict.Verdict:
    """Whether G and H are the same graph, equivalent, or equivalent after a relabelling.

    Two models are equivalent when the same polynomials vanish on the covariances of their observed nodes.
    For DAGs that is Markov equivalence. With hidden variables, cycles, or fixed or tied parameters, the
    models are linear and Gaussian, and `same_distributions` says whether their inequalities agree too.

    Parameters
    ----------
    g, h
        Each a literal, a path, a `Graph` or a networkx graph.
    method
        `"random"` tests points over GF(p), `"exact"` compares canonical forms of graphs, and `"ideal"` the
        vanishing ideals of small graphs.
    keep_labels
        Try no relabelling.
    cyclic
        Allow feedback loops.
    equal_variances
        Give the errors of all nodes one variance, in each graph.
    undirected
        Read `a -- b` as an entry of the concentration matrix. The other graph may be a directed one.
    discrete, states
        Read two discrete networks. A relabelling must keep each node's number of states.
    seed, prime
        Of the random points. For two DAGs neither changes the result; other graphs draw their own primes.
    budget
        Limits on time and memory.

    Returns
    -------
    Verdict
        It is true for a yes. Unless `proved`, it is wrong with a chance below 1e-12.

    Raises
    ------
    InputError
        For a cycle without `cyclic`, a method that does not serve these models, or
        `keep_labels` with a graph that has no names to match.
    EngineError
        If the test does not finish. That is never a no. If only the search for a relabelling was
        stopped, its `partial` is the verdict on the models as labelled.

    Examples
    --------
    >>> verdict = compare("1->2->3->4, 2->4", "a->b->c->d, a->c")
    >>> verdict.relation, verdict.relabelling
    ('isomorphic', {'1': 'd', '2': 'c', '3': 'a', '4': 'b'})
    >>> verdict = compare("1->2->3->4, 1->3", "1->2->3->4, 1->3, 2<->4")
    >>> verdict.reason, verdict.submodel
    ('the dimensions differ: 8 in G, 9 in H', 'G')
    """
    pair = [as_read(graph, (), cyclic, equal_variances, undirected, discrete, states) for graph in (g, h)]
    first, second = equivalence.choice.models_to_compare(pair, cyclic)
    with in_force(budget):
        return equivalence.verdict.compare(
            first, second, method=method, keep_labels=keep_labels, seed=seed, prime=prime, budget=budget
        )


def isodag(g: GraphLike, h: GraphLike, m: int = 1, prime: int = DEFAULT_PRIME, seed: int = 0) -> bool:
    """ISODAG_m of Roozbehani and Polyanskiy, unpruned and unconfirmed. For answers, use `compare`.

    Parameters
    ----------
    g, h
        Two DAGs, each a literal, a path, a `Graph` or a networkx graph.
    m
        The rounds. In each, a random point of each model must be permuted onto the other's variety.
    prime, seed
        Of the random points.

    Returns
    -------
    bool
        False is always right. True is wrong with a probability that falls geometrically in m.

    Raises
    ------
    InputError
        For hidden variables, a cycle, or over 10 nodes, since it may try all n! orders.

    Examples
    --------
    >>> isodag("1->2->3->4, 2->4", "a->b->c->d, a->c", m=3)
    True
    """
    first, second = (as_dag(as_graph(graph), "isodag").sorted() for graph in (g, h))
    return equivalence.dags.isodag.isodag(first, second, m, prime, seed)
