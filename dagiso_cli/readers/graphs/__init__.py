"""The graph formats, a module each."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        attributes,
        bif,
        cells,
        dagify,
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
        lavaan,
        lavaan_syntax,
        lavaan_table,
        literal,
        matrix,
        model_string,
        networks,
        networkx_graph,
        r_code,
        statements,
        table,
        tetrad,
        xml_tree,
        xmlbif,
    )
else:
    __getattr__ = submodules(__name__)
