"""Generating, counting and grouping classes of models."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        batch,
        checkpoint,
        cluster,
        constrained,
        dag_counts,
        dags,
        deletions,
        equations,
        family,
        grouping,
        half_trek_equations,
        hidden,
        ideal_table,
        inclusion,
        kinds,
        limit,
        mixed,
        mixed_class,
        mixed_graphs,
        naming,
        paper,
        partitions,
        recognition,
        representatives,
        run,
        skeletons,
        tree_counts,
        trees,
        units,
        workers,
    )
else:
    __getattr__ = submodules(__name__)
