"""The dimension of a model. With hidden nodes it comes from bounds that are each certain."""

from collections.abc import Sequence
from math import prod
from random import Random

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.problem import MAX_VARIABLES, Problem
from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Arc, Dag
from dagiso_cli.rings.terms import Pair, Polynomial, multidegree

_PRIME = 2**61 - 1


def model_dimension(problem: Problem, generators: Sequence[Polynomial], budget: Budget) -> int | None:
    """Of the observed model, given its nonlinear `generators`. None if too few are known to prove it."""
    dag, total = problem.dag, 0
    for members, arcs in components(range(len(dag.nodes)), dag.arcs):
        if max(members) < problem.observed:
            total += len(members) + len(arcs)
        elif variables := problem.variables(members):
            budget.reach("finding the dimension")
            inside = set(members)
            own = [f for f in generators if multidegree(f)[0] in inside]
            at_most = len(members) + len(arcs) - sum(_idle(dag, v) for v in members if v >= problem.observed)
            dimension = _component_dimension(members, arcs, variables, own, at_most)
            if dimension is None:
                return None
            total += dimension
    return total - problem.observed if problem.correlation else total


def _idle(dag: Dag, hidden: int) -> int:
    """Directions among the parameters that a hidden node makes invisible.

    One is its scale. A source with one or two children has another, since their own errors can absorb it.
    """
    return 2 if not dag.parents[hidden] and len(dag.children[hidden]) <= 2 else 1


def _component_dimension(
    members: list[int], arcs: list[Arc], variables: list[Pair], generators: list[Polynomial], at_most: int
) -> int | None:
    """At any point, the rank of the parametrisation's Jacobian is at most the dimension, and the rank of
    the generators' Jacobian is at most the codimension. They meet when the generators cut out the model.
    """
    if len(variables) > MAX_VARIABLES:
        return None
    from flint import nmod_mat

    rng = Random(0)
    n, place = len(members), {v: k for k, v in enumerate(members)}
    structure, errors = nmod_mat(n, n, _PRIME), nmod_mat(n, n, _PRIME)
    for v in range(n):
        structure[v, v], errors[v, v] = 1, rng.randrange(_PRIME)
    for tail, head in arcs:
        structure[place[tail], place[head]] = rng.randrange(_PRIME)
    inverse = structure.inv()
    paths, sigma = inverse.tolist(), (inverse.transpose() * errors * inverse).tolist()

    entries = [(place[i], place[j]) for i, j in variables]
    tangents = [[row[i] * row[j] for i, j in entries] for row in paths]
    for k, m in ((place[tail], place[head]) for tail, head in arcs):
        tangents.append([sigma[i][k] * paths[m][j] + sigma[j][k] * paths[m][i] for i, j in entries])
    at_least: int = nmod_mat(tangents, _PRIME).rank()
    codimension = len(variables) - at_least
    if at_least == at_most or not codimension:
        return at_least
    if len(generators) < codimension:
        return None
    point = {p: int(sigma[i][j]) for p, (i, j) in zip(variables, entries)}
    return at_least if nmod_mat(_normals(generators, point, rng), _PRIME).rank() == codimension else None


def _normals(generators: list[Polynomial], point: dict[Pair, int], rng: Random) -> list[list[int]]:
    """Random sums of the generators' gradients: a square matrix, however many generators there are."""
    column = {p: k for k, p in enumerate(point)}
    normals = [[0] * len(point) for _ in point]
    for index, f in enumerate(generators):
        # With each generator in one row only, rank would be lost by chance.
        targets = [(rng.choice(normals), rng.randrange(_PRIME)) for _ in range(8)]
        targets.append((normals[index % len(normals)], 1))
        for monomial, number in f.items():
            for k, factor in enumerate(monomial):
                slope = number * prod(point[p] for p in monomial[:k] + monomial[k + 1 :]) % _PRIME
                for row, scale in targets:
                    row[column[factor]] += scale * slope
    return normals
