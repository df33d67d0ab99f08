"""The names of nodes, and their order."""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import TypeAlias

from dagiso_cli.errors import InputError

Name: TypeAlias = str | int
"""An integer stands for its digits."""

_DIGITS = "0123456789"


def node_name(name: object) -> str:
    if isinstance(name, Integral) or (isinstance(name, str) and name):
        return str(name)
    raise InputError(f"a node's name must be a non-empty string or an integer, not {name!r}")


def name_key(name: str) -> tuple[str, int, str]:
    """Alphabetical order, but for final numbers: x9 comes before x10."""
    stem = name.rstrip(_DIGITS)
    return stem, len(name[len(stem) :].lstrip("0")), name[len(stem) :].lstrip("0") + " " + name


@lru_cache(maxsize=8)  # The graphs of a census share their names.
def by_name(nodes: tuple[str, ...]) -> list[int]:
    """The positions, in the order of their names."""
    keys = list(map(name_key, nodes))
    return sorted(range(len(nodes)), key=keys.__getitem__)


def in_numerical_order(nodes: Sequence[str]) -> list[str]:
    """Names that differ only in a final number, sorted among the places that they hold.

    Otherwise `1->3, 2->3` would make `s_1_3` the covariance of 1 and 2.

    >>> in_numerical_order(["x3", "h", "x1", "a", "x2"])
    ['x1', 'h', 'x2', 'a', 'x3']
    """
    places: dict[str, list[int]] = {}
    for v, name in enumerate(nodes):
        if name[-1] in _DIGITS:
            places.setdefault(name.rstrip(_DIGITS), []).append(v)
    result = list(nodes)
    for held in places.values():
        if len(held) > 1:
            for v, name in zip(held, sorted([nodes[v] for v in held], key=name_key)):
                result[v] = name
    return result
