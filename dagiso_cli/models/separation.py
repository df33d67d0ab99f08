"""d-separation."""

from collections.abc import Collection, Iterable, Iterator, Set

from dagiso_cli.models.dag import Dag, DagLike, as_dag, reachable
from dagiso_cli.models.independence import Independence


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


def separator(dag: Dag, a: int, b: int, required: Set[int], allowed: Set[int]) -> set[int] | None:
    """A minimal set that d-separates a from b: `required` and some of `allowed`. None if there is none.

    If any such set exists, then the one of all allowed ancestors does (van der Zander, Liśkiewicz and
    Textor, 2014). Of those, only the ones that the paths from both ends meet are needed.
    """
    ancestors = reachable(dag.parents, [a, b, *required])
    wall = ((ancestors & allowed) | required) - {a, b}
    for start, goal in (a, b), (b, a):
        met = _moral_reach(dag, start, ancestors, wall)
        if goal in met:
            return None
        wall = (wall & met) | required
    return wall


def implied_independences(graph: DagLike) -> Iterator[Independence]:
    """Every a ⊥ b | C that the DAG implies for single nodes a and b, once each and lazily.

    These give all others: A ⊥ B | C holds exactly when it holds for each a in A and b in B. The list can
    be exponentially long, but the wait for the next statement is polynomial.

    >>> list(implied_independences(Dag([("1", "2"), ("2", "3"), ("2", "4"), ("3", "4")])))[0]
    Independence(a=(0,), b=(2,), given=(1,))
    """
    dag = as_dag(graph)
    for a in range(len(dag.nodes)):
        adjacent = {*dag.parents[a], *dag.children[a]}
        for b in range(a + 1, len(dag.nodes)):
            if b not in adjacent:
                for given in _separators(dag, a, b):
                    yield Independence((a,), (b,), tuple(sorted(given)))


def _separators(dag: Dag, a: int, b: int) -> Iterator[set[int]]:
    """Each separator, filed under the last node on which it differs from one found before."""
    stack: list[Iterator[tuple[set[int], int]]] = [iter([(set(), len(dag.nodes))])]

    def variants(given: set[int], limit: int) -> Iterator[tuple[set[int], int]]:
        for v in range(limit):
            if v != a and v != b:
                yield {w for w in given if w >= v} ^ {v}, v

    while stack:
        for required, limit in stack[-1]:
            given = separator(dag, a, b, required, set(range(limit)))
            if given is not None:
                yield given
                stack.append(variants(given, limit))
                break
        else:
            stack.pop()


def _moral_reach(dag: Dag, start: int, within: set[int], wall: set[int]) -> set[int]:
    """What `start` reaches in the moral graph of the ancestral set `within`, stopping at `wall`."""
    met, stack = {start}, [start]
    families = set[int]()
    while stack:
        v = stack.pop()
        # The moral graph joins each node and its parents in a clique, which need be crossed only once.
        for child in (v, *dag.children[v]):
            if child in within and child not in families:
                families.add(child)
                new = {child, *dag.parents[child]} - met
                met |= new
                stack += new - wall
    return met
