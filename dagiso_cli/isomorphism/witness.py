"""Why two DAGs on the same nodes are not equivalent: an independence that only one of them implies."""

from typing import Literal, NamedTuple

from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.separation import separator


class Witness(NamedTuple):
    """The statement a ⊥ b | `given`, which holds in the graph `holds_in` and fails in the other.

    If `centre` is None, the other graph joins a and b by an edge. If not, a -> `centre` <- b is a
    v-structure of `holds_in` alone.
    """

    a: str
    b: str
    given: tuple[str, ...]
    holds_in: Literal["G", "H"]
    centre: str | None

    @property
    def fails_in(self) -> Literal["G", "H"]:
        return "H" if self.holds_in == "G" else "G"


def witness(g: Dag, h: Dag) -> Witness | None:
    """For DAGs whose `nodes` are equal, a witness with a minimal conditioning set; None if equivalent."""
    sides: list[tuple[Literal["G", "H"], Dag, Dag]] = [("G", g, h), ("H", h, g)]
    for find in _missing_edge, _extra_v_structure:
        for side, dag, other in sides:
            if found := find(dag, other):
                a, b, centre = found
                # No separator of a v-structure's ends holds its centre, so in `other` that path is open.
                given = separator(dag, a, b, set(), {*dag.parents[a], *dag.parents[b]})
                assert given is not None
                names = dag.nodes
                return Witness(
                    names[min(a, b)],
                    names[max(a, b)],
                    tuple(names[v] for v in sorted(given)),
                    side,
                    None if centre is None else names[centre],
                )
    return None


def _missing_edge(dag: Dag, other: Dag) -> tuple[int, int, int | None] | None:
    arcs = set(dag.arcs)
    return next(((a, b, None) for a, b in other.arcs if (a, b) not in arcs and (b, a) not in arcs), None)


def _extra_v_structure(dag: Dag, other: Dag) -> tuple[int, int, int | None] | None:
    """Given equal skeletons, one of its two arrows must be reversed in `other`."""
    for centre in range(len(dag.nodes)):
        parents = set(dag.parents[centre])
        for a in sorted(parents.difference(other.parents[centre])):
            if apart := parents.difference([a], dag.parents[a], dag.children[a]):
                return a, min(apart), centre
    return None
