"""Matching columns to nodes by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from dagiso_cli import lazy
from dagiso_cli.errors import InputError
from dagiso_cli.fitting.sample import listed


def name_keys(names: Iterable[str]) -> list[str]:
    """Names as they are compared: without surrounding spaces, and with accents composed."""
    return [normalize("NFC", name.strip()) for name in names]


def caseless_keys(names: Iterable[str]) -> list[str]:
    return [key.casefold() for key in name_keys(names)]


def match_columns(nodes: Sequence[str], labels: Sequence[str]) -> list[int]:
    """The position among `labels` of each node's column.

    A column of the same name comes first. Case is ignored only where no other node could claim the column.
    """
    if list(nodes) == list(labels):
        return list(range(len(nodes)))
    found: dict[int, int] = {}
    for keys in name_keys, caseless_keys:
        wanted, present = keys(nodes), keys(labels)
        claims, offers = Counter(wanted), Counter(present)
        position = {key: i for i, key in enumerate(present)}
        for v, key in enumerate(wanted):
            if v not in found and key in offers and claims[key] == 1:
                if offers[key] > 1:
                    raise InputError(f"{offers[key]} columns are named {nodes[v]}; rename all but one")
                found[v] = position[key]
        if len(found) == len(nodes):
            return [found[v] for v in range(len(nodes))]
    raise InputError(_describe_absent([n for v, n in enumerate(nodes) if v not in found], nodes, labels))


def _describe_absent(absent: list[str], nodes: Sequence[str], labels: Sequence[str]) -> str:
    names = [name for name in name_keys(labels) if name]
    taken = set(caseless_keys(nodes))
    spare = {name.casefold(): name for name in names if name.casefold() not in taken}
    close = lazy.difflib.get_close_matches(absent[0].casefold(), spare, 1)
    hint = f" (is {spare[close[0]]} meant for {absent[0]}?)" if close else ""
    return f"no column for {listed(absent)}{hint}; columns match nodes by name, and these are {listed(names)}"
