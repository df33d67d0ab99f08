"""Markov equivalence and isomorphism from their definitions, sharing no code with dagiso."""

from itertools import combinations, permutations, product

import networkx as nx

from dagiso_cli.graphs.graph import Dag


def pattern(edges):
    """The skeleton and the v-structures, which are equal exactly for equivalent DAGs."""
    skeleton = frozenset(map(frozenset, edges))
    parents = {}
    for tail, head in edges:
        parents.setdefault(head, []).append(tail)
    pairs = ((frozenset(pair), centre) for centre in parents for pair in combinations(parents[centre], 2))
    return skeleton, frozenset(found for found in pairs if found[0] not in skeleton)


def relabelled_patterns(dag):
    """The pattern under each of the n! relabellings."""
    images = permutations(range(len(dag.nodes)))
    return [pattern([(image[u], image[v]) for u, v in dag.arcs]) for image in images]


def equivalent_orientations(dag):
    """The sorted arcs of each equivalent DAG, out of all 2^|E| orientations."""
    wanted = pattern(dag.arcs)
    orientations = product(*[(arc, arc[::-1]) for arc in dag.arcs])
    return [
        tuple(sorted(arcs))
        for arcs in orientations
        if pattern(arcs) == wanted and nx.is_directed_acyclic_graph(nx.DiGraph(arcs))
    ]


def assert_turns_into(g, h, relabelling, reversed_edges):
    """Relabelling G and reversing the edges, each covered in its turn, gives H."""
    assert list(relabelling) == list(g.nodes) and sorted(relabelling.values()) == sorted(h.nodes)
    parents = {name: set() for name in h.nodes}
    for tail, head in g.edges:
        parents[relabelling[head]].add(relabelling[tail])
    for tail, head in reversed_edges:
        assert parents[head] == parents[tail] | {tail}
        parents[head].remove(tail)
        parents[tail].add(head)
    assert {(tail, head) for head in parents for tail in parents[head]} == set(h.edges)


def colliders(graph):
    """A networkx Graph with each edge made a collider: isomorphic models mean isomorphic graphs."""
    graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
    edges = sorted(map(sorted, graph.edges))
    arcs = [(end, len(graph) + e) for e, edge in enumerate(edges) for end in edge]
    return Dag.from_arcs(len(graph) + len(edges), arcs)


def shrikhande_and_rook():
    """The two strongly regular graphs with parameters (16, 6, 2, 2), as colliders."""
    cells = list(product(range(4), repeat=2))
    return [
        colliders(nx.Graph(((x, y), ((x + a) % 4, (y + b) % 4)) for x, y in cells for a, b in steps))
        for steps in ([(0, 1), (1, 0), (1, 1)], [(0, 1), (0, 2), (1, 0), (2, 0)])
    ]
