"""d-separation."""

from collections.abc import Collection, Iterable

from dagiso_cli.models.dag import Dag


def d_connected(dag: Dag, sources: Iterable[int], given: Collection[int]) -> set[int]:
    """The nodes outside `given` that an active path joins to `sources` (Shachter's Bayes ball)."""
    blocked = set(given)
    from_child, from_parent = set(sources), set[int]()
    stack = [(v, True) for v in from_child]
    while stack:
        v, rising = stack.pop()
        # The ball goes up through a free node, and bounces back up off a conditioned collider.
        if rising != (v in blocked):
            new = [p for p in dag.parents[v] if p not in from_child]
            from_child.update(new)
            stack.extend((p, True) for p in new)
        if v not in blocked:
            new = [c for c in dag.children[v] if c not in from_parent]
            from_parent.update(new)
            stack.extend((c, False) for c in new)
    return (from_child | from_parent) - blocked
