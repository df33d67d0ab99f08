"""What a census is of, how many classes it has, and the limits on its size."""

from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Literal, TypeAlias

from dagiso_cli.census.dag_counts import count_dags, count_labelled_dags
from dagiso_cli.census.mixed_class import MAX_NODES
from dagiso_cli.census.tree_counts import count_labelled_trees, count_trees
from dagiso_cli.errors import InputError

Kind: TypeAlias = Literal["trees", "dags", "mixed", "bow-free"]
Method: TypeAlias = Literal["exact", "random"]

MAX_COUNTED = {"trees": 2000, "dags": 14}
MAX_ENUMERATED = {"exact": {"trees": 20, "dags": 9}, "random": {"trees": 8, "dags": 6}}
_NOUNS = {"trees": "trees", "dags": "DAGs", "mixed": "mixed graphs", "bow-free": "bow-free mixed graphs"}


def check_method(method: str) -> None:
    if method not in MAX_ENUMERATED:
        raise InputError(f"the method must be 'exact' or 'random', not {method!r}")


@dataclass(frozen=True)
class Family:
    """The graphs of one kind on n nodes, or only those that are connected or have so many edges.

    A class of mixed graphs has as many edges as its sparsest graph, which is its dimension less n.
    """

    kind: Kind
    n: int
    connected: bool = False
    edges: range | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.n, int) or self.n < 1:
            raise InputError(f"the number of nodes must be a whole number from 1 up, not {self.n!r}")
        if self.is_mixed and self.n > MAX_NODES:
            raise InputError(f"{self}: too many nodes; the limit is {MAX_NODES}")
        if not self.is_mixed and self.n > MAX_COUNTED[self.kind]:
            raise InputError(f"{self}: too many nodes; {self._limits('exact')}")

    def __str__(self) -> str:
        text = f"{'connected ' * self.connected}{_NOUNS[self.kind]} on {self.n} node{'s' * (self.n != 1)}"
        if not self.edges:
            return text
        low, high = self.edges[0], self.edges[-1]
        return (
            f"{text} with {low} to {high} edges"
            if low < high
            else f"{text} with {low} edge{'s' * (low != 1)}"
        )

    @property
    def is_mixed(self) -> bool:
        return self.kind in ("mixed", "bow-free")

    @cached_property
    def classes(self) -> int:
        """The number of classes, by formula. Of mixed graphs, it counts only the classes that have a DAG."""
        if self.kind == "trees":
            return count_trees(self.n)
        return count_dags(self.n, self.connected, self.edges)

    @cached_property
    def labelled_models(self) -> int:
        """The number of models on the nodes 1 to n in those classes, by formula."""
        if self.kind == "trees":
            return count_labelled_trees(self.n)
        return count_labelled_dags(self.n, self.connected, self.edges)

    @property
    def edge_counts(self) -> list[int]:
        if self.kind == "trees":
            return [self.n - 1]
        return [m for m in range(comb(self.n, 2) + 1) if self.edges is None or m in self.edges]

    def check_enumerable(self, method: Method) -> None:
        """Refuse an enumeration that could not finish."""
        check_method(method)
        if not self.is_mixed and self.n > MAX_ENUMERATED[method][self.kind]:
            raise InputError(f"{self}: too many nodes to enumerate; {self._limits(method)}")

    def verify(self, classes: int, labelled_models: int) -> None:
        """Hold an enumeration's totals to the formulas. A difference is a fault in dagiso."""
        if (classes, labelled_models) != (self.classes, self.labelled_models):
            raise AssertionError(f"{self}: the formulas deny {classes} classes of {labelled_models} models")

    def _limits(self, method: Method) -> str:
        listed = f"{MAX_ENUMERATED['exact'][self.kind]} nodes for enumerating the classes"
        if method == "random":
            return f"the limit is {MAX_ENUMERATED[method][self.kind]} by the random method, and else {listed}"
        return f"the limit is {listed}, and {MAX_COUNTED[self.kind]} for counting them by formula (--count)"
