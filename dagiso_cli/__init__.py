"""Equations, isomorphism and classes of Gaussian DAG models.

>>> from dagiso_cli import compare, read_graph
>>> compare(read_graph("a->b->c"), read_graph("b<-a->c")).relation
'isomorphic'
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Every command imports this package, so a name is loaded on first use. Type checkers read the imports.
if TYPE_CHECKING:
    from dagiso_cli.algebra.budget import Budget as Budget
    from dagiso_cli.algebra.decomposition import primary_decomposition as primary_decomposition
    from dagiso_cli.algebra.ideal import Ideal as Ideal
    from dagiso_cli.algebra.relations import relations_ideal as relations_ideal
    from dagiso_cli.algebra.vanishing import vanishing_ideal as vanishing_ideal
    from dagiso_cli.census.classes import classify as classify
    from dagiso_cli.census.classes import count_dag_classes as count_dag_classes
    from dagiso_cli.census.classes import count_tree_classes as count_tree_classes
    from dagiso_cli.census.classes import dag_classes as dag_classes
    from dagiso_cli.census.classes import tree_classes as tree_classes
    from dagiso_cli.errors import DagisoError as DagisoError
    from dagiso_cli.errors import EngineError as EngineError
    from dagiso_cli.errors import InputError as InputError
    from dagiso_cli.fitting.likelihood import Fit as Fit
    from dagiso_cli.fitting.likelihood import fit as fit
    from dagiso_cli.isomorphism.isodag import isodag as isodag
    from dagiso_cli.isomorphism.verdict import Verdict as Verdict
    from dagiso_cli.isomorphism.verdict import compare as compare
    from dagiso_cli.models.canonical import dag_from_id as dag_from_id
    from dagiso_cli.models.canonical import model_id as model_id
    from dagiso_cli.models.dag import Dag as Dag
    from dagiso_cli.models.latent import LatentDag as LatentDag
    from dagiso_cli.models.members import members as members
    from dagiso_cli.models.model_class import ModelClass as ModelClass
    from dagiso_cli.models.separation import implied_independences as implied_independences
    from dagiso_cli.readers.data import read_data as read_data
    from dagiso_cli.readers.graphs import read_graph as read_graph
    from dagiso_cli.readers.graphs import read_latent_graph as read_latent_graph
    from dagiso_cli.reports.graph_formats import graph_text as graph_text
else:
    _NAMES = {
        "algebra.budget": ["Budget"],
        "algebra.decomposition": ["primary_decomposition"],
        "algebra.ideal": ["Ideal"],
        "algebra.relations": ["relations_ideal"],
        "algebra.vanishing": ["vanishing_ideal"],
        "census.classes": [
            "classify",
            "count_dag_classes",
            "count_tree_classes",
            "dag_classes",
            "tree_classes",
        ],
        "errors": ["DagisoError", "EngineError", "InputError"],
        "fitting.likelihood": ["Fit", "fit"],
        "isomorphism.isodag": ["isodag"],
        "isomorphism.verdict": ["Verdict", "compare"],
        "models.canonical": ["dag_from_id", "model_id"],
        "models.dag": ["Dag"],
        "models.latent": ["LatentDag"],
        "models.members": ["members"],
        "models.model_class": ["ModelClass"],
        "models.separation": ["implied_independences"],
        "readers.data": ["read_data"],
        "readers.graphs": ["read_graph", "read_latent_graph"],
        "reports.graph_formats": ["graph_text"],
    }
    __all__ = sorted(name for names in _NAMES.values() for name in names)

    def __getattr__(name):
        for module, names in _NAMES.items():
            if name in names:
                value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
