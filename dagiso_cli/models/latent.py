"""DAGs with hidden variables."""

from dataclasses import dataclass

from dagiso_cli.errors import InputError
from dagiso_cli.models.dag import Dag, Edge


@dataclass(frozen=True)
class LatentDag:
    """A DAG in which some nodes are hidden, and each bidirected edge is a hidden common parent."""

    dag: Dag
    hidden: tuple[str, ...] = ()
    bidirected: tuple[Edge, ...] = ()

    def __post_init__(self) -> None:
        known = set(self.dag.nodes)
        for name in (*self.hidden, *(end for edge in self.bidirected for end in edge)):
            if name not in known:
                raise InputError(f"{name} is not a node of the graph")
        for a, b in self.bidirected:
            if a == b:
                raise InputError(f"self-loop: {a} <-> {b}")
        if known <= set(self.hidden):
            raise InputError("every node is hidden; at least one must be observed")

    @property
    def observed(self) -> tuple[str, ...]:
        """The nodes that are not hidden, in the graph's order."""
        hidden = set(self.hidden)
        return tuple(name for name in self.dag.nodes if name not in hidden)

    def expanded(self) -> Dag:
        """One DAG with the observed nodes first, and a new hidden parent for each bidirected edge."""
        nodes = list(dict.fromkeys([*self.observed, *self.hidden]))
        edges = list(self.dag.edges)
        taken = set(nodes)
        for a, b in self.bidirected:
            parent = f"{a}<->{b}"
            while parent in taken:
                parent += "'"
            taken.add(parent)
            nodes.append(parent)
            edges += (parent, a), (parent, b)
        return Dag(edges, nodes)
