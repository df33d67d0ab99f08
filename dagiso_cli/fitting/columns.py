"""Matching columns to nodes by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.sample import listed


def name_keys(names: Iterable[str]) -> list[str]:
    """Names as they are compared: without surrounding spaces, and with accents composed."""
    return [normalize("NFC", name.strip()) for name in names]


def match_columns(nodes: Sequence[str], labels: Sequence[str]) -> list[int]:
    """The position among `labels` of each node's column."""
    keys, wanted = name_keys(labels), name_keys(nodes)
    if len(set(wanted)) < len(wanted):  # Nodes that differ only in such details must match to the letter.
        keys, wanted = list(labels), list(nodes)
    counts = Counter(keys)
    if absent := [node for node in wanted if node not in counts]:
        from difflib import get_close_matches

        spare = {key.casefold(): key for key in sorted(counts.keys() - wanted)}
        close = get_close_matches(absent[0].casefold(), spare, 1)
        hint = f"did you mean {spare[close[0]]} for {absent[0]}? " if close else ""
        raise InputError(
            f"no column for {listed(absent)}; {hint}columns match nodes by name, "
            f"and these are {listed([key for key in keys if key])}"
        )
    for node in wanted:
        if counts[node] > 1:
            raise InputError(f"{counts[node]} columns are named {node}; rename all but one")
    position = {key: i for i, key in enumerate(keys)}
    return [position[node] for node in wanted]
