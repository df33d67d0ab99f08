"""`dagiso rivals`"""

from __future__ import annotations

from itertools import islice

import click

from dagiso_cli import api, commands, reports
from dagiso_cli.commands.data import DataReader, data_options
from dagiso_cli.commands.graphs import (
    GraphReader,
    cyclic_option,
    graph_argument,
    hidden_option,
    reading_options,
)
from dagiso_cli.commands.output import emit, format_option, stream, timeout_option
from dagiso_cli.errors import EngineError, InputError, note

_DRAWINGS = ("svg", "tikz", "html")


@click.command(short_help="Find the graphs that no data can tell from G, and the edges that they share.")
@graph_argument("g")
@click.option("--list", "listing", is_flag=True, help="Print each rival on a line, G and the nearest first.")
@click.option("--limit", type=click.IntRange(1, 10**15), metavar="N", help="List or draw only the first N.")
@click.option("--dags", is_flag=True, help="Keep only the rivals without bidirected edges.")
@click.option(
    "--tiers",
    multiple=True,
    metavar="'A, B < C'",
    help="An order in time: no arrow goes from a later tier to an earlier one. May be repeated.",
)
@click.option(
    "--require", multiple=True, metavar="EDGES", help="Edges that a rival must have: 'a->b, c<->d'."
)
@click.option("--forbid", multiple=True, metavar="EDGES", help="Edges that a rival must not have.")
@click.option(
    "--keep-loadings", is_flag=True, help="Require each arrow from a hidden node to an observed one."
)
@click.option(
    "--data",
    type=click.Path(readable=False, allow_dash=True),
    metavar="DATA",
    help="Fit G to these data, and give the range of an effect over the rivals.",
)
@click.option("--effect", nargs=2, multiple=True, metavar="X Y", help="The total effect of X on Y.")
@data_options
@click.option(
    "--estimator", metavar="ML", help="Use plain maximum likelihood even if the model's script asks for more."
)
@click.option("--exhaustive", is_flag=True, help="Finish the count and the range, however long that takes.")
@timeout_option()
@click.option("--seed", type=int, default=0, metavar="N", help="The seed of the random point.")
@format_option("lavaan", *_DRAWINGS)
@hidden_option
@cyclic_option
@reading_options
def rivals(
    g: str,
    listing: bool,
    limit: int | None,
    dags: bool,
    tiers: tuple[str, ...],
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    keep_loadings: bool,
    data: str | None,
    effect: tuple[tuple[str, str], ...],
    data_reader: DataReader,
    estimator: str | None,
    exhaustive: bool,
    timeout: float | None,
    seed: int,
    output_format: str,
    hidden: tuple[str, ...],
    cyclic: bool,
    reader: GraphReader,
) -> None:
    """Count the rivals of G, and say which edges they all share and what each other edge can be.

    A rival has G's nodes, hidden ones included, and G's equations, so it fits any data exactly as well. It
    has no loop, and at most one edge on each pair. The data can test only an edge that every rival has. If G
    has a bow, a loop or tied parameters, the list may be incomplete, and the output says so.

    The format lavaan lists the rivals. The formats svg, tikz and html draw them on one layout.

    \b
    Examples:
      dagiso rivals 'x->m->y' --tiers 'x < m, y' --list
      dagiso rivals examples/abilities.lav --keep-loadings
      dagiso rivals examples/example2.json --data examples/example2.csv --effect 2 4
    """
    is_list = output_format == "lavaan" or (listing and output_format not in _DRAWINGS)
    if data is None and (effect or estimator or any(data_reader) or data_reader.samples == 0):
        raise click.UsageError("--effect, --estimator and the options for reading data need --data.")
    if data is not None and (is_list or output_format in ("svg", "tikz")):
        raise click.UsageError("--data adds to the summary, so it takes no --list, and text, json or html.")
    if len(effect) > 1:
        raise click.UsageError("rivals takes one --effect at a time.")
    if limit and not (is_list or output_format in _DRAWINGS):
        raise click.UsageError("--limit needs --list or a drawing.")
    if g == data == "-":
        raise InputError("standard input can hold the graph or the data, not both")
    with commands.watchdog.watched(timeout) as budget:
        graph, sample, ends = reader.graph(g, hidden), None, []
        knowledge = api.rivals.knowledge(dags, tiers, require, forbid, keep_loadings)
        if data is not None:
            ends = api.rivals.effect_ends(graph, effect[0] if effect else None, cyclic, estimator)
            budget.reach("reading the data")
            sample = data_reader.sample(data, graph)
        family = api.rivals.Family(graph, knowledge, budget, cyclic, seed, ends)
        if is_list:
            _list(family, limit, output_format)
            return
        failure = None
        try:
            found = api.rivals.summarised(family, exhaustive, sample, ends)
        except EngineError as error:
            if error.partial is None or output_format in _DRAWINGS:
                raise
            found, failure = error.partial, error
        if output_format in _DRAWINGS:
            lines = [_drawing(family, found, limit, output_format)]
        elif output_format == "json":
            lines = [reports.rivals.rivals_json(found)]
        else:
            lines = list(reports.rivals.rivals_text(found))
    emit(lines)
    if failure:
        raise failure


def _list(family: api.rivals.Family, limit: int | None, output_format: str) -> None:
    if family.core.obstacle:
        note(f"the list may be incomplete, because G has {family.core.obstacle}")
    if family.replaced:
        note(f"edges stand for these hidden nodes: {', '.join(family.replaced)}")
    if not family.has_graph:
        note("G itself does not meet the conditions, so it is not listed")
    codes = family.codes()
    stream(reports.rivals.list_lines(family, islice(codes, limit), output_format))
    if limit and next(codes, None) is not None:
        note(f"there are more rivals than these {limit:,}")


def _drawing(
    family: api.rivals.Family, found: api.rivals.Rivals, limit: int | None, output_format: str
) -> str:
    drawing = reports.drawing.rivals
    most = drawing.most_drawn(family.graph)
    if limit and min(limit, found.lower_bound) > most:
        raise InputError(f"--limit: at most {most:,} rivals of this size are drawn; --list gives them all")
    some = list(map(family.rival, islice(family.codes(), min(limit or most, most))))
    if len(some) != found.count:
        note(f"only the first {len(some):,} rivals are drawn")
    family.budget.reach("drawing the rivals")
    writer = {"svg": drawing.rivals_svg, "tikz": drawing.rivals_tikz, "html": drawing.rivals_html}
    return writer[output_format](found, some)
