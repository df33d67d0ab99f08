"""The one place where a parsed graph is checked and becomes a model."""

from itertools import chain

from dagiso_cli.errors import InputError
from dagiso_cli.models.dag import Dag
from dagiso_cli.models.extension import consistent_extension
from dagiso_cli.models.latent import LatentDag
from dagiso_cli.readers.limits import MAX_EDGES, MAX_NODES, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph

_ONLY_SATURATE = (
    "this needs every variable observed; `dagiso saturate` gives the equations of a model with hidden"
    " variables, and `dagiso show --format svg` draws it"
)


def to_dag(graph: MarkedGraph) -> Dag:
    """The DAG that `graph` denotes. Hidden nodes and bidirected edges are refused by name."""
    if graph.hidden or graph.bidirected:
        # Any other fault comes first, since `saturate` would refuse the graph too.
        to_latent_dag(graph)
    for name, line in graph.hidden.items():
        raise LineError(line, f"node {name} is latent{_others(len(graph.hidden))}, but {_ONLY_SATURATE}")
    for (a, b), line in graph.bidirected.items():
        others = _others(len(graph.bidirected))
        raise LineError(line, f"{a} <-> {b} is a bidirected edge{others}, but {_ONLY_SATURATE}")
    return _oriented(graph)


def to_latent_dag(graph: MarkedGraph) -> LatentDag:
    """The DAG that `graph` denotes, with its hidden nodes and bidirected edges in the order of the nodes."""
    dag = _oriented(graph)
    position = {name: v for v, name in enumerate(dag.nodes)}
    for name, line in graph.hidden.items():
        if name not in position:
            raise LineError(line, f"node {name} is marked hidden but is not among the nodes")
    pairs = sorted({tuple(sorted((position[a], position[b]))) for a, b in graph.bidirected})
    return LatentDag(
        dag,
        tuple(name for name in dag.nodes if name in graph.hidden),
        tuple((dag.nodes[u], dag.nodes[v]) for u, v in pairs),
    )


def _others(count: int) -> str:
    return f" (one of {count})" if count > 1 else ""


def _oriented(graph: MarkedGraph) -> Dag:
    nodes = graph.nodes
    if nodes is None:
        every_edge = chain(graph.directed, graph.undirected, graph.bidirected)
        nodes = list(dict.fromkeys(chain.from_iterable(every_edge)))
    check_limit(len(nodes), MAX_NODES, "nodes")
    check_limit(len(graph.directed), MAX_EDGES, "edges")
    if graph.pdag:
        _merge_opposite_arrows(graph)
    try:
        dag = Dag(graph.directed, nodes)
        "".join(nodes).encode()
    except UnicodeEncodeError:
        raise InputError("a node's name is not valid Unicode; write the graph in UTF-8") from None
    except InputError as error:
        raise _with_remedy(error, graph) from None
    if not (graph.undirected or graph.bidirected):
        return dag
    position = {name: v for v, name in enumerate(nodes)}
    for mark, edges in ("--", graph.undirected), ("<->", graph.bidirected):
        for (a, b), line in edges.items():
            if a == b:
                raise LineError(line, f"self-loop: {a} {mark} {b}")
            for name in a, b:
                if name not in position:
                    raise LineError(line, f"node {name} is in an edge but not among the nodes")
    if not graph.undirected:
        return dag
    _check_undirected(graph)
    pairs = {(min(position[a], position[b]), max(position[a], position[b])) for a, b in graph.undirected}
    try:
        extension = consistent_extension(dag, pairs)
    except InputError as error:
        # With the wrong reading of a matrix, this is the first thing to fail.
        raise InputError("; ".join([str(error), *graph.notes])) from None
    count = "1 undirected edge" if len(pairs) == 1 else f"{len(pairs)} undirected edges"
    graph.notes.append(f"{count} oriented to give one DAG of the model")
    return extension


def _merge_opposite_arrows(graph: MarkedGraph) -> None:
    arrows = set(graph.directed)
    opposed = {(a, b) for a, b in arrows if a != b and (b, a) in arrows}
    if opposed:
        graph.undirected.update((edge, 0) for edge in graph.directed if edge in opposed)
        graph.directed = [edge for edge in graph.directed if edge not in opposed]
        graph.notes.append("opposite arrows read as undirected edges")


def _with_remedy(error: InputError, graph: MarkedGraph) -> InputError:
    if str(error).startswith("not acyclic"):
        arrows = set(graph.directed)
        for a, b in graph.directed:
            if a != b and (b, a) in arrows:
                return InputError(
                    f"not acyclic: {a} -> {b} -> {a}; if opposite arrows stand for an undirected edge,"
                    " as in a CPDAG, add --pdag"
                )
    return error


def _check_undirected(graph: MarkedGraph) -> None:
    arrows = set(graph.directed)
    for (a, b), line in graph.undirected.items():
        if (a, b) in arrows or (b, a) in arrows:
            raise LineError(line, f"{a} -- {b} is also given as an arrow; keep one of the two")
        for c, d in graph.bidirected:
            # In an ancestral graph it means selection, and with confounding its direction matters.
            raise LineError(
                line, f"{a} -- {b} has no single meaning beside the bidirected {c} <-> {d}; direct it"
            )
