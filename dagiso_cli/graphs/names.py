"""The names of nodes, and their order."""

from collections.abc import Iterable, Sequence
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


class Positions(dict[Name, int]):
    """The position of each node, by its name or by the integer that stands for it."""

    def __missing__(self, name: Name) -> int:
        if type(name) is str:
            raise KeyError(name)
        return self[node_name(name)]

    def pairs(self, edges: Sequence[Sequence[Name]]) -> Sequence[tuple[int, int]]:
        return [(self[a], self[b]) for a, b in edges] if edges else ()

    def of(self, names: Iterable[Name]) -> list[int]:
        try:
            return list(map(self.__getitem__, [names] if isinstance(names, (str, int)) else names))
        except KeyError as error:
            raise InputError(f"{error.args[0]} is not a node of the graph") from None


def name_key(name: str) -> tuple[str, int, str]:
    """Alphabetical order, but for final numbers: x9 comes before x10."""
    return name.rstrip(_DIGITS), len(name), name


def by_name(nodes: tuple[str, ...]) -> list[int]:
    """The positions, in the order of their names."""
    return name_ranks(nodes)[0]


@lru_cache(maxsize=8)  # The graphs of a census share their names.
def name_ranks(nodes: tuple[str, ...]) -> tuple[list[int], list[int]]:
    """The position at each rank of `name_key`, and the rank of each position."""
    # Stable sorts on plain keys are several times faster than one on tuples.
    order = sorted(range(len(nodes)), key=nodes.__getitem__)
    order.sort(key=list(map(len, nodes)).__getitem__)
    order.sort(key=[name.rstrip(_DIGITS) for name in nodes].__getitem__)
    return order, sorted(range(len(nodes)), key=order.__getitem__)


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
            for v, name in zip(held, sorted(sorted([nodes[v] for v in held]), key=len)):
                result[v] = name
    return result
