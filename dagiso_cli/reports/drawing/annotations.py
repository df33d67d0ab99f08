"""What a path diagram says in words and numbers: fixed values, ties, estimates, and the lines under it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple

from dagiso_cli import fitting
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.graphs.parameters import Concentration, Entry, LinearForm, Rational, entry_key

_LONGEST_LABEL = 16
_ENTRY_OF_KIND: dict[str, Callable[[str, str], Entry]] = {
    "edge": Entry.edge,
    "concentration": Concentration.error,
}


class Annotations(NamedTuple):
    """A text for some entries of Λ, Ω and K, and the sentences under the picture."""

    texts: Mapping[Entry, str] = {}
    notes: Sequence[str] = ()
    variance_note: str = ""
    """What a short arrow means, for a picture that has one."""


def entry_text(entry: Entry) -> str:
    """An entry as a reader of the picture would name it."""
    if isinstance(entry, Concentration):
        return f"{entry.a} – {entry.b}"
    return f"{entry.a} {'→' if entry.is_edge else '↔'} {entry.b}"


def of_table(graph: Graph) -> Annotations:
    """The fixed values and the names of parameters. Any other constraint is a sentence."""
    texts, has_ties, equations = _table(graph)
    notes = ["Parameters with the same name are equal."] * has_ties + equations
    notes += ["The model also constrains the means, which are not drawn."] * bool(graph.analysis.means)
    is_concentration = any(isinstance(entry, Concentration) and entry.a == entry.b for entry in texts)
    what = (
        "its diagonal entry of the concentration matrix" if is_concentration else "the variance of its error"
    )
    return Annotations(texts, notes, f"A short arrow at a node gives {what}.")


def of_fit(fit: fitting.results.Fit) -> Annotations:
    """The standardised estimates, each followed in brackets by what the model says of the parameter."""
    graph, problems = fit.graph, [f"Problem: {problem}." for problem in fit.problems]
    if not fit.converged:
        table = of_table(graph)
        return table._replace(notes=["No estimates are shown.", *problems, *table.notes])
    marks, has_ties, equations = _table(graph)
    texts, legend, diagonal = {}, set(), defaultdict(list)
    for c in fit.coefficients:
        entry = _ENTRY_OF_KIND.get(c.kind, Entry.error)(c.tail, c.head)
        mark = marks.get(entry, f"{c.estimate:g}" if c.fixed and c.estimate is not None else "")
        if c.kind == "concentration":
            legend.add("partial")
            if c.tail == c.head:  # The diagonal of K has no partial correlation.
                if mark:
                    diagonal[mark].append(c.tail)
                continue
        is_trivial = c.kind == "variance" and not graph.parents[graph.position[c.tail]]
        if is_trivial and not mark and c.standardized is not None and round(c.standardized, 6) == 1:
            continue
        if c.standardized is None:
            # A negative variance has no square root to standardise by.
            value = "?" if c.determined is False or not fit.problems else "n/a"
            legend.add(value)
        else:
            value = f"{c.standardized:z.2f}".replace("-", "−") + "!" * bool(fit.problems)
            if c.determined is None:
                value += " (?)"
                legend.add("(?)")
        texts[entry] = f"{value} [{mark}]" if mark else value
        if mark:
            legend.add("fixed" if c.fixed else "named")
    notes = [f"Standardised estimates from {fit.samples:,} rows."]
    notes += ["The number on an undirected edge is a partial correlation."] * ("partial" in legend)
    notes += [
        f"Diagonal of the concentration matrix at {', '.join(nodes)}: [{mark}]."
        for mark, nodes in diagonal.items()
    ]
    notes += ["A number in brackets is the fixed value of the unstandardised parameter."] * (
        "fixed" in legend
    )
    if has_ties:
        notes.append("Unstandardised parameters with the same name in brackets are equal.")
    elif "named" in legend:
        notes.append("A name in brackets is the label of the unstandardised parameter.")
    notes += ["?: the data do not determine this value."] * ("?" in legend)
    notes += ["(?): a second value is not ruled out."] * ("(?)" in legend)
    notes += ["n/a: this solution has no standardised value here."] * ("n/a" in legend)
    notes += ["!: these estimates are not to be trusted.", *problems] * bool(fit.problems)
    notes += ["The arrows are one of the equivalent ways to direct the undirected edges."] * bool(graph.given)
    notes += [f"Unstandardised, {equation}" for equation in equations]
    return Annotations(texts, notes, "A short arrow at a node gives the variance of its error.")


def _table(graph: Graph) -> tuple[dict[Entry, str], bool, list[str]]:
    """The text of each entry that has one, whether any are tied, and the equations that no text shows."""
    table, texts = graph.table, {}
    equal: dict[LinearForm, list[Entry]] = defaultdict(list)
    for entry in sorted({*table.entries, *filter(graph.has, table.labels)}, key=entry_key):
        if (form := table.form(entry)).terms:
            equal[form].append(entry)
        else:
            texts[entry] = "−" * (form.constant < 0) + _size(form.constant)
    owners = defaultdict(set)
    for entry, label in table.labels.items():
        owners[label].add(table.form(entry))
    letters = (name for name in _letters() if name not in owners and name not in graph.position)
    for entries in equal.values():
        labels = [table.labels[entry] for entry in entries if entry in table.labels]
        # A label must not pass for a number, or for a tie that the model does not have.
        usable = [x for x in labels if len(owners[x]) == 1 and re.match(r"\.?[^\W\d]", x)]
        short = [label for label in usable if len(label) <= _LONGEST_LABEL]
        if short or len(entries) > 1:
            texts |= dict.fromkeys(entries, min(short) if short else next(letters))

    def named(entry: Entry) -> str:
        return texts.get(entry) or f"({entry_text(entry)})"

    equations = [
        f"{named(entries[0])} = {_sum(form, named)}."
        for form, entries in equal.items()
        if all(entry in table.rows for entry in entries)
    ]
    return texts, any(len(entries) > 1 for entries in equal.values()), equations


def _letters() -> Iterator[str]:
    return (f"{letter}{k or ''}" for k in count() for letter in ascii_lowercase if letter not in "lo")


def _sum(form: LinearForm, named: Callable[[Entry], str]) -> str:
    terms = [(c, f"{_size(c)} " * (abs(c) != 1) + named(entry)) for entry, c in form.terms]
    terms += [(form.constant, _size(form.constant))] * bool(form.constant)
    text = "".join((" − " if c < 0 else " + ") + term for c, term in terms)
    return "−" * (terms[0][0] < 0) + text[3:]


def _size(value: Rational) -> str:
    """A number exactly, without its sign: a decimal if it has a short one, and else a fraction."""
    scaled, rest = divmod(abs(value.numerator) * 10**9, value.denominator)
    if rest:
        return str(value).removeprefix("-")
    return f"{scaled // 10**9}.{scaled % 10**9:09}".rstrip("0").rstrip(".")
