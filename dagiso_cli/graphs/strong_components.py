"""The strongly connected components of a directed graph: its feedback loops, and its other nodes alone."""

from dagiso_cli.graphs.graph import Graph


def strong_components(graph: Graph) -> list[list[int]]:
    """In a topological order, and each sorted (Kosaraju).

    >>> strong_components(Graph([(3, 1), (1, 2), (2, 1)]))
    [[2], [0, 1]]
    """
    if graph.is_acyclic:
        return [[v] for v in graph.order]
    finished, seen = [], set[int]()
    stack = [(-1, iter(range(len(graph.nodes))))]
    while stack:
        child = next((v for v in stack[-1][1] if v not in seen), None)
        if child is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(child)
            stack.append((child, iter(graph.children[child])))
    found = []
    for root in reversed(finished):
        if root in seen:
            seen.remove(root)
            members = [root]
            for v in members:
                members += (new := seen.intersection(graph.parents[v]))
                seen -= new
            found.append(sorted(members))
    return found
