"""A verdict on two models, as text, as JSON, and as LaTeX for a document that loads amsmath."""

from collections.abc import Iterator

from dagiso_cli import equivalence, reports
from dagiso_cli.equivalence.verdict import Verdict
from dagiso_cli.equivalence.witness import Constraint, CovarianceWitness, Witness, sentence
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.names import name_key
from dagiso_cli.reports.text import counted, json_line, node_text, printable

_OPEN = "whether the distributions are the same is open: the models may differ in their inequalities"
_ASSUMPTIONS = {
    "linear Gaussian": "both models are taken to be linear and Gaussian",
    "undirected Gaussian": "both models are taken to be Gaussian, with each undirected edge an entry of the"
    " concentration matrix",
    "discrete": "both models are taken to be discrete networks",
}
_FROM_POINTS = " (from random points)"
_MAX_PRINTED = 12  # Rows of a matrix.
_NESTINGS = {
    "distributions": "{inner} is a submodel of {outer}",
    "limit": "{inner} is only a limit of {outer}: it satisfies the equations of {outer},"
    " but no parameters of {outer} give a typical distribution of {inner}",
    "equations": "{inner} satisfies the equations of {outer}, but has distributions that {outer} lacks",
    "open": "{inner} satisfies the equations of {outer}; whether {outer} has its distributions is open",
}
_CHANCE = "rests on random points, with a chance of error below 1e-12"


def verdict_text(verdict: Verdict) -> Iterator[str]:
    if not verdict:
        question = "equivalent" if verdict.isomorphic is None else "isomorphic"
        yield f"not {question}: {printable(verdict.reason or '')}"
    elif verdict.relation == "same":
        parts = "nodes, edges and constraints" if _has_table(verdict) else "nodes and edges"
        yield f"same {_kind(verdict)}: the same {parts}"
    else:
        how = "as labelled" if verdict.equivalent else "after relabelling"
        yield f"{verdict.relation}: the same {'equations' if verdict.algebraic else 'model'} {how}"
    if verdict.equivalent:
        yield "relabelling: the identity"
    elif verdict:
        yield "relabelling, from G to H:"
        yield from (f"  {node_text(old)} ↦ {node_text(new)}" for old, new in _pairs(verdict))
    if edges := verdict.reversed_edges:
        yield f"then reverse {counted(len(edges), 'edge')}:"
        yield from (f"  {node_text(tail)} -> {node_text(head)}" for tail, head in edges)
    elif verdict.relation == "isomorphic" and edges is not None:
        yield "then reverse no edges"
    if (found := verdict.witness or verdict.constraint) and sentence(found) != verdict.reason:
        yield f"as labelled, {sentence(found)}"
    if nesting := _nesting(verdict, "{}"):
        yield f"as labelled, {nesting}"
    if verdict.distance:
        yield f"as labelled, the CPDAGs differ in {counted(verdict.distance, 'pair')}"
    if verdict.algebraic:
        if verdict:
            yield _distributions(verdict)
        if matrix := _shown_witness(verdict):
            yield from _matrix_text(matrix)
    if model := _model(verdict):
        yield _ASSUMPTIONS[model]
    yield "the verdict is proved" if verdict.proved else f"the verdict {_CHANCE}"


def verdict_json(verdict: Verdict) -> str:
    witness, (same, is_proved, matrix) = verdict.witness, verdict.distributions
    nesting = verdict.nesting
    return json_line(
        {
            "isomorphic": verdict.isomorphic,
            "equivalent": verdict.equivalent,
            "verdict": verdict.relation,
            "relabelling": verdict.relabelling,
            "reversed_edges": verdict.reversed_edges,
            "reason": verdict.reason,
            "independence": witness
            and {"a": [witness.a], "b": [witness.b], "given": witness.given, "holds_in": witness.holds_in},
            "method": verdict.method,
            "constraint": verdict.constraint and verdict.constraint._asdict(),
            "proved": verdict.proved,
            "submodel": verdict.submodel,
            "submodel_proved": verdict.submodel and verdict.submodel_proved,
            "distance": verdict.distance,
            "note": _note(verdict),
            "model": _model(verdict),
            "submodel_kind": nesting and nesting.kind,
            "submodel_kind_proved": nesting and nesting.proved and verdict.submodel_proved,
            "same_distributions": same,
            "distributions_proved": None if same is None else is_proved,
            "witness_matrix": matrix and matrix.matrix,
            "witness_nodes": matrix and matrix.nodes,
            "witness_in": matrix and matrix.holds_in,
            "witness_breaks": matrix and matrix.breaks,
        }
    )


def verdict_latex(verdict: Verdict) -> Iterator[str]:
    latex = reports.latex
    equivalent = (
        "algebraically equivalent" if _has_table(verdict) or verdict.algebraic else "Markov equivalent"
    )
    found = verdict.witness or verdict.constraint
    if verdict.relation == "same":
        yield f"$G$ and $H$ are the same {_kind(verdict)}."
    elif verdict:
        yield f"$G$ and $H$ are {equivalent}{'' if verdict.equivalent else ' after relabelling'}."
    else:
        reason = "" if found and sentence(found) == verdict.reason else f": {verdict.reason}"
        question = equivalent if verdict.isomorphic is None else "isomorphic"
        yield f"$G$ and $H$ are not {question}{latex.latex_text(reason)}."
    if verdict and not verdict.equivalent:
        yield "Relabel"
        pairs = (map(latex.node_latex, pair) for pair in _pairs(verdict))
        yield from latex.formulas(r" \mapsto ".join(pair) for pair in pairs)
    if edges := verdict.reversed_edges:
        yield "To obtain $H$, reverse"
        yield from latex.formulas(r" \to ".join(map(latex.node_latex, edge)) for edge in edges)
    if found:
        sides = f"holds in ${found.holds_in}$ and fails in ${found.fails_in}$"
        yield f"As labelled, {_claim_latex(found)} {sides}."
    if nesting := _nesting(verdict, "${}$"):
        yield f"As labelled, {nesting}."
    if verdict and verdict.algebraic:
        yield f"{_distributions(verdict).capitalize()}."
    if matrix := _shown_witness(verdict):
        yield from _matrix_latex(matrix)
    if model := _model(verdict):
        yield f"B{_ASSUMPTIONS[model][1:]}."
    if not verdict.proved:
        yield f"The verdict {_CHANCE.replace('1e-12', '$10^{-12}$')}."


def _has_table(verdict: Verdict) -> bool:
    return any(
        graph and graph.is_constrained for graph in map(equivalence.choice.graph_of, verdict.models or ())
    )


def _model(verdict: Verdict) -> str | None:
    """The kind that the verdict is about. Markov equivalence of DAGs holds for any distributions."""
    kinds = set(map(equivalence.choice.kind_of, verdict.models or ()))
    if "discrete" in kinds:
        return "discrete"
    if "undirected" in kinds:
        return "undirected Gaussian"
    return "linear Gaussian" if "linear" in kinds and (verdict.algebraic or _has_table(verdict)) else None


def _kind(verdict: Verdict) -> str:
    return "graph" if verdict.reversed_edges is None else "DAG"


def _pairs(verdict: Verdict) -> list[tuple[str, str]]:
    return sorted((verdict.relabelling or {}).items(), key=lambda pair: name_key(pair[0]))


def _nesting(verdict: Verdict, name: str) -> str | None:
    if verdict.submodel is None:
        undecided = verdict.witness or verdict.constraint
        return "whether one model lies inside the other was not decided" if undecided else None
    claim, is_proved = "neither model lies inside the other", verdict.submodel_proved
    if verdict.nesting:
        inner, outer = map(name.format, "GH" if verdict.submodel == "G" else "HG")
        claim = _NESTINGS[verdict.nesting.kind].format(inner=inner, outer=outer)
        is_proved &= verdict.nesting.proved
    return claim + _FROM_POINTS * (not is_proved)


def _distributions(verdict: Verdict) -> str:
    """What follows a yes on the equations."""
    same, is_proved, _ = verdict.distributions
    if same is None:
        return _OPEN
    if not same:
        return "the distributions differ, since the models differ in their inequalities"
    return (
        "the distributions are the same"
        + ", but for a null set" * (verdict.relation != "same")
        + _FROM_POINTS * (not is_proved)
    )


def _note(verdict: Verdict) -> str | None:
    """A warning wherever the equations say more than is true, or known, of the distributions."""
    if verdict:
        return None if verdict.same_distributions else _distributions(verdict)
    return None if verdict.submodel_kind in (None, "distributions") else _nesting(verdict, "{}")


def _shown_witness(verdict: Verdict) -> CovarianceWitness | None:
    """After a no, an equation tells the models apart, so a matrix is shown only to qualify a submodel."""
    return verdict.distributions.witness if verdict else verdict.nesting and verdict.nesting.witness


def _matrix_text(found: CovarianceWitness) -> Iterator[str]:
    needs = f"{found.fails_in} needs {found.breaks}"
    if len(found.nodes) > _MAX_PRINTED:
        yield f"{needs}, which a covariance matrix of {found.holds_in} breaks; --format json gives it"
        return
    yield f"{needs}, which this covariance matrix of {found.holds_in} breaks:"
    names = list(map(node_text, found.nodes))
    rows = [["", *names], *([name, *map(str, row)] for name, row in zip(names, found.matrix))]
    widths = [max(map(len, column)) for column in zip(*rows)]
    yield from ("  " + "  ".join(map(str.rjust, row, widths)) for row in rows)


def _matrix_latex(found: CovarianceWitness) -> Iterator[str]:
    latex = reports.latex
    needs = f"${found.fails_in}$ needs {latex.latex_text(found.breaks)}"
    if len(found.nodes) > _MAX_PRINTED:
        yield f"{needs}, which a covariance matrix of ${found.holds_in}$ breaks."
        return
    names = ", ".join(f"${latex.node_latex(name)}$" for name in found.nodes)
    yield f"{needs}, which this covariance matrix of ${found.holds_in}$ on {names} breaks:"
    yield rf"\[ \left(\begin{{array}}{{{'r' * len(found.nodes)}}}"
    yield from (
        " & ".join(str(x).replace("e", r" \cdot 10^{") + "}" * ("e" in str(x)) for x in row) + r" \\"
        for row in found.matrix
    )
    yield r"\end{array}\right) \]"


def _claim_latex(found: Witness | Constraint) -> str:
    latex = reports.latex
    if isinstance(found, Witness):
        names = found.a, found.b, *found.given
        return f"${latex.independence_latex(names, Independence((0,), (1,), tuple(range(2, len(names)))))}$"
    if found.kind == "minor":
        return f"${reports.minors.minor_latex(found.rows, found.columns)} = 0$"
    pairs = [(latex.node_latex(a), latex.node_latex(b)) for a, b in zip(found.rows, found.columns)]
    entries = ", ".join(rf"$\{'omega' if found.kind == 'errors' else 'sigma'}_{{{a},{b}}}$" for a, b in pairs)
    if found.kind == "errors":
        return (
            rf"with the coefficients of ${found.holds_in}$ solved from $\Sigma$, the vanishing of {entries}"
        )
    return f"an equation among {entries}"
