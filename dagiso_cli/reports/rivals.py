"""A graph's rivals: their summary as text or JSON, and their list."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from math import log10

from dagiso_cli import graphs, reports
from dagiso_cli.equivalence.rivals.family import ITSELF, Family
from dagiso_cli.equivalence.rivals.knowledge import Knowledge, NamedEdge, edge_key, named_edges
from dagiso_cli.equivalence.rivals.summary import EffectRange, Rivals
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.literal import arrow_literal, node_text
from dagiso_cli.reports.text import json_line, printable

_WIDTH = 110
_BITS = bytes.maketrans(b"01", b"\0\1")


def headline(found: Rivals) -> str:
    """`5 rivals, G included`"""
    count = found.lower_bound
    if count < 10**15:
        number = f"{count:,}"
    else:  # Rounded down, so that a lower bound stays one.
        power = int(log10(count)) - 3
        digits = str(count // 10**power)
        number = f"{'about ' * (found.count is not None)}{digits[0]}.{digits[1:3]}e{power + len(digits) - 1}"
    text = f"{'at least ' * (found.count is None)}{number} rival{'s' * (count != 1)}"
    if not found.includes_graph:
        return f"{text if count else 'no rival'}; G itself does not meet the conditions"
    return f"{text}, G included" if found.count != 1 else "1 rival, which is G itself"


def coverage(found: Rivals) -> Iterator[str]:
    """Sentences that say which graphs are counted, and which are not."""
    if found.complete:
        yield (
            "These are all the linear Gaussian models with G's nodes and equations that have no loop and at"
            " most one edge on each pair."
        )
    else:
        yield (
            f"The list may be incomplete, because G has {printable(found.obstacle or '')}. Each rival in it"
            " is a linear Gaussian model with G's nodes and equations. An edge that they all share may be"
            " missing from another model that fits as well."
        )
    if found.graph.hidden:
        yield "The equations are those of all the nodes, as if the hidden ones were observed."
    yield "Models with other hidden nodes may fit as well, and are not covered."
    if found.replaced:
        yield (
            f"Edges stand for the hidden node{'s' * (len(found.replaced) > 1)} {_names(found.replaced)}."
            " They give the same equations, but may allow covariances that G's inequalities rule out."
        )
    if conditions := list(_conditions(found.knowledge)):
        yield f"Conditions: {'; '.join(conditions)}."
    if found.count is None:
        yield "The count is a lower bound, which --exhaustive may finish. What is said of the edges is exact."
    if not found.proved:
        yield "Some rivals were accepted because they fit a random point of G's model."


def _conditions(knowledge: Knowledge) -> Iterator[str]:
    if knowledge.dags:
        yield "DAGs only"
    for tiers in knowledge.tiers:
        yield f"no arrow goes back in {' < '.join(map(_names, tiers))}"
    for word, edges in ("with", knowledge.required), ("without", knowledge.forbidden):
        if edges:
            yield f"{word} {', '.join(map(str, sorted(edges, key=edge_key)))}"
    if knowledge.keep_loadings:
        yield "with every arrow from a hidden node to an observed one"


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(node_text, names))


def varying(found: Rivals) -> list[list[str]]:
    """For each pair on which the rivals differ, what it can be, with the graph's own edge first."""
    shared, own, rows = set(found.shared), named_edges(found.graph), []
    for a, b, marks, always_adjacent in found.pairs:
        edges = [NamedEdge.of(a, mark, b) for mark in marks]
        if not shared.issuperset(edges):
            edges.sort(key=lambda edge: edge not in own)
            rows.append([*map(str, edges), *["no edge"] * (not always_adjacent)])
    return rows


def rivals_text(found: Rivals) -> Iterator[str]:
    yield headline(found)
    yield from textwrap.wrap(
        " ".join(coverage(found)), _WIDTH, break_long_words=False, break_on_hyphens=False
    )
    if found.pairs:
        yield f"in every rival:{'' if found.shared else ' no edge'}"
        yield from (f"  {edge}" for edge in found.shared)
    if rows := varying(found):
        yield "in some rivals:"
        width = max(len(text) for texts in rows for text in texts)
        yield from ("  " + "  or  ".join(text.ljust(width) for text in texts).rstrip() for texts in rows)
    if found.effect:
        yield from effect_text(found.effect, found.graph)


def effect_text(effect: EffectRange, graph: Graph) -> Iterator[str]:
    own = "undetermined" if effect.estimate is None else f"{effect.estimate:.4g}"
    yield f"total effect of {node_text(effect.cause)} on {node_text(effect.outcome)}: {own} in G"
    for word, value, rival in ("least", effect.min, effect.min_rival), ("most", effect.max, effect.max_rival):
        if rival:
            yield f"  {word + ':':<6} {value:.4g} in {_described(rival, graph)}"
    if effect.min_rival and not effect.complete:
        yield "  this covers only some of the rivals, so the true range may be wider"
    yield from (f"  {printable(problem)}" for problem in effect.problems)


def _described(rival: Graph, graph: Graph) -> str:
    """By its changed edges, if it joins the graph's pairs by one edge for each of the graph's."""
    edges, own = named_edges(rival), named_edges(graph)
    if edges == own:
        return "G"
    if sorted(edge.pair for edge in edges) != sorted(edge.pair for edge in own):
        return arrow_literal(rival)
    return f"the rival that has {', '.join(map(str, sorted(edges - own, key=edge_key)))}"


def rivals_json(found: Rivals) -> str:
    knowledge = found.knowledge
    record: dict[str, object] = {
        "count": None if found.count is None else _decimal(found.count),
        "lower_bound": _decimal(found.lower_bound),
        "complete": found.complete,
        "proved": found.proved,
        "includes_graph": found.includes_graph,
        "obstacle": found.obstacle,
        "nodes": found.graph.nodes,
        "hidden": found.graph.hidden,
        "replaced": found.replaced,
        "conditions": {
            "dags": knowledge.dags,
            "tiers": knowledge.tiers,
            "require": sorted(knowledge.required, key=edge_key),
            "forbid": sorted(knowledge.forbidden, key=edge_key),
            "keep_loadings": knowledge.keep_loadings,
        },
        "shared": found.shared,
        "pairs": [pair._asdict() for pair in found.pairs],
    }
    if effect := found.effect:
        fields = {key: _record(x) if isinstance(x, Graph) else x for key, x in effect._asdict().items()}
        record["effect"] = {"from": fields.pop("cause"), "to": fields.pop("outcome"), **fields}
    return json_line(record)


def _record(graph: Graph) -> dict[str, object]:
    return graphs.record.graph_record(graph)


def _decimal(number: int) -> str:
    """`str` refuses an integer of more than 4,300 digits, which a complete block of 170 nodes has."""
    high, low = divmod(number, 10**4000)
    return _decimal(high) + str(low).zfill(4000) if high else str(low)


def list_lines(family: Family, codes: Iterable[int], output_format: str) -> Iterator[str]:
    """A line for each rival, which reads back as that graph."""
    if output_format == "lavaan":
        return map(reports.lavaan_rivals.RivalWriter(family).line, codes)
    graph, is_json = family.graph, output_format == "json" or bool(family.graph.hidden)

    def slowly(code: int) -> str:
        return json_line(_record(family.rival(code))) if is_json else arrow_literal(family.rival(code))

    if graph.is_constrained or not family.edges:
        return map(slowly, codes)
    quickly = _json_writer(family) if is_json else _literal_writer(family)
    return (slowly(code) if code == ITSELF else quickly(code) for code in codes)


def _chooser(family: Family, text: Callable[[NamedEdge], str]) -> Callable[[int], str]:
    """Joins the texts of a rival's edges. Making a Graph for each rival would take ten times as long."""
    held = sorted(family.held_edges, key=edge_key)
    texts = [text(edge) for edge in (*family.edges, *held)]
    extra = (1 << len(held)) - 1 << len(family.edges)
    wanted = sum(1 << bit for bit, each in enumerate(texts) if each)
    return lambda code: ", ".join(
        compress(texts, bin((code | extra) & wanted).encode()[:1:-1].translate(_BITS))
    )


def _literal_writer(family: Family) -> Callable[[int], str]:
    def name(node: str) -> str:
        """Quoted if it would be when it stands alone."""
        text = node_text(node)
        return f'"{node}"' if text == node and ("." in node or node == "NA") else text

    graph = family.graph
    lone = set(graph.nodes).difference(*(edge[::2] for edge in (*family.edges, *family.held_edges)))
    rest = "".join(f", {name(node)}" for node in graph.nodes if node in lone)
    edges = _chooser(family, lambda edge: f"{name(edge.a)}{edge.mark}{name(edge.b)}")
    return lambda code: edges(code) + rest


def _json_writer(family: Family) -> Callable[[int], str]:
    def chooser(mark: str) -> Callable[[int], str]:
        return _chooser(family, lambda edge: json_line(edge[::2]) if edge.mark == mark else "")

    arrows, bidirected, graph = chooser("->"), chooser("<->"), family.graph
    start = f'{{"nodes": {json_line(graph.nodes)}, "edges": ['
    end = f'], "hidden": {json_line(graph.hidden)}}}' if graph.hidden else "]}"
    return lambda code: f'{start}{arrows(code)}], "bidirected": [{bidirected(code)}{end}'
