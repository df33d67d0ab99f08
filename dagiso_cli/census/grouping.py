"""Sorting given graphs into classes."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, tee
from typing import Generic, NamedTuple, TypeVar

from dagiso_cli import census, graphs, models
from dagiso_cli.census.family import Method, check_method
from dagiso_cli.census.mixed_class import AnyClass, Key, MixedClass
from dagiso_cli.census.workers import parallel_map
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.canonical import MAX_DECODABLE, model_id
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.directed import acyclic
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.labelling import as_digraph, canonical_order, renumbered

Name = TypeVar("Name")

MAX_RANDOM_GRAPHS = 1000  # The paper's procedure compares pairs.
_GRAPHS_PER_TASK = 250


class Group(NamedTuple, Generic[Name]):
    """The graphs of one class. The representative is the first of them."""

    id: str
    representative: Graph
    members: list[Name]

    def as_class(self) -> AnyClass:
        graph = self.representative
        if not isinstance(graph, Dag):
            # The model lists the observed nodes first, as an ideal counts them.
            model = models.kinds.any_model(graph)
            return MixedClass(model.graph, self.id, model.dimension)
        # The constructor would check the graph again, and `id` label it again.
        found = object.__new__(graphs.model_class.ModelClass)
        vars(found).update(dag=graph, id=self.id)
        return found


def accepted(graph: Graph) -> Graph:
    """The graph with its undirected edges oriented. Selection, cycles and impossible tables are refused."""
    if graph.kind != "linear" and (graph := census.kinds.accepted(graph)).kind != "linear":
        return graph
    graph = acyclic(graph, "classify")
    if graph.is_constrained:
        models.kinds.model_of(graph)
    return graph


def group(
    named: Iterable[tuple[Name, Graph]], method: Method = "exact", jobs: int = 1, timeout: float | None = None
) -> list[Group[Name]]:
    """The classes of `accepted` graphs, in the order of their first members.

    `timeout` is for examining each graph with hidden variables or constraints, and for comparing each pair.
    """
    check_method(method)
    ahead, behind = tee(named)
    given = (graph for _, graph in ahead)
    keys = _tested_keys(given, timeout) if method == "random" else _canonical_keys(given, jobs, timeout)
    groups: dict[Key, Group[Name]] = {}
    sorter, merger = None, None
    with closing(keys):
        for key, (name, graph) in zip(keys, behind):
            needs_merger = is_constrained = graph.is_constrained
            if graph.kind != "linear":
                key, needs_merger = census.kinds.key(graph), census.kinds.has_no_canonical_form(graph)
            elif not key[0]:
                if free := census.constrained.free_graph(graph, timeout) if is_constrained else graph:
                    sorter = sorter or census.hidden.Sorter(timeout)
                    key = sorter.key(free)
                else:
                    key = census.constrained.own_key(graph)
            if needs_merger and not merger:
                merger = census.constrained.Merger(timeout)
                for earlier, found in groups.items():
                    merger.first_key(earlier, found.representative)
            first = merger.first_key(key, graph) if merger else key
            if first not in groups:
                groups[first] = Group(key[0], graph, [])
            elif first is not key and first[0].startswith("g-") and not key[0].startswith("g-"):
                groups[first] = groups[first]._replace(
                    id=key[0]
                )  # It names the class, and a digest does not.
            groups[first].members.append(name)
    return list(groups.values())


def _canonical_keys(given: Iterator[Graph], jobs: int, timeout: float | None) -> Generator[Key]:
    chunks = iter(lambda: list(islice(given, _GRAPHS_PER_TASK)), [])
    with closing(parallel_map(partial(_keys, timeout), chunks, jobs)) as results:
        for keys in results:
            yield from keys


def _keys(timeout: float | None, chunk: list[Graph]) -> list[Key]:
    return [_dag_key(found) if isinstance(found, Dag) else (found, None) for found in _known(chunk, timeout)]


def _known(given: list[Graph], timeout: float | None) -> list[Dag | str]:
    """For each graph, a DAG of its class, or else its class's id. That is empty if it has none."""
    return [graph if isinstance(graph, Dag) else _recognised(graph, timeout) for graph in given]


def _recognised(graph: Graph, timeout: float | None) -> Dag | str:
    if graph.kind != "linear":
        return ""
    free = census.constrained.free_graph(graph, timeout) if graph.is_constrained else graph
    return census.hidden.recognised(free, timeout) if free else ""


def _dag_key(dag: Dag) -> Key:
    """The id of a large model is a digest, so its whole canonical form goes with it."""
    if len(dag.nodes) <= MAX_DECODABLE:
        return model_id(dag), None
    arcs = as_digraph(cpdag(dag))
    order = canonical_order(len(dag.nodes), arcs)
    return model_id(dag, order), tuple(renumbered(arcs, order))


def _tested_keys(given: Iterator[Graph], timeout: float | None) -> Generator[Key]:
    few = list(islice(given, MAX_RANDOM_GRAPHS + 1))
    if len(few) > MAX_RANDOM_GRAPHS:
        raise InputError(f"the limit of the random method is {MAX_RANDOM_GRAPHS} graphs; use the exact one")
    known = _known(few, timeout)
    firsts = (first for _, first in census.paper.first_isomorphic(d for d in known if isinstance(d, Dag)))
    for found in known:
        yield (model_id(first := next(firsts)), first) if isinstance(found, Dag) else (found, None)
