"""What is known of a DAG's model, each fact computed when it is first asked for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import dagiso_cli
from dagiso_cli import graphs
from dagiso_cli.graphs.canonical import model_id
from dagiso_cli.graphs.cpdag import cpdag
from dagiso_cli.graphs.directed import as_dag
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.labelling import as_digraph, order_and_symmetries


@dataclass(frozen=True, init=False)
class ModelClass:
    """An isomorphism class of DAG models. To compare classes, compare their `id`.

    Parameters
    ----------
    dag
        One of its DAGs, as a literal, a path, a `Graph` or a networkx graph.

    Raises
    ------
    InputError
        For hidden variables or a cycle.

    Examples
    --------
    >>> model = ModelClass("1->2->3->4, 2->4")
    >>> model.dimension, model.equivalent_dags, model.symmetries
    (8, 8, 2)
    """

    dag: Dag

    def __init__(self, dag: dagiso_cli.readers.sources.GraphLike) -> None:
        vars(self)["dag"] = as_dag(dagiso_cli.readers.sources.as_graph(dag), "ModelClass")

    @property
    def graph(self) -> Dag:
        """The representative, under the name that classes of mixed graphs use too."""
        return self.dag

    @cached_property
    def cpdag(self) -> Graph:
        """The edges that every equivalent DAG directs alike, and the rest."""
        return cpdag(self.dag)

    @cached_property
    def id(self) -> str:
        """Equal for two DAGs exactly when they are isomorphic."""
        return model_id(self.dag, vars(self).get("_order"))

    @property
    def dimension(self) -> int:
        """n + |E|"""
        return self.dag.dimension

    @cached_property
    def equivalent_dags(self) -> int:
        """The number of DAGs with the same model and labels, this one included."""
        return graphs.class_size.class_size(self.dag, self.cpdag)

    @cached_property
    def symmetries(self) -> int:
        """The number of relabellings that leave the model as it is, the identity included."""
        vars(self)["_order"], count = order_and_symmetries(len(self.dag.nodes), as_digraph(self.cpdag))
        return count
