"""Colour refinement. Model ids depend on the numbers that it gives to the colours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dagiso_cli.graphs.graph import Arc


def refined_colours(n: int, arcs: Iterable[Arc], colours: Sequence[int] | None = None) -> list[int]:
    """Split `colours` until vertices of one colour have equally many arcs to and from each colour.

    Colours are numbered by structure alone, so every isomorphism preserves them. The time is
    O(m log n) by Hopcroft's rule: the largest part of a split cell is not looked at again.

    >>> refined_colours(4, [(0, 1), (2, 1), (1, 3)])
    [0, 2, 0, 1]
    """
    heads: list[list[int]] = [[] for _ in range(n)]
    tails: list[list[int]] = [[] for _ in range(n)]
    for tail, head in arcs:
        heads[tail].append(head)
        tails[head].append(tail)
    colours = colours or [0] * n
    rank = {c: r for r, c in enumerate(sorted(set(colours)))}
    colour = [rank[c] for c in colours]
    cells: list[set[int]] = [set() for _ in rank]
    for v, c in enumerate(colour):
        cells[c].add(v)

    examined = 0
    while examined < len(cells) < n:
        # A signature lists a vertex's arcs from and to the new cells, and is built in sorted order.
        signatures: defaultdict[int, list[int]] = defaultdict(list)
        for c in range(examined, len(cells)):
            for mark, neighbours in (2 * c, heads), (2 * c + 1, tails):
                for v in cells[c]:
                    for w in neighbours[v]:
                        signatures[w].append(mark)
        examined = len(cells)
        touched: defaultdict[int, dict[tuple[int, ...], set[int]]] = defaultdict(dict)
        for v, signature in signatures.items():
            if len(cells[colour[v]]) > 1:
                touched[colour[v]].setdefault(tuple(signature), set()).add(v)
        for c in sorted(touched):
            parts = [touched[c][key] for key in sorted(touched[c])]
            cells[c].difference_update(*parts)
            cells[c], *rest = sorted(filter(None, [cells[c], *parts]), key=len, reverse=True)
            for part in rest:
                for v in part:
                    colour[v] = len(cells)
                cells.append(part)
    return colour
