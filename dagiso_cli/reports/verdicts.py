"""A verdict on two DAGs, as text and as JSON."""

from collections.abc import Iterator

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.isomorphism.verdict import Verdict
from dagiso_cli.reports.text import counted, independence_text, json_line, node_text, printable

_HEADLINES = {
    "same": "same DAG: the same nodes and edges",
    "equivalent": "equivalent: the same model as labelled",
    "isomorphic": "isomorphic: the same model after relabelling",
}


def verdict_text(verdict: Verdict) -> Iterator[str]:
    if verdict:
        yield _HEADLINES[verdict.relation]
    else:
        question = "equivalent" if verdict.isomorphic is None else "isomorphic"
        yield f"not {question}: {printable(verdict.reason or '')}"
    if verdict.equivalent:
        yield "relabelling: the identity"
    elif verdict.relabelling:
        yield "relabelling, from G to H:"
        yield from (f"  {node_text(old)} ↦ {node_text(new)}" for old, new in verdict.relabelling.items())
    if edges := verdict.reversed_edges:
        yield f"then reverse {counted(len(edges), 'edge')}:"
        yield from (f"  {node_text(tail)} -> {node_text(head)}" for tail, head in edges)
    elif verdict.relation == "isomorphic":
        yield "then reverse no edges"
    if witness := verdict.witness:
        names = witness.a, witness.b, *witness.given
        statement = independence_text(names, Independence((0,), (1,), tuple(range(2, len(names)))))
        yield f"as labelled, {statement} holds in {witness.holds_in} and fails in {witness.fails_in}"
    yield f"method: {verdict.method}"


def verdict_json(verdict: Verdict) -> str:
    witness = verdict.witness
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
        }
    )
