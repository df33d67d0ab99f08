"""A model, and a verdict on two, as LaTeX for a document that loads amsmath."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.v_structures import v_structure_counts, v_structures
from dagiso_cli.reports.latex import independence_latex, latex_text, node_latex
from dagiso_cli.reports.models import MAX_LISTED_V_STRUCTURES, decimal

if TYPE_CHECKING:
    from dagiso_cli.graphs.model_class import ModelClass
    from dagiso_cli.isomorphism.verdict import Verdict

_RELATIONS = {
    "same": "the same DAG",
    "equivalent": "Markov equivalent",
    "isomorphic": "Markov equivalent after relabelling",
}


def model_latex(model: ModelClass) -> Iterator[str]:
    dag, graph = model.dag, model.cpdag
    names, count = list(map(node_latex, dag.nodes)), sum(v_structure_counts(dag))
    yield r"\begin{description}"
    yield rf"\item[Id] \texttt{{{latex_text(model.id)}}}"
    yield rf"\item[Nodes] {len(dag.nodes)}"
    yield rf"\item[Edges] {len(dag.arcs)}"
    yield rf"\item[Dimension] {model.dimension}"
    yield rf"\item[Equivalent DAGs] {decimal(model.equivalent_dags)}"
    yield rf"\item[Symmetries] {decimal(model.symmetries)}"
    yield r"\item[CPDAG]"
    yield from _formulas(
        [
            *(rf"{names[u]} \to {names[v]}" for u, v in graph.arcs),
            *(rf"{names[u]} \mathrel{{-}} {names[v]}" for u, v in graph.undirected_arcs),
            *(name for v, name in enumerate(names) if not (dag.parents[v] or dag.children[v])),
        ]
    )
    yield r"\item[V-structures]"
    yield from [f"{count}, too many to list."] if count > MAX_LISTED_V_STRUCTURES else v_structures_latex(dag)
    yield r"\end{description}"


def v_structures_latex(dag: Dag) -> Iterator[str]:
    names = list(map(node_latex, dag.nodes))
    return _formulas(rf"{names[a]} \to {names[c]} \gets {names[b]}" for a, c, b in v_structures(dag))


def independences_latex(dag: Dag, statements: Iterable[Independence[int]]) -> Iterator[str]:
    return _formulas(independence_latex(dag.nodes, statement) for statement in statements)


def verdict_latex(verdict: Verdict) -> Iterator[str]:
    if verdict:
        yield f"$G$ and $H$ are {_RELATIONS[verdict.relation]}."
    else:
        question = "Markov equivalent" if verdict.isomorphic is None else "isomorphic"
        yield f"$G$ and $H$ are not {question}: {latex_text(verdict.reason or '')}."
    if verdict.relabelling and not verdict.equivalent:
        yield "Relabel"
        pairs = verdict.relabelling.items()
        yield from _formulas(rf"{node_latex(old)} \mapsto {node_latex(new)}" for old, new in pairs)
    if edges := verdict.reversed_edges:
        yield "To obtain $H$, reverse"
        yield from _formulas(rf"{node_latex(tail)} \to {node_latex(head)}" for tail, head in edges)
    if witness := verdict.witness:
        names = witness.a, witness.b, *witness.given
        statement = independence_latex(names, Independence((0,), (1,), tuple(range(2, len(names)))))
        yield f"As labelled, ${statement}$ holds in ${witness.holds_in}$ and fails in ${witness.fails_in}$."


def _formulas(formulas: Iterable[str]) -> Iterator[str]:
    """Running text with a formula on each line, which can break across pages. A formula may hold commas."""
    last = None
    for formula in formulas:
        if last is not None:
            yield f"${last}$;"
        last = formula
    yield "None." if last is None else f"${last}$."
