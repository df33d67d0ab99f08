"""One model: its summary, and the lists of its independences, members and v-structures."""

from collections.abc import Iterable, Iterator

from dagiso_cli.graphs.canonical import PREFIX, id_prefix
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.literal import arrow_literal
from dagiso_cli.graphs.members import members
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.graphs.v_structures import v_structure_counts, v_structures
from dagiso_cli.reports.graph_formats import graph_text
from dagiso_cli.reports.text import independence_text, json_line, node_text

MAX_LISTED_V_STRUCTURES = 1_000_000
"""Past this the summary only counts them: a node with 100,000 parents can be the centre of 5 billion."""


def model_text(model: ModelClass) -> Iterator[str]:
    dag, graph = model.dag, model.cpdag
    names, count = list(map(node_text, dag.nodes)), sum(v_structure_counts(dag))
    yield f"id: {model.id}"
    if id_prefix() != PREFIX:
        yield f"  (not comparable with {PREFIX} ids, which need igraph 1.0.0)"
    yield f"nodes: {len(dag.nodes)}"
    yield f"edges: {len(dag.arcs)}"
    yield f"dimension: {model.dimension}"
    yield f"equivalent DAGs: {decimal(model.equivalent_dags)}"
    yield f"symmetries: {decimal(model.symmetries)}"
    yield f"CPDAG: {len(graph.arcs)} directed, {len(graph.undirected_arcs)} undirected"
    yield from (f"  {names[u]} -> {names[v]}" for u, v in graph.arcs)
    yield from (f"  {names[u]} -- {names[v]}" for u, v in graph.undirected_arcs)
    yield from (f"  {name}" for v, name in enumerate(names) if not (dag.parents[v] or dag.children[v]))
    if count > MAX_LISTED_V_STRUCTURES:
        yield f"v-structures: {count} (too many to list here; --v-structures lists them all)"
    else:
        yield f"v-structures: {count}"
        yield from ("  " + line for line in v_structure_lines(dag, "text"))


def model_json(model: ModelClass) -> str:
    dag, names = model.dag, model.dag.nodes
    count = sum(v_structure_counts(dag))
    triples = ((names[a], names[c], names[b]) for a, c, b in v_structures(dag))
    return json_line(
        {
            "nodes": names,
            "edges": dag.edges,
            "cpdag": {
                "directed": [(names[u], names[v]) for u, v in model.cpdag.arcs],
                "undirected": [(names[u], names[v]) for u, v in model.cpdag.undirected_arcs],
            },
            "v_structure_count": count,
            "v_structures": list(triples) if count <= MAX_LISTED_V_STRUCTURES else None,
            "id": model.id,
            "dimension": model.dimension,
            "equivalent_dags": decimal(model.equivalent_dags),
            "symmetries": decimal(model.symmetries),
        }
    )


def independence_lines(
    dag: Dag, statements: Iterable[Independence[int]], output_format: str
) -> Iterator[str]:
    for statement in statements:
        if output_format == "json":
            yield json_line({key: [dag.nodes[v] for v in part] for key, part in statement._asdict().items()})
        else:
            yield independence_text(dag.nodes, statement)


def member_lines(dag: Dag, output_format: str) -> Iterator[str]:
    for member in members(dag):
        yield arrow_literal(member) if output_format == "text" else graph_text(member, output_format)


def v_structure_lines(dag: Dag, output_format: str) -> Iterator[str]:
    if output_format == "json":
        names = dag.nodes
        return (
            json_line({"parents": [names[a], names[b]], "centre": names[c]}) for a, c, b in v_structures(dag)
        )
    shown = list(map(node_text, dag.nodes))
    return (f"{shown[a]} -> {shown[c]} <- {shown[b]}" for a, c, b in v_structures(dag))


def decimal(number: int) -> str:
    if number.bit_length() <= 2000:
        return str(number)
    # Python's own conversion is quadratic, and so refuses long numbers.
    from flint import fmpz

    return str(fmpz(number))
