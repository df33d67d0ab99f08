"""igraph's BLISS, on digraphs whose vertices are 0 to n - 1 and may be coloured."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

from dagiso_cli import lazy
from dagiso_cli.errors import EngineError
from dagiso_cli.graphs.graph import Arc

_HEURISTIC = "fl"  # Model ids depend on it.


def bliss_order(n: int, arcs: Sequence[Arc], colours: Sequence[int] | None = None) -> list[int]:
    """The vertices in canonical order."""
    order: list[int] = _run("canonical_permutation", n, arcs, colours)
    return order


def bliss_symmetries(n: int, arcs: Sequence[Arc], colours: Sequence[int] | None = None) -> int:
    """The order of the automorphism group."""
    # igraph parses the count from a decimal string, which Python refuses past 4300 digits.
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return int(_run("count_automorphisms", n, arcs, colours))
    finally:
        sys.set_int_max_str_digits(limit)


def bliss_automorphisms(n: int, arcs: Sequence[Arc], colours: Sequence[int]) -> list[list[int]]:
    """Generators of the automorphism group."""
    return list(_run("automorphism_group", n, arcs, colours))


def bliss_version() -> str:
    """The version of igraph's C core, which holds BLISS."""
    return str(_igraph().__igraph_version__)


def _run(method: str, n: int, arcs: Sequence[Arc], colours: Sequence[int] | None) -> Any:
    try:
        return getattr(_igraph().GraphBase(n, arcs, True), method)(_HEURISTIC, colours)
    except SystemError as error:
        # BLISS runs signal handlers but ignores what they raise, so an interrupt or a timeout comes wrapped.
        raise error.__cause__ or error from None


@cache
def _igraph() -> Any:
    # Only GraphBase is used, because constructing an igraph.Graph imports numpy.
    igraph = lazy.igraph

    # Before 1.0 the permutation ran the other way, and 1.0's docstring still says that it does.
    if igraph.GraphBase(3, [], True).canonical_permutation(_HEURISTIC, [2, 0, 1]) != [1, 2, 0]:
        raise EngineError(f"igraph {igraph.__version__} is not supported; run: pip install igraph==1.0.0")
    return igraph
