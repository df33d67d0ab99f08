"""Graphs that many tests share."""

from functools import cache
from itertools import combinations, product

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.graph import Dag, Graph


def numbered(n, *edges):
    """`numbered(3, 12, 23)` is 1 -> 2 -> 3."""
    return Dag.from_arcs(n, [(edge // 10 - 1, edge % 10 - 1) for edge in edges])


EXAMPLE_2 = numbered(4, 12, 23, 24, 34)
VERMA = numbered(5, 13, 15, 23, 24, 34, 45)  # Its independences do not generate its ideal.


def chain(n):
    return Dag.from_arcs(n, [(v, v + 1) for v in range(n - 1)])


@cache
def all_dags(n):
    """Every labelled DAG on n nodes."""
    dags = []
    for choice in product(*[(None, (u, v), (v, u)) for u, v in combinations(range(n), 2)]):
        try:
            dags.append(Dag.from_arcs(n, filter(None, choice)))
        except InputError:
            continue
    return dags


def random_dag(rng, n, edges):
    """Uniform edges along a random order."""
    order = rng.sample(range(n), n)
    arcs = set()
    while len(arcs) < min(edges, n * (n - 1) // 2):
        u, v = sorted(rng.sample(range(n), 2))
        arcs.add((order[u], order[v]))
    return Dag.from_arcs(n, arcs)


def random_graph(rng, n, edges, bidirected=0, hidden=0, cyclic=False):
    """A random DAG with marks added, and with `cyclic` some arrows turned or doubled."""
    arcs = list(random_dag(rng, n, edges).arcs)
    if cyclic:
        arcs = [arc[:: rng.choice([1, 1, -1])] for arc in arcs + arcs[:1]]
    pairs = rng.sample(list(combinations(range(n), 2)), bidirected)
    return Graph.from_arcs(n, arcs, pairs, hidden=rng.sample(range(n), hidden))


def random_polytree(rng, n):
    """Each node joins a random earlier one, in a random direction."""
    pairs = [(rng.randrange(v), v) for v in range(1, n)]
    return Dag.from_arcs(n, [pair if rng.random() < 0.5 else pair[::-1] for pair in pairs])


def disguised(rng, dag):
    """An isomorphic DAG: covered edges reversed at random, then the nodes shuffled."""
    n = len(dag.nodes)
    parents = [set(p) for p in dag.parents]
    for _ in range(3 * len(dag.arcs)):
        u, v = rng.choice(dag.arcs)
        if v in parents[u]:
            u, v = v, u
        if parents[v] == parents[u] | {u}:
            parents[v].remove(u)
            parents[u].add(v)
    image = rng.sample(range(n), n)
    return Dag.from_arcs(n, [(image[u], image[v]) for v in range(n) for u in parents[v]])
