"""Testing one claim about a model."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

from dagiso_cli import graphs, reports
from dagiso_cli.api.models import as_read
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.errors import InputError
from dagiso_cli.exact.cells import Cells
from dagiso_cli.exact.polynomial import Polynomial
from dagiso_cli.exact.ring import Ring
from dagiso_cli.exact.terms import Terms, times
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.literal import node_text
from dagiso_cli.graphs.names import Name, node_name
from dagiso_cli.ideals.claims import Claim, Decision, Quotient, decide
from dagiso_cli.models.kinds import any_model
from dagiso_cli.readers.claims.names import Names
from dagiso_cli.readers.claims.statements import read_claim
from dagiso_cli.readers.sources import GraphLike


def holds(
    graph: GraphLike,
    claim: str | Polynomial | Independence[str] | Any,
    *,
    hidden: Name | Iterable[Name] = (),
    cyclic: bool = False,
    equal_variances: bool = False,
    undirected: bool = False,
    discrete: bool = False,
    states: graphs.kinds.States | None = None,
    correlation: bool = False,
    budget: Budget | None = None,
) -> Decision:
    """Whether an independence or an equation is true of every distribution of the model.

    It needs neither the ideal nor Macaulay2. An independence is decided by d-separation, a minor by trek
    separation, and another polynomial by putting the parameters into it. With fixed or tied parameters, a
    claim that the graph does not prove is decided in the last way.

    Parameters
    ----------
    graph, hidden, cyclic, equal_variances, undirected, discrete, states
        As for `vanishing_ideal`.
    claim
        A string such as "a _||_ b | c, d" or "σ[a,c]*σ[b,b] = σ[a,b]*σ[b,c]", a `Polynomial`, a SymPy
        expression or equation, or an independence that dagiso gave. A discrete model takes probabilities,
        such as p_1_2_1, the margin p_1_+_1, or P(a=1 | b=2).
    correlation
        Take the claim to be about the correlations.
    budget
        A limit on time, and a function to tell the progress.

    Returns
    -------
    Decision
        True for a yes, with `holds`, `proved`, `claim` and `reason`.

    Raises
    ------
    InputError
        For a bad graph, or a claim that cannot be read or is past a limit.
    EngineError
        If the time runs out. That is never a no.

    Examples
    --------
    >>> verma = "1->2->3->4, 1->3, 2<->4"
    >>> bool(holds(verma, "1 _||_ 4 | 3")), bool(holds("a->b->c", "cor(a,c) = cor(a,b) * cor(b,c)"))
    (False, True)
    """
    model = any_model(as_read(graph, hidden, cyclic, equal_variances, undirected, discrete, states), cyclic)
    if correlation and isinstance(model.ring, Cells):
        raise InputError("a discrete model has probabilities and no correlations; drop --correlation")
    with in_force(budget := budget or Budget()):
        budget.reach("reading the claim")
        read = _read(claim, replace(model.ring, correlation=correlation), model.graph.hidden, expand=False)
        budget.reach("deciding the claim")
        return decide(model, read)


def as_polynomial(polynomial: object, ring: Ring) -> Polynomial:
    """A `Polynomial`, a string or a SymPy expression, as an element of `ring`, up to a constant factor."""
    read = _read(polynomial, ring, (), expand=True)
    if not isinstance(read, Quotient) or read.divisors:
        raise InputError("an ideal holds polynomials; `holds` takes quotients and independences too")
    found = read.numerator.in_ring(ring)
    if not isinstance(ring, Cells):
        return found
    total: Terms = {}
    for monomial, number in found.terms.items():
        margins: list[Terms] = [{(cell,): 1 for cell in ring.cells(x)} for x in monomial]
        expanded: Terms = reduce(times, margins) if margins else {(): 1}
        for product, factor in expanded.items():
            total[product] = total.get(product, 0) + number * factor
    return Polynomial(ring, {product: number for product, number in total.items() if number})


def _read(claim: Any, ring: Ring, hidden: Collection[str], expand: bool) -> Claim:
    if isinstance(claim, Polynomial):
        return Quotient(claim.in_ring(replace(ring, correlation=ring.correlation or claim.ring.correlation)))
    try:
        names = Names(_text(claim), ring, set(hidden), lambda name: reports.latex.node_latex(name))
        return read_claim(names, expand)
    except InputError as error:
        raise InputError(f"claim: {error}") from None


def _text(claim: Any) -> str:
    if isinstance(claim, Independence):
        a, b, given = (", ".join(node_text(node_name(name)) for name in part) for part in claim)
        return f"{a} ⊥ {b} | {given}"
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(claim, sympy.Basic):
        expression = claim.lhs - claim.rhs if isinstance(claim, sympy.Eq) else claim
        return str(sympy.sstr(expression.as_expr() if expression.is_Poly else expression, order="none"))
    if isinstance(claim, bool) or not isinstance(claim, str | int):
        raise InputError(f"expected a string, a Polynomial or a SymPy expression, not {type(claim).__name__}")
    return str(claim)
