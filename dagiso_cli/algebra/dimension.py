"""The dimension of a model with hidden nodes, from two bounds that are each certain."""

from collections.abc import Sequence
from math import prod
from random import Random

from flint import nmod_mat

from dagiso_cli.algebra.polynomials import Pair, Polynomial
from dagiso_cli.models.dag import Dag

_PRIME = 2**61 - 1


def observed_dimension(dag: Dag, variables: Sequence[Pair], generators: Sequence[Polynomial]) -> int | None:
    """The dimension of the model in the nonzero covariances `variables`, or None if the bounds differ.

    At any point, the rank of the parametrisation's Jacobian is at most the dimension, and the rank of the
    generators' Jacobian is at most the codimension. They meet when the generators cut out the model.
    """
    rng = Random(0)
    n = len(dag.nodes)
    structure, errors = nmod_mat(n, n, _PRIME), nmod_mat(n, n, _PRIME)
    for v in range(n):
        structure[v, v], errors[v, v] = 1, rng.randrange(_PRIME)
    for arc in dag.arcs:
        structure[arc] = rng.randrange(_PRIME)
    inverse = structure.inv()
    paths, sigma = inverse.tolist(), (inverse.transpose() * errors * inverse).tolist()

    tangents = [[row[i] * row[j] for i, j in variables] for row in paths]
    tangents += [
        [sigma[i][k] * paths[m][j] + sigma[j][k] * paths[m][i] for i, j in variables] for k, m in dag.arcs
    ]
    at_least: int = nmod_mat(tangents, _PRIME).rank()
    if at_least == len(tangents):
        return at_least

    column = {p: k for k, p in enumerate(variables)}
    normals = [[0] * len(variables) for _ in variables]
    for index, f in enumerate(generators):
        # Sums of gradients keep the matrix square. One generator in each row would miss rank by chance.
        targets = [(rng.choice(normals), rng.randrange(_PRIME)) for _ in range(8)]
        targets.append((normals[index % len(normals)], 1))
        for monomial, number in f.items():
            for k, factor in enumerate(monomial):
                slope = number * prod(int(sigma[i][j]) for i, j in monomial[:k] + monomial[k + 1 :]) % _PRIME
                for row, scale in targets:
                    row[column[factor]] += scale * slope
    return at_least if at_least == len(variables) - nmod_mat(normals, _PRIME).rank() else None
