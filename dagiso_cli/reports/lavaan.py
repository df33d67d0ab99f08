"""A graph in lavaan's model syntax, with its true degrees of freedom. It reads back as the same graph."""

import re
from collections.abc import Sequence
from itertools import count

from dagiso_cli.errors import note
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.notation import is_name, notation
from dagiso_cli.graphs.parameters import Entry, LinearForm, ParameterTable, fixed, restricting
from dagiso_cli.models.kinds import model_of
from dagiso_cli.models.linear.model import LinearModel
from dagiso_cli.readers.graphs.lavaan import RENAMED, UNDETERMINED
from dagiso_cli.readers.marked import listed
from dagiso_cli.reports.lavaan_formulas import Formulas
from dagiso_cli.reports.lavaan_surplus import surplus_values


def lavaan_text(graph: Graph) -> str:
    """The model for lavaan's `sem`, without a final line end.

    >>> print(lavaan_text(Graph([("x", "y"), ("x", "z")])))
    y ~ x
    z ~ x
    y ~~ 0*z
    """
    writer = LavaanWriter(graph)
    lines = [
        *(f"# {new} {RENAMED} <{_inert(old)}>" for new, old in writer.renamed),
        *writer.formulas.lines(writer.graph.arcs, writer.graph.bidirected_arcs, comments=True),
        *(f"{pin}  {UNDETERMINED}" for pin in writer.pins),
        *writer.equations,
    ]
    return "\n".join(lines)


class LavaanWriter:
    """The parts of a model's text. Making them gives a note on each thing that the text changes or lacks.

    `is_identified` is the caller's promise that no parameter is undetermined, which spares the Jacobian.
    """

    def __init__(self, graph: Graph, is_identified: bool = False) -> None:
        model = model_of(graph.sorted(), cyclic=True)
        free = model if isinstance(model, LinearModel) else model.free
        table = _with_scales(model.graph, graph.table) if model is free else graph.table
        self.graph = graph = model.graph.replace(table=table, analysis=graph.analysis)
        """The observed nodes come first, and each hidden node has units."""
        names = _r_names(graph.nodes)
        values, labels, constraints, definitions = notation(graph, for_lavaan=True)
        self.formulas = Formulas(graph, names, values, labels)
        self.equations = [*constraints, *(f"{name} := {text}" for name, text in definitions.items())]
        self.renamed = [(new, old) for old, new in zip(graph.nodes, names) if new != old]
        self.pins: list[str] = []
        """The lines that fix the undetermined parameters."""
        scales = {p: values[e] for p in free.parameters if model is free and (e := free.entry(p)) in values}
        if not is_identified and (surplus := surplus_values(model, scales)):
            keys = self.formulas.keys(map(free.entry, surplus))
            for (parameter, value), (a, op, b) in zip(surplus.items(), keys):
                # To lavaan a parameter in an equation is still free, so a definition may use it.
                label = labels.get(free.entry(parameter))
                self.pins.append(f"{label} == {value}" if label else f"{a} {op} {value}*{b}")
            shown = listed(list(map(" ".join, keys)))
            note(
                f"the model is not identified; fixed {shown}, so that lavaan counts its true degrees of"
                " freedom"
            )
        if self.renamed:
            shown = listed([f"{old} as {new}" for new, old in self.renamed])
            note(f"lavaan takes only R's names, so wrote {shown}")
        lost = tuple(each for each in graph.analysis.definitions if each.name not in definitions)
        graph.analysis._replace(definitions=lost).note_left_out("this lavaan text")


def _with_scales(graph: Graph, table: ParameterTable) -> ParameterTable:
    """With units for each hidden node that has none: a loading on an observed child, or else its variance."""
    rows, n = dict(table.rows), len(graph.observed)
    for name in graph.hidden:
        child = min((v for v in graph.children[graph.position[name]] if v < n), default=None)
        rows.setdefault(
            Entry.error(name, name) if child is None else Entry.edge(name, graph.nodes[child]), LinearForm(1)
        )
    surplus = set(restricting(rows, set(graph.hidden)))
    return ParameterTable(
        (fixed(e, form.constant) for e, form in rows.items() if e not in surplus), table.labels
    )


def _r_names(nodes: Sequence[str]) -> list[str]:
    """Names changed as R's `make.names` changes the columns of a table that it reads."""
    taken = set(filter(_is_r_name, nodes))
    names = []
    for name in nodes:
        if not _is_r_name(name):
            stem = "".join(c if _is_r_character(c) else "." for c in name)
            stem = stem if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{stem}"
            stem = stem if _is_r_name(stem) else f"X{stem}" if stem[0] == "." else f"{stem}."
            name = next(x for k in count() if (x := f"{stem}.{k}" if k else stem) not in taken)
            taken.add(name)
        names.append(name)
    return names


def _is_r_name(name: str) -> bool:
    # A variable called efa makes lavaan join its line to the next.
    return is_name(name) and name != "efa" and all(map(_is_r_character, name))


def _is_r_character(c: str) -> bool:
    """Letters, their vowel signs and accents, and what ASCII adds."""
    return c.isalpha() or c in "0123456789._" or (not c.isalnum() and c != " " and is_name(f"a{c}"))


def _inert(name: str) -> str:
    """With nothing that could end a comment, or the R string around it."""
    return re.sub(r"[^\w .,:+()/-]", lambda match: f"&#{ord(match[0])};", name)
