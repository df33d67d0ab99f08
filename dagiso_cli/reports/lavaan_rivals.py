"""The rivals of a graph in lavaan's syntax, one on each line."""

import warnings
from collections.abc import Sequence

from dagiso_cli.equivalence.rivals.family import ITSELF, Family
from dagiso_cli.equivalence.rivals.knowledge import NamedEdge
from dagiso_cli.errors import DagisoWarning, note
from dagiso_cli.graphs.graph import Arc
from dagiso_cli.reports.lavaan import LavaanWriter

_MOST_WRITERS = 1000


class RivalWriter:
    """Writes a rival without making its graph or its model, which takes many times as long.

    All rivals have one dimension and one number of parameters, so if one is identified then all are. Their
    texts then differ only in the edges, and in which loading sets the units of each hidden node.
    """

    def __init__(self, family: Family) -> None:
        self._family, graph = family, family.graph
        place = {name: k for k, name in enumerate((*graph.observed, *graph.hidden))}
        self._observed = len(graph.observed)
        # The held edges, which every rival has, get the bits above those of a code.
        bits = {edge: 1 << k for k, edge in enumerate((*family.edges, *family.held_edges))}
        self._held = sum(bits[edge] for edge in family.held_edges)
        self._arcs = sorted(((place[a], place[b]), bit) for (a, mark, b), bit in bits.items() if mark == "->")
        self._bidirected = sorted(
            ((min(place[a], place[b]), max(place[a], place[b])), bit)
            for (a, mark, b), bit in bits.items()
            if mark == "<->"
        )
        entries = {*graph.table.rows, *graph.table.labels}
        named = (NamedEdge.of(e.a, "->" if e.is_edge else "<->", e.b) for e in entries)
        self._in_table = sum(bits.get(edge, 0) for edge in named)
        self._is_identified = False
        self._writers: dict[object, LavaanWriter] = {}
        self._said: set[str] = set()

    def line(self, code: int) -> str:
        """Semicolons join the formulas, which leaves no place for comments."""
        if code == ITSELF:
            own = self._new_writer(code, is_identified=False)
            return _joined(own, own.graph.arcs, own.graph.bidirected_arcs)
        edges, n = code | self._held, self._observed
        arcs = [arc for arc, bit in self._arcs if edges & bit]
        first_children = {u: v for u, v in reversed(arcs) if u >= n > v}
        key = edges & self._in_table, *first_children.items()
        if not (writer := self._writers.get(key)):
            writer = self._new_writer(code, self._is_identified)
            self._is_identified = not writer.pins
            if len(self._writers) == _MOST_WRITERS:
                self._writers.clear()
            if self._is_identified:
                self._writers[key] = writer
        return _joined(writer, arcs, [pair for pair, bit in self._bidirected if edges & bit])

    def _new_writer(self, code: int, is_identified: bool) -> LavaanWriter:
        """Each kind of note is given once in the whole list."""
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", DagisoWarning)
            writer = LavaanWriter(self._family.rival(code), is_identified)
        for message in (str(each.message) for each in notes):
            if (kind := message.partition(";")[0]) not in self._said:
                self._said.add(kind)
                note(message)
        return writer


def _joined(writer: LavaanWriter, arcs: Sequence[Arc], bidirected: Sequence[Arc]) -> str:
    return "; ".join([*writer.formulas.lines(arcs, bidirected), *writer.pins, *writer.equations])
