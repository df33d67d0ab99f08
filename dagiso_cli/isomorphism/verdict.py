"""The answer to "is this the same model?", with its evidence."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Edge, Graph
from dagiso_cli.graphs.labelling import as_digraph
from dagiso_cli.isomorphism.exact import digraph_isomorphism
from dagiso_cli.isomorphism.randomized import is_quick, random_relabelling
from dagiso_cli.isomorphism.reasons import difference, simple_difference
from dagiso_cli.isomorphism.relabelling import Relabelling, by_name, carries, inverse, reversals
from dagiso_cli.isomorphism.witness import Witness, witness
from dagiso_cli.models.points import DEFAULT_PRIME, check_prime

Method: TypeAlias = Literal["random", "exact", "ideal"]
Relation: TypeAlias = Literal["same", "equivalent", "isomorphic", "none"]


@dataclass(frozen=True)
class Verdict:
    """How two DAGs G and H are related. It is true if the question asked has the answer yes."""

    relation: Relation
    """The strongest that holds, of those that were asked about."""
    isomorphic: bool | None
    """None if only equivalence was asked about, and the answer was no."""
    method: Method
    relabelling: dict[str, str] | None = None
    """For a yes, each node of G to a node of H: the identity, if that works."""
    reversed_edges: tuple[Edge, ...] | None = None
    """For a yes, the edges of the relabelled G to reverse, each covered in its turn, to obtain H."""
    reason: str | None = None
    """For a no, the simplest difference."""
    witness: Witness | None = None
    """If the node names agree but the DAGs are not equivalent, an independence that tells them apart."""

    @property
    def equivalent(self) -> bool:
        """Whether the models are the same with the labels as they are."""
        return self.relation in ("same", "equivalent")

    def __bool__(self) -> bool:
        return self.relation != "none"


def compare(
    g: Graph,
    h: Graph,
    *,
    method: Method = "random",
    keep_labels: bool = False,
    seed: int = 0,
    prime: int = DEFAULT_PRIME,
) -> Verdict:
    """Decide whether G and H are the same DAG, equivalent, or equivalent after some relabelling.

    With `keep_labels`, no relabelling is tried. No `seed` or `prime` changes any part of the result.

    >>> g = Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")])
    >>> verdict = compare(g, Dag([("a", "b"), ("a", "c"), ("b", "c"), ("c", "d")]))
    >>> verdict.relation, verdict.relabelling
    ('isomorphic', {'1': 'd', '2': 'c', '3': 'a', '4': 'b'})
    """
    first, second = as_dag(g), as_dag(h)
    if method not in get_args(Method):
        raise InputError(f"unknown method {method!r}; choose random, exact or ideal")
    check_prime(prime)
    if method == "random" and not (is_quick(first) and is_quick(second)):
        method = "exact"

    identity = by_name(first, second)
    evidence = None
    if identity is not None:
        aligned = _in_order(second, identity)
        evidence = witness(first, aligned)
        if method == "ideal":
            _check_agreement(_ideal_relabelling(first, aligned, keep_labels=True) is not None, not evidence)
        if evidence is None:
            return _yes("same" if first == aligned else "equivalent", method, first, second, identity)
    if keep_labels:
        return Verdict("none", None, method, reason=_inequivalence(first, second, evidence), witness=evidence)

    image = _relabelling(first, second, method, prime, seed)
    if image is None:
        return Verdict("none", False, method, reason=difference(first, second), witness=evidence)
    return _yes("isomorphic", method, first, second, _without_reversals(first, second, image), evidence)


def _relabelling(g: Dag, h: Dag, method: Method, prime: int, seed: int) -> Relabelling | None:
    if method == "ideal" and len(g.nodes) == len(h.nodes):
        image = _ideal_relabelling(g, h, keep_labels=False)
        if image is None:
            _check_agreement(False, _relabelling(g, h, "exact", prime, seed) is not None)
        else:
            _check_agreement(True, carries(image, cpdag(g), cpdag(h)))
        return image
    if simple_difference(g, h):
        return None
    if method == "random":
        return random_relabelling(g, h, prime, seed)
    return digraph_isomorphism(len(g.nodes), as_digraph(cpdag(g)), as_digraph(cpdag(h)))


def _ideal_relabelling(g: Dag, h: Dag, keep_labels: bool) -> Relabelling | None:
    from dagiso_cli.algebra.comparison import ideal_relabelling

    return ideal_relabelling(g, h, keep_labels)


def _check_agreement(by_ideals: bool, by_graphs: bool) -> None:
    if by_ideals != by_graphs:
        raise AssertionError(f"the ideals say {by_ideals} and the CPDAGs say {by_graphs}")


def _without_reversals(g: Dag, h: Dag, image: Relabelling) -> Relabelling:
    """If H is merely G renamed, that renaming is a better answer than one that needs edges reversed."""
    ours, theirs = (Counter(zip(map(len, dag.parents), map(len, dag.children))) for dag in (g, h))
    if ours != theirs or not reversals(image, g, h):
        return image
    return digraph_isomorphism(len(g.nodes), g.arcs, h.arcs) or image


def _yes(
    relation: Relation, method: Method, g: Dag, h: Dag, image: Relabelling, evidence: Witness | None = None
) -> Verdict:
    relabelling = {name: h.nodes[v] for name, v in zip(g.nodes, image)}
    edges = tuple((h.nodes[tail], h.nodes[head]) for tail, head in reversals(image, g, h))
    return Verdict(relation, True, method, relabelling, edges, witness=evidence)


def _in_order(dag: Dag, order: Relabelling) -> Dag:
    """The same DAG with its nodes listed in another order."""
    place = inverse(order)
    return Dag.from_arcs([dag.nodes[v] for v in order], [(place[u], place[v]) for u, v in dag.arcs])


def _inequivalence(g: Dag, h: Dag, evidence: Witness | None) -> str:
    if evidence is None:
        shared = set(g.nodes) & set(h.nodes)
        side, name = next((s, v) for s, dag in (("G", g), ("H", h)) for v in dag.nodes if v not in shared)
        return f"the nodes differ: only {side} has {name}"
    a, b, _, side, centre = evidence
    if centre is None:
        return f"the skeletons differ: only {evidence.fails_in} joins {a} and {b}"
    return f"the v-structures differ: only {side} has {a} -> {centre} <- {b}"
