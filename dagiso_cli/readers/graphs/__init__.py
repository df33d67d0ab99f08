"""The graph formats, a module each."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        attributes,
        bif,
        blocks,
        dagitty,
        digraph6,
        dot,
        edge_columns,
        edge_list,
        entities,
        families,
        gml,
        graphml,
        hugin,
        json_graph,
        literal,
        matrix,
        model_string,
        statements,
        table,
        tetrad,
        tokens,
        xml_tree,
        xmlbif,
    )
else:
    __getattr__ = submodules(__name__)
