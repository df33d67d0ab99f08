"""digraph6, nauty's one-line format: `&`, the number of nodes, then the adjacency matrix in sixes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dagiso_cli import lazy
from dagiso_cli.graphs.graph import Graph

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

_BIAS = 63


def encode(dag: Graph) -> str:
    """The DAG in digraph6, which keeps the order of the nodes but not their names.

    >>> encode(Graph.from_arcs(4, [(0, 1), (1, 2), (1, 3), (2, 3)]))
    '&COp?'
    """
    n = len(dag.nodes)
    body = bytearray([_BIAS]) * _sixes(n)
    for tail, head in dag.arcs:
        six, bit = divmod(tail * n + head, 6)
        body[six] += 32 >> bit
    return (_header(n) + body).decode()


def encode_matrices(adjacency: NDArray[numpy.bool_]) -> str:
    """A stack of adjacency matrices, one to a line."""
    np = lazy.numpy
    count, n, _ = adjacency.shape
    header = _header(n)
    bits = np.zeros((count, _sixes(n) * 6), np.uint8)
    bits[:, : n * n] = adjacency.reshape(count, n * n)
    body = np.zeros((count, _sixes(n)), np.uint8)
    for bit in range(6):
        body += body
        body += bits[:, bit::6]
    lines = np.empty((count, len(header) + _sixes(n) + 1), np.uint8)
    lines[:, : len(header)] = list(header)
    lines[:, len(header) : -1] = body + _BIAS
    lines[:, -1] = ord("\n")
    return lines.tobytes().decode()


def _sixes(n: int) -> int:
    return (n * n + 5) // 6


def _header(n: int) -> bytes:
    prefix, digits = (b"&", 1) if n <= 62 else (b"&~", 3) if n <= 258047 else (b"&~~", 6)
    return prefix + bytes(_BIAS + (n >> 6 * place & 63) for place in reversed(range(digits)))
