"""BIF, the interchange format of the Bayesian network repositories."""

import re

from dagiso_cli.readers.graphs.blocks import blocks, table_families, unquoted
from dagiso_cli.readers.graphs.families import network_graph
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

# Slashes right after a word or a colon belong to a state, such as lo//hi, or to an address.
_LEXEMES = re.compile(r'\{|\}|"[^"\n]*+"|/(?<![\w:]/)(?:/.*+|\*(?s:.*?)(?:\*/|\Z))')
_HEADING = re.compile(
    r"(?i)network\b\s*+.*|variable\b\s*+(?P<name>.+)|probability\s*+\((?P<family>(?s:.*))\)"
)


def parse(text: str) -> MarkedGraph:
    variables, tables = [], []
    for heading, line in blocks(text, _LEXEMES):
        match = _HEADING.fullmatch(heading)
        if not match:
            raise LineError(line, f"expected network, variable or probability ( ), not {excerpt(heading)}")
        if match["name"]:
            variables.append((unquoted(match["name"]), line))
        elif match["family"] is not None:
            tables.append((match["family"], line))
    # Version 0.15 has no bar.
    return network_graph(variables, table_families(tables, dict(variables), needs_bar=False))
