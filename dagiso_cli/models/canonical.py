"""Model ids. People store them, so what an `m1` id stands for must never change.

An id is `PREFIX-N-BODY`, for a model on N nodes. Write the CPDAG as a digraph, with each undirected edge
in both directions, and number its nodes from 0 in canonical order. Up to 16 nodes, BODY is the sum of
2^(N i + j) over the arcs i -> j, in hexadecimal. Above, it is the SHA-256 of the sorted lines `i j`.
"""

from functools import cache
from hashlib import sha256

from dagiso_cli.models.bliss import bliss_order, bliss_version
from dagiso_cli.models.cpdag import cpdag
from dagiso_cli.models.dag import Arc, DagLike, as_dag
from dagiso_cli.models.labelling import as_digraph, canonical_order, renumbered

PREFIX = "m1"
_MAX_DECODABLE = 16
_VERIFIED_BUILDS = frozenset({"f27309d3"})
"""Fingerprints of the builds of BLISS under which the golden ids hold."""


def model_id(graph: DagLike) -> str:
    """A string that is equal for two DAGs exactly when they are isomorphic as models.

    >>> from dagiso_cli.models.dag import Dag
    >>> model_id(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")]))
    'm1-4-7ac8'
    """
    dag = as_dag(graph)
    n, arcs = len(dag.nodes), as_digraph(cpdag(dag))
    order = canonical_order(n, arcs)
    if n > _MAX_DECODABLE:
        lines = "".join([f"{tail} {head}\n" for tail, head in renumbered(arcs, order)])
        return f"{id_prefix()}-{n}-{sha256(lines.encode()).hexdigest()}"
    place = sorted(range(n), key=order.__getitem__)
    return f"{id_prefix()}-{n}-{sum([1 << n * place[tail] + place[head] for tail, head in arcs]):x}"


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
