"""The graph formats, a module each."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        attributes,
        bif,
        cells,
        dagitty,
        digraph6,
        dot,
        edge_columns,
        edge_list,
        entities,
        gml,
        graphml,
        hugin,
        json_graph,
        literal,
        matrix,
        model_string,
        networks,
        networkx_graph,
        statements,
        table,
        tetrad,
        xml_tree,
        xmlbif,
    )
else:
    __getattr__ = submodules(__name__)
