"""Many classes at once, as arrays."""

from collections.abc import Iterator
from itertools import islice
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagiso_cli.graphs.graph import Dag


class Batch(NamedTuple):
    """A representative of each class, numbered in topological order, and the class's |Aut|."""

    adjacency: NDArray[np.bool_]
    symmetries: NDArray[np.int64]

    def dags(self) -> Iterator[Dag]:
        """The representatives, on the nodes 1 to n."""
        nodes = tuple(str(v + 1) for v in range(self.adjacency.shape[1]))
        _, tails, heads = np.nonzero(self.adjacency)
        arcs = zip(tails.tolist(), heads.tolist())
        for count in self.adjacency.sum(axis=(1, 2)).tolist():
            yield Dag.from_arcs(nodes, islice(arcs, count))

    def labelled_models(self) -> int:
        """The sum of n!/|Aut|."""
        orders, classes = np.unique(self.symmetries, return_counts=True)
        labellings = factorial(self.adjacency.shape[1])
        return sum(labellings // order * count for order, count in zip(orders.tolist(), classes.tolist()))
