"""The peer: read DAGs from `directg -T`, canonise each model with igraph, and print the new ones."""

import sys

from igraph import GraphBase


def pattern(n: int, arcs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The skeleton with only the v-structures directed. It is cheaper than the CPDAG and says as much."""
    parents, near = [0] * n, [1 << v for v in range(n)]
    for u, v in arcs:
        parents[v] |= 1 << u
        near[u] |= 1 << v
        near[v] |= 1 << u
    return arcs + [(v, u) for u, v in arcs if not parents[v] & ~near[u]]


def main() -> None:
    seen = set()
    for line in sys.stdin:
        n, _, *ends = map(int, line.split())
        arcs = pattern(n, list(zip(ends[::2], ends[1::2])))
        order = GraphBase(n, arcs, True).canonical_permutation()
        place = sorted(range(n), key=order.__getitem__)
        form = sum([1 << n * place[u] + place[v] for u, v in arcs])
        if form not in seen:
            seen.add(form)
            sys.stdout.write(line)


if __name__ == "__main__":
    main()
