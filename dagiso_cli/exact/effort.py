"""Limits on work that are counted and not timed, so that no answer depends on the machine."""

from math import inf
from typing import Any

from dagiso_cli.budget import keep_time


class Exhausted(Exception):
    """The effort that was allowed is spent."""


class Effort:
    """An allowance of work. Its unit is about the product of two terms in Python."""

    def __init__(self, allowance: float) -> None:
        self._left = allowance
        self.is_unlimited = allowance == inf

    def spend(self, work: int) -> None:
        keep_time()
        self._left -= work
        if self._left < 0:
            raise Exhausted

    def times(self, f: Any, g: Any) -> Any:
        """The product of two flint polynomials. A term costs far less there, unless the ring is large."""
        self.spend(1 + len(f) * len(g) * (f.context().nvars() + 10) // 200)
        return f * g
