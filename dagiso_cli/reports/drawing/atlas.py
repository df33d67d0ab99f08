"""The atlas: one HTML page with a card for each class. It loads nothing, and reads without its script."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from html import escape
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from dagiso_cli.algebra.ideal import Ideal
from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.model_class import ModelClass
from dagiso_cli.reports.drawing.layout import layout
from dagiso_cli.reports.drawing.limits import check_sheet
from dagiso_cli.reports.drawing.packing import LARGEST_CELL
from dagiso_cli.reports.drawing.svg import svg_element
from dagiso_cli.reports.text import independence_text, node_text, printable
from dagiso_cli.rings.terms import terms


class _Card(NamedTuple):
    id: str
    drawing: str
    is_wide: bool
    literal: str
    shape: str
    numbers: dict[str, str]
    independences: list[str]
    generators: list[str] | None
    complete: bool
    members: list[str] | None


def atlas_html(
    title: str,
    classes: Sequence[ModelClass],
    ideals: Sequence[Ideal] | None = None,
    members: Sequence[Sequence[str]] | None = None,
) -> str:
    """The page. `ideals` and `members`, if given, have one entry for each class."""
    check_sheet([model.dag for model in classes])
    cards = [
        _card(model, None if ideals is None else ideals[i], None if members is None else members[i])
        for i, model in enumerate(classes)
    ]
    values = {
        key: sorted({card.numbers[key] for card in cards}, key=Decimal)
        for key in (cards[0].numbers if cards else ())
    }
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("atlas.html.j2").render(
        title=printable(title), cards=cards, values=values
    )


def _card(model: ModelClass, ideal: Ideal | None, members: Sequence[str] | None) -> _Card:
    dag = model.dag
    numbers = {
        "nodes": len(dag.nodes),
        "edges": len(dag.arcs),
        "dimension": model.dimension,
        "equivalent DAGs": model.equivalent_dags,
        "symmetries": model.symmetries,
    }
    if ideal is not None:
        numbers["generators"] = len(ideal.generators)
    if members is not None:
        numbers["members"] = len(members)
    picture = layout(model.cpdag)
    return _Card(
        model.id,
        svg_element(picture, f"The CPDAG of {model.id}"),
        picture.size.real > LARGEST_CELL.real,
        _literal(dag),
        _shape(dag),
        # Python refuses to write an int of over 4300 digits, and 2000 nodes can have 2000! symmetries.
        {key: str(Decimal(number)) for key, number in numbers.items()},
        [independence_text(dag.nodes, statement) for statement in _ordered_markov(dag)],
        None if ideal is None else _typeset(ideal),
        ideal is None or ideal.complete,
        None if members is None else list(map(printable, members)),
    )


def _literal(dag: Dag) -> str:
    """The DAG as any command reads it."""
    names = list(map(node_text, dag.nodes))
    isolated = [name for v, name in enumerate(names) if not dag.parents[v] and not dag.children[v]]
    return ", ".join([f"{names[u]}->{names[v]}" for u, v in dag.arcs] + isolated)


def _shape(dag: Dag) -> str:
    n = len(dag.nodes)
    if len(components(range(n), dag.arcs)) > 1:
        return "disconnected"
    return "connected tree" if len(dag.arcs) == n - 1 else "connected"


def _ordered_markov(dag: Dag) -> Iterator[Independence[int]]:
    """Each node against the earlier ones, given its parents. These statements define the model."""
    for rank, v in enumerate(dag.order):
        if others := set(dag.order[:rank]).difference(dag.parents[v]):
            yield Independence((v,), tuple(sorted(others)), dag.parents[v])


def _typeset(ideal: Ideal) -> list[str]:
    """The generators as HTML."""
    names = [escape(node_text(name)) for name in ideal.nodes]
    comma = "" if all(len(name) == 1 for name in names) else ","

    @cache
    def factor(i: int, j: int, power: int) -> str:
        index = f"<sub>{names[i]}{comma}{names[j]}</sub>"
        return f"σ{index}" if power == 1 else f"σ<span><sup>{power}</sup>{index}</span>"

    def polynomial(text: str) -> str:
        written = "".join(
            (" − " if coefficient < 0 else " + ")
            + (str(abs(coefficient)) if abs(coefficient) != 1 or not factors else "")
            + "".join(factor(*f) for f in factors)
            for coefficient, factors in terms(text)
        )
        return written[3:] if written[1] == "+" else "−" + written[3:]

    return list(map(polynomial, ideal.generators))
