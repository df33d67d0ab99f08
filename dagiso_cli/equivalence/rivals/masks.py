"""Sets of nodes as the bits of an integer, and walks on graphs whose neighbours are such sets."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

Neighbours: TypeAlias = Mapping[int, int] | Sequence[int]
"""A set of nodes for each node."""

_Result = TypeVar("_Result")
Recursion: TypeAlias = Generator[Any, Any, _Result]
"""A recursive function as a generator, which yields each call that it makes and is sent the result."""


def mask(nodes: Iterable[int]) -> int:
    return sum(1 << v for v in nodes)


@lru_cache(maxsize=1 << 16)
def members(nodes: int) -> tuple[int, ...]:
    """The nodes of a set, in ascending order.

    >>> members(0b1010)
    (1, 3)
    """
    found = []
    while nodes:
        lowest = nodes & -nodes
        found.append(lowest.bit_length() - 1)
        nodes ^= lowest
    return tuple(found)


def first(nodes: int) -> int:
    return (nodes & -nodes).bit_length() - 1


def union(neighbours: Neighbours, nodes: int) -> int:
    found = 0
    for v in members(nodes):
        found |= neighbours[v]
    return found


def transposed(sets: Sequence[int], nodes: int) -> dict[int, int]:
    """For each of some nodes, the places of the sets that have it.

    >>> transposed([0b011, 0b110, 0b010], 0b011)
    {0: 1, 1: 7}
    """
    width = nodes.bit_length()
    digits = "".join([f"{some & nodes:0{width}b}" for some in reversed(sets)])
    return {v: int(digits[width - 1 - v :: width] or "0", 2) for v in members(nodes)}


def closure(neighbours: Neighbours, start: int, within: int) -> int:
    """`start`, and the nodes that it leads to by paths that stay `within` a set."""
    reached = new = start
    while new:
        new = union(neighbours, new) & within & ~reached
        reached |= new
    return reached


def strong_components(forward: Neighbours, backward: Neighbours, nodes: int) -> list[int]:
    """The strongly connected components, each before those that it leads to."""
    found, waiting = [], [(nodes, False)]
    while waiting:
        some, is_component = waiting.pop()
        if is_component or not some & some - 1:
            found += [some] * bool(some)
            continue
        listed = members(some)
        pivot = 1 << listed[len(listed) // 2]
        below = closure(forward, pivot, some)
        component = closure(backward, pivot, below)
        waiting += (below ^ component, False), (component, True), (some ^ below, False)
    return found


def ancestors(parents: Mapping[int, int], nodes: int) -> dict[int, int] | None:
    """Each node's proper ancestors among `nodes`, in a topological order, or None if there is a cycle."""
    found: dict[int, int] = {}
    left = nodes
    while left:
        before = left
        for v in members(left):
            if not (above := parents[v] & nodes) & left:
                found[v] = above and above | union(found, above)
                left ^= 1 << v
        if left == before:
            return None
    return found


def unrolled(call: Recursion[_Result], tick: Callable[[], None]) -> _Result:
    """Run a recursion of any depth. Python's own stack would end at a path of a few hundred nodes."""
    stack, result = [call], None
    while True:
        tick()
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as done:
            stack.pop()
            if not stack:
                return done.value  # type: ignore[no-any-return]
            result = done.value
