"""`dagiso show`"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.graphs import GraphReader, graph_argument, reading_options
from dagiso_cli.commands.output import emit, format_option

if TYPE_CHECKING:
    from dagiso_cli.graphs.graph import Dag, Graph
    from dagiso_cli.graphs.independence import Independence

_GRAPH_FORMATS = ("dot", "dagitty", "d6")
_DRAWINGS = ("svg", "tikz")
_FORMATS_OF = {
    "--implied": ("text", "json", "latex"),
    "--members": ("text", "json", *_GRAPH_FORMATS),
    "--v-structures": ("text", "json", "latex"),
    "--cpdag": ("json", "dot", "dagitty", *_DRAWINGS),
}


@click.command(short_help="Describe a DAG's model, or convert or draw the graph.")
@graph_argument("g")
@click.option("--implied", is_flag=True, help="List the implied independences a ⊥ b | C, one to a line.")
@click.option(
    "--relations",
    type=click.Choice(["all", "local", "sorted"]),
    help="Which of them --implied lists. all, the default, can be exponentially many; local and sorted"
    " condition on a node's parents, and imply the rest.",
)
@click.option("--members", is_flag=True, help="List every equivalent DAG.")
@click.option("--v-structures", is_flag=True, help="List every v-structure, one to a line.")
@click.option("--cpdag", is_flag=True, help="Write or draw the CPDAG in place of the DAG.")
@click.option("--from-id", is_flag=True, help="Read G as the id of a model of at most 16 nodes.")
@format_option("latex", *_GRAPH_FORMATS, *_DRAWINGS)
@reading_options
def show(
    g: str,
    implied: bool,
    relations: str | None,
    members: bool,
    v_structures: bool,
    cpdag: bool,
    from_id: bool,
    output_format: str,
    reader: GraphReader,
) -> None:
    """Give the CPDAG, v-structures, dimension, number of equivalent DAGs, number of symmetries and id of G.

    Two DAGs have the same id exactly when they are isomorphic. A list option prints its list alone, as a
    stream that is never cut short. The formats dot, dagitty, d6, svg and tikz write the graph itself, and
    only they accept hidden variables.

    \b
    Examples:
      dagiso show '1->2->3->4, 2->4'
      dagiso show '1->2->3->4, 2->4' --members
      dagiso show '1->2->3->4, 2->4' --cpdag --format svg
    """
    view = _chosen_view((implied, members, v_structures, cpdag), output_format)
    if relations and not implied:
        raise click.UsageError("--relations needs --implied.")
    from dagiso_cli.graphs.canonical import dag_from_id
    from dagiso_cli.graphs.directed import directed

    if view is None and output_format in (*_GRAPH_FORMATS, *_DRAWINGS):
        emit([_written(dag_from_id(g) if from_id else directed(reader.graph(g)), output_format)])
    else:
        dag = dag_from_id(g) if from_id else reader.dag(g)
        emit(_lines(dag, view, relations, output_format))


def _chosen_view(flags: tuple[bool, ...], output_format: str) -> str | None:
    views = [view for view, wanted in zip(_FORMATS_OF, flags) if wanted]
    if len(views) > 1:
        raise click.UsageError(f"{views[0]} and {views[1]} cannot be combined.")
    for view in views:
        if output_format not in _FORMATS_OF[view]:
            raise click.UsageError(f"{view} needs --format to be one of {', '.join(_FORMATS_OF[view])}.")
    return views[0] if views else None


def _lines(dag: Dag, view: str | None, relations: str | None, output_format: str) -> Iterable[str]:
    from dagiso_cli.graphs.independence import local_relations, sorted_relations
    from dagiso_cli.graphs.model_class import ModelClass
    from dagiso_cli.graphs.separation import implied_independences
    from dagiso_cli.reports import models, models_latex

    latex = output_format == "latex"
    if view == "--implied":
        source: dict[str, Callable[[Dag], Iterable[Independence[int]]]] = {
            "all": implied_independences,
            "local": local_relations,
            "sorted": sorted_relations,
        }
        statements = source[relations or "all"](dag)
        if latex:
            return models_latex.independences_latex(dag, statements)
        return models.independence_lines(dag, statements, output_format)
    if view == "--members":
        return models.member_lines(dag, output_format)
    if view == "--v-structures":
        return models_latex.v_structures_latex(dag) if latex else models.v_structure_lines(dag, output_format)
    model = ModelClass(dag)
    if view == "--cpdag":
        return [_written(model.cpdag, output_format)]
    if latex:
        return models_latex.model_latex(model)
    return [models.model_json(model)] if output_format == "json" else models.model_text(model)


def _written(graph: Graph, output_format: str) -> str:
    if output_format in _DRAWINGS:
        from dagiso_cli.reports.drawing.svg import svg_graph
        from dagiso_cli.reports.drawing.tikz import tikz_graph

        return (svg_graph if output_format == "svg" else tikz_graph)(graph).rstrip("\n")
    from dagiso_cli.reports.graph_formats import graph_text

    return graph_text(graph, output_format)
