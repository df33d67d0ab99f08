"""BIF, the interchange format of the Bayesian network repositories."""

import re

from dagiso_cli.readers.graphs.networks import block_network
from dagiso_cli.readers.marked import MarkedGraph

# Slashes right after a word or a colon belong to a state, such as lo//hi, or to an address.
_LEXEMES = re.compile(r'\{|\}|"[^"\n]*+"|/(?<![\w:]/)(?:/.*+|\*(?s:.*?)(?:\*/|\Z))')
_HEADING = re.compile(
    r"(?i)network\b\s*+.*|(?P<kind>variable)\b\s*+(?P<name>.+)|probability\s*+\((?P<family>(?s:.*))\)"
)


def parse(text: str) -> MarkedGraph:
    return block_network(text, _LEXEMES, _HEADING, "probability")
