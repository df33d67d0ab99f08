"""A verdict on two models, as LaTeX for a document that loads amsmath."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.latex import formulas, independence_latex, latex_text, node_latex

if TYPE_CHECKING:
    from dagiso_cli.isomorphism.verdict import Verdict

_RELATIONS = {
    "same": "the same DAG",
    "equivalent": "Markov equivalent",
    "isomorphic": "Markov equivalent after relabelling",
}


def verdict_latex(verdict: Verdict) -> Iterator[str]:
    if verdict:
        yield f"$G$ and $H$ are {_RELATIONS[verdict.relation]}."
    else:
        question = "Markov equivalent" if verdict.isomorphic is None else "isomorphic"
        yield f"$G$ and $H$ are not {question}: {latex_text(verdict.reason or '')}."
    if verdict.relabelling and not verdict.equivalent:
        yield "Relabel"
        pairs = verdict.relabelling.items()
        yield from formulas(rf"{node_latex(old)} \mapsto {node_latex(new)}" for old, new in pairs)
    if edges := verdict.reversed_edges:
        yield "To obtain $H$, reverse"
        yield from formulas(rf"{node_latex(tail)} \to {node_latex(head)}" for tail, head in edges)
    if witness := verdict.witness:
        names = witness.a, witness.b, *witness.given
        statement = independence_latex(names, Independence((0,), (1,), tuple(range(2, len(names)))))
        yield f"As labelled, ${statement}$ holds in ${witness.holds_in}$ and fails in ${witness.fails_in}$."
