"""Minors, and the statements that make them vanish."""

from collections.abc import Iterable, Sequence

from dagiso_cli.algebra.ideal import Minor
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.latex import independence_latex, node_latex
from dagiso_cli.reports.text import independence_text, nodes_text


def minor_text(nodes: Sequence[str], minor: Minor) -> str:
    return f"det Σ[{nodes_text(nodes, minor.rows)}; {nodes_text(nodes, minor.columns)}]"


def reason_text(nodes: Sequence[str], minor: Minor) -> str:
    if isinstance(minor.reason, Independence):
        return independence_text(nodes, minor.reason)
    a, b, a_side, b_side = (f"{{{nodes_text(nodes, part)}}}" for part in minor.reason)
    return f"({a_side}, {b_side}) t-separates {a} from {b}"


def minor_latex(nodes: Sequence[str], minor: Minor) -> str:
    return rf"\det \Sigma_{{{_set_latex(nodes, minor.rows)}, {_set_latex(nodes, minor.columns)}}}"


def reason_latex(nodes: Sequence[str], minor: Minor) -> str:
    """For text mode."""
    if isinstance(minor.reason, Independence):
        return f"${independence_latex(nodes, minor.reason)}$"
    a, b, a_side, b_side = (_set_latex(nodes, part) for part in minor.reason)
    return f"$({a_side}, {b_side})$ t-separates ${a}$ from ${b}$"


def minor_record(nodes: Sequence[str], minor: Minor) -> dict[str, object]:
    parts = {"rows": minor.rows, "columns": minor.columns, **minor.reason._asdict()}
    kind = "independence" if isinstance(minor.reason, Independence) else "trek separation"
    return {"kind": kind} | {key: [nodes[v] for v in part] for key, part in parts.items()}


def _set_latex(nodes: Sequence[str], positions: Iterable[int]) -> str:
    names = ", ".join(node_latex(nodes[v]) for v in positions)
    return rf"\{{{names}\}}" if names else r"\emptyset"
