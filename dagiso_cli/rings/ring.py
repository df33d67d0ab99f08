"""The polynomial ring of a model, and the names of its variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from dagiso_cli.rings.terms import Pair

NUMBER = re.compile("0|[1-9][0-9]{0,8}")


@dataclass(frozen=True)
class Ring:
    """QQ[σ_ij] for i ≤ j among `nodes`, graded by deg σ_ij = e_i + e_j. With `correlation`, σ_ii is 1."""

    nodes: tuple[str, ...]
    correlation: bool = False

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: v for v, name in enumerate(self.nodes)}

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """What stands for each node in Macaulay2: its place, unless the nodes are rising numbers already.

        >>> Ring(("b", "a")).numbers, Ring(("0", "2", "3")).numbers
        ((1, 2), (0, 2, 3))
        """
        if all(map(NUMBER.fullmatch, self.nodes)):
            own = tuple(map(int, self.nodes))
            if all(a < b for a, b in pairwise(own)):
                return own
        return tuple(range(1, len(self.nodes) + 1))

    def pairs(self) -> Iterator[Pair]:
        """The variables, row by row."""
        n = len(self.nodes)
        return ((i, j) for i in range(n) for j in range(i + self.correlation, n))
