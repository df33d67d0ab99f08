"""Many classes at once: of DAGs as arrays, and of mixed graphs as a list."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagiso_cli import graphs
from dagiso_cli.census.mixed_class import MixedClass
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

    def classes(self) -> Iterator[graphs.model_class.ModelClass]:
        return map(graphs.model_class.ModelClass, self.dags())

    def totals(self) -> tuple[int, int]:
        """The number of classes, and the sum of n!/|Aut|."""
        orders, classes = np.unique(self.symmetries, return_counts=True)
        labellings = factorial(self.adjacency.shape[1])
        labelled = sum(labellings // order * count for order, count in zip(orders.tolist(), classes.tolist()))
        return len(self.symmetries), labelled


class MixedBatch(NamedTuple):
    members: list[MixedClass]

    def classes(self) -> Iterator[MixedClass]:
        return iter(self.members)

    def totals(self) -> tuple[int, int]:
        labelled = (factorial(len(found.graph.nodes)) // (found.symmetries or 1) for found in self.members)
        return len(self.members), sum(labelled)
