"""The weights of the term order."""

from collections.abc import Iterable, Sequence

from dagiso_cli.algebra.polynomials import Pair, pair
from dagiso_cli.models.dag import Dag


def trek_weights(families: Iterable[tuple[int, Sequence[int]]]) -> dict[Pair, int]:
    """60 // (1 + d) for each pair whose shortest trek has length d, from nodes and parents in order."""
    length: dict[Pair, int] = {}
    earlier: list[int] = []
    for i, parents in families:
        for j in earlier:
            if lengths := [length[p] for k in parents if (p := pair(j, k)) in length]:
                length[pair(j, i)] = 1 + min(lengths)
        length[i, i] = 0
        earlier.append(i)
    return {p: 60 // (1 + d) for p, d in length.items()}


def dag_weights(dag: Dag) -> dict[Pair, int]:
    return trek_weights((v, dag.parents[v]) for v in dag.order)
