"""digraph6, as nauty writes it. The format has no names, so the nodes are 1 to n."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_EDGES, check_limit
from dagiso_cli.readers.marked import MarkedGraph, excerpt

_GRAPH = re.compile(r"(?:>>digraph6<<)?&(~~[?-~]{6}|~[?-~]{3}|[?-}])([?-~]*+)")
_NUMBERS = list(map(str, range(1, 63)))
_SET_BITS = {chr(63 + six): tuple(bit for bit in range(6) if six & 32 >> bit) for six in range(64)}


def parse(text: str) -> MarkedGraph:
    text = text.strip()
    match = _GRAPH.fullmatch(text)
    if not match:
        if "\n" in text and _GRAPH.match(text):
            raise InputError("holds a graph on each line; give this command one, or use `dagiso classify`")
        raise InputError(f"{excerpt(text)} is not digraph6, which is & and then characters from ? to ~")
    size, body = match.groups()
    n = 0
    for digit in size[len(size) // 3 :]:
        n = n << 6 | ord(digit) - 63
    if len(body) != (n * n + 5) // 6:
        raise InputError(f"digraph6 on {n} nodes has {(n * n + 5) // 6} characters of edges, not {len(body)}")
    check_limit(len(body) - body.count("?"), MAX_EDGES, "edges")
    cells = [6 * i + bit for i, six in enumerate(body) if six != "?" for bit in _SET_BITS[six]]
    if cells and cells[-1] >= n * n:
        raise InputError("the padding at the end of this digraph6 is not zero")
    names = _NUMBERS[:n] if n <= len(_NUMBERS) else list(map(str, range(1, n + 1)))
    graph = MarkedGraph(names, [(names[cell // n], names[cell % n]) for cell in cells])
    graph.ordered, graph.named = True, False
    return graph
