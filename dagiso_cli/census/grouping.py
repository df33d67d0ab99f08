"""Sorting given graphs into classes."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice, tee
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from dagiso_cli.census.family import Method, check_method
from dagiso_cli.census.workers import parallel_map
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.canonical import MAX_DECODABLE, model_id
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.graph import Arc, Dag
from dagiso_cli.graphs.labelling import as_digraph, canonical_order, renumbered

Name = TypeVar("Name")
_Key: TypeAlias = tuple[str, object]

MAX_RANDOM_GRAPHS = 1000  # The paper's procedure compares pairs.
_GRAPHS_PER_TASK = 250


class Group(NamedTuple, Generic[Name]):
    """The graphs of one class. The representative is the first of them."""

    id: str
    representative: Dag
    members: list[Name]


def group(named: Iterable[tuple[Name, Dag]], method: Method = "exact", jobs: int = 1) -> list[Group[Name]]:
    """The classes, in the order of their first members."""
    check_method(method)
    ahead, behind = tee(named)
    dags = (dag for _, dag in ahead)
    groups: dict[object, Group[Name]] = {}
    with closing(_tested_keys(dags) if method == "random" else _canonical_keys(dags, jobs)) as keys:
        for key, (name, dag) in zip(keys, behind):
            if key not in groups:
                groups[key] = Group(key[0], dag, [])
            groups[key].members.append(name)
    return list(groups.values())


def _canonical_keys(dags: Iterator[Dag], jobs: int) -> Generator[_Key]:
    chunks = iter(lambda: list(islice(dags, _GRAPHS_PER_TASK)), [])
    with closing(parallel_map(_keys, chunks, jobs)) as results:
        for keys in results:
            yield from keys


def _keys(dags: list[Dag]) -> list[_Key]:
    """The id of a large model is a digest, so its whole canonical form goes with it."""
    return [(model_id(dag), _form(dag) if len(dag.nodes) > MAX_DECODABLE else None) for dag in dags]


def _form(dag: Dag) -> tuple[Arc, ...]:
    arcs = as_digraph(cpdag(dag))
    return tuple(renumbered(arcs, canonical_order(len(dag.nodes), arcs)))


def _tested_keys(dags: Iterator[Dag]) -> Generator[_Key]:
    from dagiso_cli.census.paper import first_isomorphic

    few = list(islice(dags, MAX_RANDOM_GRAPHS + 1))
    if len(few) > MAX_RANDOM_GRAPHS:
        raise InputError(f"the limit of the random method is {MAX_RANDOM_GRAPHS} graphs; use the exact one")
    for _, first in first_isomorphic(few):
        yield model_id(first), first
