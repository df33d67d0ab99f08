"""A DAG's ideal from that of its Cholesky factor, with no variable to eliminate.

It reaches generators of high degree long before elimination does, but is slower to finish.
"""

from dagiso_cli.algebra.methods.plan import plans
from dagiso_cli.algebra.problem import Problem
from dagiso_cli.algebra.scripts import render


def truncated(problem: Problem, allowance: int) -> str:
    """A program that stops each basis when it passes so many terms."""
    (steps,) = plans(problem)
    order = [step.node for step in steps]
    parents = [[order.index(k) for k in step.parents] for step in steps]
    return render("conditioning", order=order, parents=parents, allowance=allowance)
