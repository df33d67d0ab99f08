"""ISODAG_m, as Roozbehani and Polyanskiy state it."""

from random import Random

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.isomorphism.search import placements
from dagiso_cli.models.points import DEFAULT_PRIME, check_prime, correlation_point

MAX_NODES = 10


def isodag(g: Graph, h: Graph, m: int = 1, prime: int = DEFAULT_PRIME, seed: int = 0) -> bool:
    """Whether, in each of m rounds, a random point of each model can be permuted onto the other's variety.

    False is always right. True is wrong with a probability that falls geometrically in m (Theorem 3).
    Nothing is pruned by invariants or confirmed, so this is for studying the algorithm: use `compare`
    for answers.

    >>> g = Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")])
    >>> isodag(g, Dag([("a", "b"), ("a", "c"), ("b", "c"), ("c", "d")]), m=3)
    True
    """
    first, second = as_dag(g), as_dag(h)
    check_prime(prime)
    if m < 1:
        raise InputError(f"the number of rounds must be at least 1, not {m}")
    if len(first.nodes) != len(second.nodes):
        return False
    if len(first.nodes) > MAX_NODES:
        raise InputError(f"isodag may try all n! orders, so it takes at most {MAX_NODES} nodes; use compare")
    rng = Random(seed)
    return all(_meets(first, second, prime, rng) and _meets(second, first, prime, rng) for _ in range(m))


def _meets(sampled: Dag, other: Dag, prime: int, rng: Random) -> bool:
    n = len(other.nodes)
    return any(placements(correlation_point(sampled, prime, rng), other, [range(n)] * n, prime))
