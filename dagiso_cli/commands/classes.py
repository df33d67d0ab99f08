"""Carrying out `dagiso classify`, once its options are known to agree."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, repeat
from math import factorial
from typing import TYPE_CHECKING, NamedTuple

import click

from dagiso_cli.commands.output import emit
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import as_dag

if TYPE_CHECKING:
    from dagiso_cli.algebra.ideal import Ideal
    from dagiso_cli.census.family import Family, Method
    from dagiso_cli.commands.graphs import GraphReader
    from dagiso_cli.graphs.graph import Dag
    from dagiso_cli.graphs.model_class import ModelClass


class Output(NamedTuple):
    """What to write and how to work it out. The format of a count is `count`."""

    format: str
    ideals: bool
    method: Method
    jobs: int | None

    @property
    def drawn(self) -> bool:
        return self.format in ("html", "svg", "tikz")

    @property
    def processes(self) -> int:
        from dagiso_cli.census.workers import available_cores

        return self.jobs or available_cores()


def write_census(
    family: Family, output: Output, check: bool, cluster: str | None, checkpoint: str | None
) -> None:
    """List, count or draw all the classes of a family."""
    enumerated = check or output.method == "random" or cluster is not None or checkpoint is not None
    if output.format == "count" and not enumerated:
        emit([str(family.classes)])
        return
    family.check_enumerable(output.method)
    totals = (
        _draw_census(family, output) if output.drawn else _run_census(family, output, cluster, checkpoint)
    )
    if check:
        from dagiso_cli.reports.classes import check_text

        sys.stdout.flush()
        click.echo(check_text(family, *totals), err=True)


def write_groups(files: Sequence[str], reader: GraphReader, output: Output) -> bool:
    """Sort the graphs into classes, and say whether every one could be read."""
    from dagiso_cli.census.grouping import group
    from dagiso_cli.graphs.model_class import ModelClass
    from dagiso_cli.reports.classes import group_text
    from dagiso_cli.reports.progress import progress_line
    from dagiso_cli.reports.text import printable

    # The graphs hold no cycles, and searching them for some took a third of the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    bad = 0

    def good_graphs(show: Callable[[str], None]) -> Iterator[tuple[str, Dag]]:
        nonlocal bad
        for number, (place, graph) in enumerate(chain.from_iterable(map(reader.batch, files)), 1):
            try:
                if isinstance(graph, InputError):
                    raise graph
                yield place, as_dag(graph)
            except InputError as error:
                bad += 1
                click.echo(f"dagiso: {printable(str(error))} (left out)", err=True)
            if number % 500 == 0:
                show(f"{number:,} graphs")

    with progress_line() as show:
        groups = group(good_graphs(show), output.method, output.processes)
    dags = [found.representative for found in groups]
    if not groups:
        return False
    if output.format == "count":
        emit([str(len(groups))])
    elif output.drawn:
        title = "Classes of the given graphs" + (f", less {bad} that could not be read" if bad else "")
        _draw(title, list(map(ModelClass, dags)), output, [found.members for found in groups])
    else:
        ideals = _ideals(dags, output) or repeat(None)
        emit(group_text(output.format, found, ideal) for found, ideal in zip(groups, ideals))
    return not bad


def _run_census(
    family: Family, output: Output, cluster: str | None, checkpoint: str | None
) -> tuple[int, int]:
    from dagiso_cli.census.run import Census, Listing
    from dagiso_cli.reports.classes import batch_text, progress_text
    from dagiso_cli.reports.progress import progress_line

    listing = None if output.format == "count" else Listing(output.format, partial(batch_text, output.format))
    census = Census(family, output.method, listing, output.ideals)
    # A listing on the terminal is its own progress, and the line would tear it.
    quiet = listing and sys.stdout.isatty()
    totals = 0, 0
    with progress_line() as show, closing(census.run(output.processes, cluster, checkpoint)) as run:
        for progress in run:
            sys.stdout.write(progress.output)
            totals = progress.classes, progress.labelled_models
            if not quiet:
                show(progress_text(progress, census.units, family.classes))
    if not listing:
        emit([str(totals[0])])
    return totals


def _draw_census(family: Family, output: Output) -> tuple[int, int]:
    from dagiso_cli.api.classes import classes_of
    from dagiso_cli.reports.drawing.limits import MAX_DRAWN_CLASSES

    if not family.classes:
        raise InputError(f"{family}: no classes to draw; choose other --edges")
    if family.classes > MAX_DRAWN_CLASSES:
        raise InputError(
            f"{family}: {family.classes:,} classes, and the limit for a drawing is {MAX_DRAWN_CLASSES:,}; "
            "ask for fewer, or use --format json"
        )
    classes = list(classes_of(family, output.method))
    totals = len(classes), sum(factorial(family.n) // found.symmetries for found in classes)
    family.verify(*totals)
    _draw(f"Classes of {family}", classes, output)
    return totals


def _draw(
    title: str, classes: Sequence[ModelClass], output: Output, members: Sequence[Sequence[str]] | None = None
) -> None:
    if output.format == "svg":
        from dagiso_cli.reports.drawing.svg import svg_sheet

        emit([svg_sheet(classes)])
    elif output.format == "tikz":
        from dagiso_cli.reports.drawing.tikz import tikz_sheet

        emit([tikz_sheet(classes)])
    else:
        from dagiso_cli.reports.drawing.atlas import atlas_html
        from dagiso_cli.reports.drawing.limits import check_sheet

        dags = [found.dag for found in classes]
        check_sheet(dags)  # Before the ideals, which may take minutes.
        emit([atlas_html(title, classes, _ideals(dags, output), members)])


def _ideals(dags: Sequence[Dag], output: Output) -> list[Ideal] | None:
    if not output.ideals:
        return None
    from dagiso_cli.algebra.vanishing import vanishing_ideals
    from dagiso_cli.reports.progress import progress_line

    ideals: list[Ideal] = []
    jobs = min(output.processes, len(dags))
    with progress_line() as show, closing(vanishing_ideals(dags, jobs)) as computed:
        for ideal in computed:
            ideals.append(ideal)
            show(f"{len(ideals):,} of {len(dags):,} ideals")
    return ideals
