"""Model ids. People store them, so what an `m1` id stands for must never change.

An id is `PREFIX-N-BODY`, for a model on N nodes. Write the CPDAG as a digraph, with each undirected edge
in both directions, and number its nodes from 0 in canonical order. Up to 16 nodes, BODY is the sum of
2^(N i + j) over the arcs i -> j, in hexadecimal. Above, it is the SHA-256 of the sorted lines `i j`.
"""

import re
from contextlib import suppress
from functools import cache
from hashlib import sha256

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.bliss import bliss_order, bliss_version
from dagiso_cli.graphs.cpdag import cpdag_arcs
from dagiso_cli.graphs.extension import consistent_extension
from dagiso_cli.graphs.graph import Arc, Dag, Graph
from dagiso_cli.graphs.labelling import canonical_order, renumbered

PREFIX = "m1"
MAX_DECODABLE = 16
_VERIFIED_BUILDS = frozenset({"f27309d3"})
"""Fingerprints of the builds of BLISS under which the golden ids hold."""


def model_id(dag: Dag, order: list[int] | None = None) -> str:
    """A string that is equal for two DAGs exactly when they are isomorphic as models.

    `order` is the canonical order of the CPDAG, if that is known already.

    >>> model_id(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")]))
    'm1-4-7ac8'
    """
    n, arcs = len(dag.nodes), cpdag_arcs(dag)
    order = order or canonical_order(n, arcs)
    if n > MAX_DECODABLE:
        lines = "".join([f"{tail} {head}\n" for tail, head in renumbered(arcs, order)])
        return f"{id_prefix()}-{n}-{sha256(lines.encode()).hexdigest()}"
    place = sorted(range(n), key=order.__getitem__)
    return f"{id_prefix()}-{n}-{sum([1 << n * place[tail] + place[head] for tail, head in arcs]):x}"


def dag_from_id(identifier: str) -> Dag:
    """A DAG on the nodes 1 to n in the class that an id names, for n up to 16.

    Decoding does not use BLISS, so `model_id(dag_from_id(old))` migrates an id from any build.

    Parameters
    ----------
    identifier
        An id, such as `model_id` gives.

    Returns
    -------
    Dag

    Raises
    ------
    InputError
        If it is no id, or the digest of a larger model.

    Examples
    --------
    >>> dag_from_id("m1-3-24").edges
    (('1', '3'), ('2', '3'))
    """
    match = re.fullmatch(PREFIX + "(?:x[0-9a-f]{8})?-([1-9][0-9]{0,9})-([0-9a-f]{1,64})", identifier.strip())
    if not match:
        raise InputError(f"{identifier[:100]}: not a model id, which looks like m1-4-7ac8")
    n, bits = int(match[1]), int(match[2], 16)
    if n > MAX_DECODABLE:
        raise InputError(
            f"{match[0]}: an id of over {MAX_DECODABLE} nodes is a digest; give the graph itself"
        )
    arcs = {divmod(bit, n) for bit in range(n * n) if bits >> bit & 1}
    with suppress(InputError):
        undirected = {(u, v) for u, v in arcs if (v, u) in arcs}
        dag = consistent_extension(Graph.from_arcs(n, arcs - undirected, undirected=undirected))
        if not bits >> n * n and set(cpdag_arcs(dag)) == arcs:
            return dag
    raise InputError(f"{match[0]}: this id encodes no CPDAG; check that it was copied whole")


@cache
def id_prefix() -> str:
    """`m1`, or `m1x` and a fingerprint under a build of BLISS that might label graphs differently.

    The fingerprint covers igraph's version, and what this build does on graphs that need a search.
    """
    orders = [bliss_order(n, _probe(n, step)) for n in (7, 12, 16, 30, 61) for step in (2, 3, 5)]
    fingerprint = sha256(repr((bliss_version(), orders)).encode()).hexdigest()[:8]
    return PREFIX if fingerprint in _VERIFIED_BUILDS else f"{PREFIX}x{fingerprint}"


def _probe(n: int, step: int) -> list[Arc]:
    """A cycle with chords, regular or nearly so."""
    chords = {(v, (step * v + 1) % n) for v in range(n)} | {(v, (v + 1) % n) for v in range(n)}
    return sorted((u, v) for u, v in chords if u != v)
