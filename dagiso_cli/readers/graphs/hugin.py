"""Hugin's NET language, which GeNIe, SamIam, bnlearn and aGrUM write too."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.blocks import blocks, table_families, unquoted
from dagiso_cli.readers.graphs.families import network_graph, not_a_variable
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

_LEXEMES = re.compile(r'\{|\}|"(?>[^"\\]++|\\(?s:.)?)*+"?|%.*+')
_HEADING = re.compile(
    r"(?is)net|potential\s*+\((?P<family>.*)\)"
    r"|(?:(?:discrete|continuous)\s++)?(?P<kind>node|decision|utility|function|instance)\s(?P<name>.+)"
)


def parse(text: str) -> MarkedGraph:
    if re.search(r"(?im)^\*vertices\b", text):
        raise InputError("this is a Pajek network, not a Hugin one; export it as GraphML or GML")
    variables, tables = [], []
    for heading, line in blocks(text, _LEXEMES, wrapper="class"):
        match = _HEADING.fullmatch(heading)
        if not match:
            raise LineError(line, f"expected net, node or potential ( ), not {excerpt(heading)}")
        if match["name"]:
            if match["kind"].lower() != "node":
                raise not_a_variable(match["kind"].lower(), match["name"].strip(), line)
            variables.append((unquoted(match["name"]), line))
        elif match["family"] is not None:
            tables.append((match["family"], line))
    return network_graph(variables, table_families(tables, dict(variables), needs_bar=True))
