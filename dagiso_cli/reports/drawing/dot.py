"""Graphviz's dot, in this process. It is given numbers and sizes, so no name or font can affect it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from threading import Lock
from typing import Any

from dagiso_cli import lazy
from dagiso_cli.errors import EngineError
from dagiso_cli.reports.drawing.geometry import STUB, Box, Curve, Shape, distance_to_segment
from dagiso_cli.reports.drawing.links import Link

GAP = 8
"""The least distance between the margins of two nodes."""
_INCH = 72
_LAYOUT = Lock()  # Graphviz keeps a layout's state in globals.


def ranks(n: int, links: Sequence[Link]) -> list[int]:
    """Layers in which edges are short, and all but the bidirected ones run down."""
    # A common parent holds the ends of a bidirected edge together.
    edges = (
        f"p{k} -> {u}, {v} [minlen=0]" if m == "<->" else f"{u} -> {v}" for k, (u, v, m) in enumerate(links)
    )
    graph = _run([f"phase=1 nslimit1={min(9, (1500 / len(links)) ** 2):f}", *edges])
    return [int(graph.get_node(v).attr["rank"]) for v in range(n)]


def routed(boxes: Sequence[Box], links: Sequence[Link], rank: Sequence[int], seed: int = 0) -> Shape:
    """From a start that `seed` chooses, with less effort for more work, and no edge lying flat."""
    ends = [(u, v) if rank[u] <= rank[v] else (v, u) for u, v, _ in links]
    widths = Counter(r for u, v in ends for r in range(rank[u] + 1, rank[v]))
    effort = 1500 / (1 + widths.total() + 2 * len(links))
    lines, rows, rng = [], defaultdict(list), Random(seed)
    for v in sorted(range(len(boxes)), key=lambda _: seed * rng.random()):
        # The margin keeps passing edges away, and leaves room for the stubs.
        width, height = (2 * (half + STUB) for half in boxes[v][:2])
        lines.append(f"{v} [width={width / _INCH:f} height={height / _INCH:f}]")
        widths[rank[v]] += 1 + round(width / GAP)
        rows[rank[v]].append(str(v))
    lines += [f"{u} -> {v} [key={k} constraint={rank[u] < rank[v]}]" for k, (u, v) in enumerate(ends)]
    lines += [f"{{rank=same {' '.join(row)}}}" for row in rows.values()]
    # Two arrowheads on an edge, or two edges on a pair, need more room.
    gap = GAP * (
        2.5 if len({pair for pair, link in zip(ends, links) if link.mark != "<->"}) < len(links) else 1
    )
    apart = max(4 + gap, GAP * max(widths.values()) / max(18, 2.5 * len(widths)))
    lines.append(f"nodesep={gap / _INCH:f} ranksep={apart / _INCH:f}")
    graph = _run([*lines, f"mclimit={min(4, effort):f} nslimit={min(20, 4 * effort**2):f}"])
    points = [_points(graph.get_node(v).attr["pos"])[0] for v in range(len(boxes))]
    curves = []
    for k, (u, v) in enumerate(ends):
        curve = _points(graph.get_edge(u, v, k).attr["pos"])[:: 1 if u == links[k].tail else -1]
        curves.append(curve if any(distance_to_segment(p, points[u], points[v]) > 2 for p in curve) else ())
    return Shape(points, curves)


def _run(lines: Iterable[str]) -> Any:
    head = 'digraph { node [label="" shape=box fixedsize=true] edge [dir=none]'
    try:
        graph = lazy.pygraphviz.AGraph(string="\n".join([head, *lines, "}"]))
    except ImportError as error:
        raise EngineError(
            f"this drawing needs pygraphviz, which does not load ({error}); on Debian or Ubuntu, run: "
            "apt-get install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1"
        ) from None
    with _LAYOUT:
        graph.layout("dot")
    return graph


def _points(text: str) -> Curve:
    return tuple(complex(float(x), -float(y)) for x, y in (point.split(",") for point in text.split()))
