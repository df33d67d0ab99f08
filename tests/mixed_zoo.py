"""Graphs with hidden variables that the tests of several commands share."""

from itertools import combinations, permutations

from dagiso_cli.graphs.graph import Graph


def random_mixed(rng, n, edges, bidirected, hidden=0, cyclic=False):
    """Uniform edges of both kinds on n observed nodes and some hidden ones, along a random order."""
    order = rng.sample(range(n + hidden), n + hidden)
    pairs = list(combinations(order, 2))
    arcs = list(permutations(order, 2)) if cyclic else pairs
    return Graph.from_arcs(
        n + hidden,
        rng.sample(arcs, min(edges, len(arcs))),
        rng.sample(pairs, min(bidirected, len(pairs))),
        hidden=range(n, n + hidden),
    )


def factor_model(rng, sizes, structure="correlated", cross=0, errors=0, density=0.3):
    """Factors f0, f1, ... with so many indicators each, and some cross-loadings and correlated errors."""
    factors = [f"f{k}" for k in range(len(sizes))]
    indicators = [(f, f"x{k}_{i}") for k, f in enumerate(factors) for i in range(sizes[k])]
    observed = [x for _, x in indicators]
    edges, bidirected, hidden = list(indicators), [], list(factors)
    if structure == "correlated":
        bidirected += combinations(factors, 2)
    elif structure == "paths":
        for k, f in enumerate(factors[1:], 1):
            edges += [(g, f) for g in factors[:k] if rng.random() < density] or [(rng.choice(factors[:k]), f)]
    elif structure in ("second-order", "bifactor"):
        hidden.append("g")
        edges += [("g", v) for v in (observed if structure == "bifactor" else factors)]
    edges += rng.sample([(f, x) for f in factors for x in observed if (f, x) not in indicators], cross)
    bidirected += rng.sample(list(combinations(observed, 2)), errors)
    return Graph(edges, observed + hidden, bidirected=bidirected, hidden=hidden)


def renamed(graph, names):
    """With the nodes renamed by a mapping, which may leave some out."""
    nodes = [names.get(name, name) for name in graph.nodes]
    hidden = [graph.position[name] for name in graph.hidden]
    return Graph.from_arcs(nodes, graph.arcs, graph.bidirected_arcs, graph.undirected_arcs, hidden)


def retyped(rng, graph):
    """The same graph, with its nodes in another order."""
    return graph.in_order(rng.sample(graph.nodes, len(graph.nodes)))


def under_other_names(rng, graph):
    numbers = rng.sample(range(len(graph.nodes)), len(graph.nodes))
    return retyped(rng, renamed(graph, {name: f"v{k}" for name, k in zip(graph.nodes, numbers)}))


def altered(rng, graph, cyclic=False):
    """With one edge turned round, changed in kind, moved, added or dropped."""
    while True:
        kinds = [list(graph.edges), list(graph.bidirected)]
        pair, source = tuple(rng.sample(graph.nodes, 2)), rng.choice(kinds)
        move = rng.choice(["turn", "turn", "turn", "move", "add", "drop"])
        if move != "add" and source:
            old = source.pop(rng.randrange(len(source)))
            pair = pair if move == "move" else rng.choice([old, old[::-1]])
        if move != "drop":
            rng.choice(kinds).append(pair)
        other = graph.replace(edges=kinds[0], bidirected=kinds[1])
        if other != graph and (cyclic or other.is_acyclic):
            return other
