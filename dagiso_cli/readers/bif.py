"""BIF, the interchange format of the Bayesian network repositories."""

import re

from dagiso_cli.readers.blocks import blocks, family_names, unquoted
from dagiso_cli.readers.families import Family, network_graph
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

# Slashes right after a word or a colon belong to a state, such as lo//hi, or to an address.
_LEXEMES = re.compile(r'\{|\}|"[^"\n]*+"|/(?<![\w:]/)(?:/.*+|\*(?s:.*?)(?:\*/|\Z))')
_HEADING = re.compile(r"(?is)network\b.*|variable\b(?P<name>.+)|probability\s*+\((?P<family>.*)\)")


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
    declared = {name for name, _ in variables}
    families = []
    for inside, line in tables:
        (child, *others), parents = family_names(inside, declared, line)
        if others and parents:
            raise LineError(line, f"a joint table of {child} and {others[0]} fixes no edge between them")
        # Version 0.15 has no bar: the parents follow the child.
        families.append(Family(child, others or parents, line))
    return network_graph(variables, families)
