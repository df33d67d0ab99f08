"""`dagiso show`"""

from __future__ import annotations

from collections.abc import Iterable

import click

from dagiso_cli import api, census, commands, graphs, identifiability, models, reports
from dagiso_cli.budget import Budget
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, stream, timeout_option
from dagiso_cli.errors import InputError

_GRAPH_FORMATS = ("dot", "dagitty", "lavaan", "d6")
_DRAWINGS = ("svg", "tikz")
_FORMATS_OF = {
    "--implied": ("text", "json", "latex"),
    "--parametrization": ("text", "json", "latex"),
    "--members": ("text", "json", "dot", "dagitty", "d6"),
    "--v-structures": ("text", "json", "latex"),
    "--cpdag": ("json", "dot", "dagitty", *_DRAWINGS),
}


@click.command(short_help="Describe a model, or convert or draw its graph.")
@graph_argument("g")
@click.option("--implied", is_flag=True, help="List the implied independences a ⊥ b | C, one to a line.")
@click.option(
    "--relations",
    type=click.Choice(["all", "minimal", "local", "sorted"]),
    help="Which of them --implied lists. all, the default, can be exponentially many; minimal has those whose"
    " C has no node to spare; local and sorted, for DAGs, condition on a node's parents and imply the rest.",
)
@click.option("--parametrization", is_flag=True, help="Write each covariance by the trek rule.")
@click.option("--members", is_flag=True, help="List the equivalent DAGs; of a PDAG, those with its arrows.")
@click.option("--v-structures", is_flag=True, help="List every v-structure, one to a line.")
@click.option("--cpdag", is_flag=True, help="Write or draw the CPDAG in place of the DAG.")
@click.option("--from-id", is_flag=True, help="Read G as the id of a small model, as classify prints it.")
@click.option(
    "--ml-degree", is_flag=True, help="Count the complex critical points of the Gaussian likelihood."
)
@timeout_option()
@hidden_option
@cyclic_option
@format_option("latex", *_GRAPH_FORMATS, *_DRAWINGS)
@reading_options
def show(
    g: str,
    implied: bool,
    relations: str | None,
    parametrization: bool,
    members: bool,
    v_structures: bool,
    cpdag: bool,
    from_id: bool,
    ml_degree: bool,
    timeout: float | None,
    hidden: tuple[str, ...],
    cyclic: bool,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Give the dimension of G's model; for a DAG also its id, CPDAG, equivalent DAGs and symmetries.

    Two DAGs have the same id exactly when they are isomorphic. A list option prints its list alone, as a
    stream that only --timeout cuts short. The formats dot, dagitty, lavaan, d6, svg and tikz write the graph
    itself.

    \b
    Examples:
      dagiso show '1->2->3->4, 2->4' --members
      dagiso show '1->2->3->4, 2->4' --cpdag --format svg
      dagiso show '1->2->3->4, 1->3, 2<->4' --parametrization
      dagiso show 'a<-h->b, c<-h->d' --hidden h --states '2, h=3'
    """
    view = _chosen_view((implied, parametrization, members, v_structures, cpdag), output_format)
    if ml_degree and view:
        raise click.UsageError(f"{view} and --ml-degree cannot be combined.")
    if ml_degree and output_format not in ("text", "json", "latex"):
        raise click.UsageError("--ml-degree needs --format to be one of text, json, latex.")
    if relations and not implied:
        raise click.UsageError("--relations needs --implied.")
    with commands.watchdog.watched(timeout) as budget:
        graph = (
            reader.tied(reader.hiding(census.mixed_class.graph_from_id(g), hidden))
            if from_id
            else reader.graph(g, hidden)
        )
        if view:
            budget.reach("finding the CPDAG" if cpdag else "writing the list, which is not yet complete")
            graph = api.graphs.denoted(graphs.directed.unselected(graph), cyclic)
            stream(_list(graph, view, relations or "all", output_format))
            return
        if output_format in _DRAWINGS:
            budget.reach("drawing the graph")
            # A picture shows no arrow that its author did not draw.
            (graphs.directed.extension if graph.kind == "linear" else api.graphs.denoted)(graph, cyclic)
            lines = [_written(graph, output_format)]
        elif output_format in _GRAPH_FORMATS:
            budget.reach("converting the graph")
            lines = [_written(api.graphs.denoted(graph, cyclic), output_format)]
        else:
            budget.reach("describing the model")
            lines = _summary(models.kinds.any_model(graph, cyclic), ml_degree, output_format, budget)
    emit(lines)


def _summary(model: models.kinds.AnyKind, ml_degree: bool, output_format: str, budget: Budget) -> list[str]:
    class_id = census.naming.class_id_of(model) if model.graph.has_hidden_variables else None
    lines = list(reports.models.summary_lines(model, output_format, class_id))
    if not ml_degree:
        return lines
    found = identifiability.likelihood.degree.ml_degree(model, 0, budget)
    return reports.ml_degree.with_ml_degree(lines, found, output_format)


def _chosen_view(flags: tuple[bool, ...], output_format: str) -> str | None:
    views = [view for view, wanted in zip(_FORMATS_OF, flags) if wanted]
    if len(views) > 1:
        raise click.UsageError(f"{views[0]} and {views[1]} cannot be combined.")
    for view in views:
        if output_format not in _FORMATS_OF[view]:
            raise click.UsageError(f"{view} needs --format to be one of {', '.join(_FORMATS_OF[view])}.")
    return views[0] if views else None


def _list(graph: graphs.graph.Graph, view: str, relations: str, output_format: str) -> Iterable[str]:
    if view == "--implied":
        return reports.models.independence_lines(
            *api.graphs.independences_of(graph, relations), output_format
        )
    if graph.kind != "linear":
        graph = _as_linear(graph, view)
    if view == "--parametrization":
        covariances = models.linear.parametrization.trek_rule(graph)
        return reports.parametrization.parametrization_lines(covariances, output_format)
    dag = graphs.directed.as_dag(graph, view)
    if view == "--members":
        return (_written(member, output_format) for member in graphs.members.members(dag))
    if view == "--v-structures":
        return reports.models.v_structure_lines(dag.sorted(), output_format)
    return [_written(graphs.cpdag.cpdag(dag), output_format)]


def _as_linear(graph: graphs.graph.Graph, view: str) -> graphs.graph.Graph:
    """A graph with the same equivalent DAGs."""
    if view == "--parametrization":
        raise InputError(f"{view} writes the trek rule of a linear model, and this model is {graph.kind}")
    if graph.kind == "undirected":
        if not (found := graphs.kinds.as_directed(graph)):
            raise InputError(
                f"{view} is for DAGs, and none has this model, which is not chordal or is constrained"
            )
        return found
    for name in sorted(name for name, count in (graph.states or {}).items() if count == 1):
        raise InputError(f"{name} has one state, and {view} is for nodes with two or more")
    return graph.replace(kind="linear", states=None)


def _written(graph: graphs.graph.Graph, output_format: str) -> str:
    if output_format == "text":
        return graphs.literal.arrow_literal(graph)
    if output_format == "svg":
        return reports.drawing.svg.svg_graph(graph).rstrip("\n")
    if output_format == "tikz":
        return reports.drawing.tikz.tikz_graph(graph).rstrip("\n")
    return reports.graph_formats.graph_text(graph, output_format)
