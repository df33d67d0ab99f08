"""The ideal of a polytree, written down without a Gröbner basis."""

from collections.abc import Iterator, Sequence

from dagiso_cli.graphs.graph import Dag
from dagiso_cli.rings.terms import Monomial, Pair, Polynomial, pair


def polytree_quadrics(dag: Dag, members: Sequence[int]) -> Iterator[Polynomial]:
    """The minimal generators, other than linear ones, of a component that is a polytree.

    The correlation of two nodes is the product of those along their one trek, so the ideal is toric, and
    it is generated in degrees 1 and 2 (Sullivant, 2008). A quadric equates two products that have the same
    ends and use the same edges.
    """
    place = {v: k for k, v in enumerate(members)}
    edge_bit: dict[Pair, int] = {}
    edges: dict[Pair, int] = {(v, v): 0 for v in members}
    for j, k, i in _treks(dag, members):
        bit = edge_bit.setdefault((k, i), 8 ** (len(members) + len(edge_bit)))
        edges[pair(j, i)] = edges[pair(j, k)] + bit
    # Exponent vectors packed into integers, with room for the sum of two.
    images = [(p, used + 8 ** place[p[0]] + 8 ** place[p[1]]) for p, used in sorted(edges.items())]
    first: dict[int, Monomial] = {}
    for index, (p, a) in enumerate(images):
        for q, b in images[index:]:
            product = p, q
            if (other := first.setdefault(a + b, product)) is not product:
                yield {product: 1, other: -1}


def polytree_correlations(dag: Dag, members: Sequence[int]) -> Iterator[Polynomial]:
    """The quadrics that suffice with a unit diagonal: j ⊥ i | k for each correlated non-edge."""
    for j, k, i in _treks(dag, members):
        if j != k:
            yield {tuple(sorted((pair(j, i), (k, k)))): 1, tuple(sorted((pair(j, k), pair(k, i)))): -1}


def _treks(dag: Dag, members: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """(j, k, i) for each trek from j to a later node i, whose last edge is k -> i. Its start comes before."""
    correlated = {v: [v] for v in members}
    for i in dag.order:
        if i in correlated:
            for k, j in [(p, v) for p in dag.parents[i] for v in correlated[p]]:
                correlated[i].append(j)
                correlated[j].append(i)
                yield j, k, i
