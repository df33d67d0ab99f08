"""Carrying out `dagiso classify`, once its options are known to agree."""

from __future__ import annotations

import gc
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias

import click

from dagiso_cli import api, census, commands, exact, graphs, ideals, models, reports
from dagiso_cli.budget import Budget, in_force
from dagiso_cli.census.family import Family, Method
from dagiso_cli.census.mixed_class import AnyClass
from dagiso_cli.census.representatives import drawn_class
from dagiso_cli.commands.graphs import GraphReader
from dagiso_cli.commands.output import emit, stream
from dagiso_cli.errors import EngineError, InputError, note
from dagiso_cli.graphs.graph import Dag, Graph

Member: TypeAlias = tuple[str, Graph]

_DRAWINGS = "html", "svg", "tikz"


class Job(NamedTuple):
    """What to write and how to work it out. The format of a count is `count`."""

    format: str
    table: census.ideal_table.IdealTable | None
    order: bool
    method: Method
    jobs: int | None
    cluster: str | None
    checkpoint: str | None

    @property
    def processes(self) -> int:
        return self.jobs or census.workers.available_cores()

    def write_census(self, family: Family, check: bool, timeout: float | None) -> None:
        """List, count or draw all the classes of a family. A table of ideals applies the timeout to each."""
        if timeout is None or self.table:
            self._write_census(family, check)
            return
        with commands.watchdog.enforced(Budget(timeout)) as budget, in_force(budget):
            budget.reach("taking the census, so any output is incomplete")
            self._write_census(family, check)

    def _write_census(self, family: Family, check: bool) -> None:
        by_formula = self.method == "exact" and self.cluster is None and self.checkpoint is None
        if self.format == "count" and by_formula and not (check or family.is_mixed):
            emit([str(family.classes)])
            return
        self._check_size(family)
        if self.checkpoint:
            _refuse_output_into(self.checkpoint, "the checkpoint")
        shortfalls: list[str] = []
        if self.table or self.format in _DRAWINGS:
            run = census.run.Census(family, self.method)
            with reports.progress.progress_line() as show:
                show("finding the classes")
                classes, labelled_models = run.classes(self.processes, self.cluster)
                show(f"working on {len(classes):,} classes")
                with census.checkpoint.open_checkpoint(self.checkpoint, self._request(run)) as record:
                    shortfalls = self._write(f"Classes of {family}", classes, None, record)
            totals = len(classes), labelled_models
        else:
            totals = self._stream(family)
        sys.stdout.flush()
        if family.is_mixed:
            note(reports.classes.CAVEAT)
        if check:
            click.echo(reports.classes.check_text(family, *totals), err=True)
        _report(shortfalls, totals[0])

    def write_groups(self, files: Sequence[str], reader: GraphReader, timeout: float | None) -> bool:
        """Sort the graphs into classes, and say whether every one could be read."""
        for path in files:
            _refuse_output_into(path, "an input")
        # DAGs hold no reference cycles, and searching them for some took a third of the time.
        gc.disable()
        click.get_current_context().call_on_close(gc.enable)
        left_out: list[str] = []
        hidden, is_drawn = False, self.format in _DRAWINGS

        def members(show: Callable[[str], None]) -> Iterator[tuple[tuple[str, Graph | None], Graph]]:
            nonlocal hidden
            for number, (place, found) in enumerate(chain.from_iterable(map(reader.batch, files)), 1):
                try:
                    graph = self._accepted(found)
                except InputError as error:
                    left_out.append(str(error) if _names(str(error), place) else f"{place}: {error}")
                    click.echo(f"dagiso: {reports.text.printable(str(error))} (left out)", err=True)
                else:
                    if not isinstance(graph, Dag):
                        hidden |= not reports.classes.is_exact(graph)
                        gc.enable()
                    # Only a drawing needs every graph, and a large batch would fill the memory.
                    yield (place, graph if is_drawn else None), graph
                if number % 500 == 0:
                    show(f"{number:,} graphs")

        with reports.progress.progress_line() as show:
            show("sorting the graphs")
            groups = census.grouping.group(members(show), self.method, self.processes, timeout)
        if not groups:
            return False
        shortfalls: list[str] = []
        if self.format == "count":
            emit([str(len(groups))])
        else:
            with reports.progress.progress_line() as show:
                show(f"working on {len(groups):,} classes")
                named = [[(place, graph or g.representative) for place, graph in g.members] for g in groups]
                classes = [
                    drawn_class(found.id, (graph for _, graph in some)) if is_drawn else found.as_class()
                    for found, some in zip(groups, named)
                ]
                shortfalls = self._write("Classes of the given graphs", classes, named, None, left_out)
        if hidden:
            sys.stdout.flush()
            note(reports.classes.CAVEAT)
        _report(shortfalls, len(groups))
        return not left_out

    def _accepted(self, found: Graph | InputError) -> Graph:
        if isinstance(found, InputError):
            raise found
        if self.table or self.format in _DRAWINGS:
            graphs.directed.linear(found)
        if self.format == "d6":
            return graphs.directed.as_dag(found, "--format d6")
        if self.format in _DRAWINGS:  # Their pictures and their order of inclusion read only the edges.
            graphs.directed.unconstrained(found, f"classify --format {self.format}")
        elif self.table and self.table.explain:
            graphs.directed.unconstrained(found, "--explain")
        return census.grouping.accepted(found)

    def _check_size(self, family: Family) -> None:
        """Refuse before any work. There are too few classes of mixed graphs to meet these limits."""
        family.check_enumerable(self.method)
        limits = [("--ideals", census.ideal_table.MAX_IDEALS, "")] if self.table else []
        if self.format in _DRAWINGS:
            if not family.classes:
                raise InputError(f"{family}: no classes to draw; choose other --edges")
            limits.append(("a drawing", reports.drawing.limits.MAX_DRAWN_CLASSES, ", or use --format json"))
        for purpose, limit, advice in limits:
            if family.classes > limit:
                raise InputError(
                    f"{family}: {family.classes:,} classes, and the limit for {purpose} is {limit:,}; "
                    f"ask for fewer{advice}"
                )

    def _request(self, run: census.run.Census) -> dict[str, object]:
        """The time limit is no part of it, so that a later run may allow more."""
        options = [name for name in ("explain", "hilbert") if getattr(self.table, name, False)]
        return run.request(self.format) | dict.fromkeys(["ideals", *options], True)

    def _stream(self, family: Family) -> tuple[int, int]:
        """A listing or a count, a unit at a time."""
        write = partial(reports.classes.batch_text, self.format)
        listing = None if self.format == "count" else census.run.Listing(self.format, write)
        run = census.run.Census(family, self.method, listing)
        totals = 0, 0
        units = run.run(self.processes, self.cluster, self.checkpoint)
        with reports.progress.progress_line() as show, closing(units):
            for progress in units:
                if listing:
                    reports.progress.give_way()
                print(progress.output, end="", flush=self.checkpoint is not None)
                totals = progress.classes, progress.labelled_models
                show(reports.classes.progress_text(progress, run.units, family))
        if not listing:
            emit([str(totals[0])])
        return totals

    def _write(
        self,
        title: str,
        classes: Sequence[AnyClass],
        members: Sequence[Sequence[Member]] | None,
        record: census.checkpoint.Checkpoint | None,
        left_out: Sequence[str] = (),
    ) -> list[str]:
        """Write classes that are all at hand, and give the cause of each ideal that is partial."""
        drawing = reports.drawing
        if self.format == "html":
            drawing.limits.check_sheet([found.graph for found in classes])  # Before the ideals.
            found = self._ideals(self.table, classes) if self.table else None
            stream([drawing.atlas.atlas_html(title, classes, found, members, left_out)])
            return [ideal.shortfall for ideal in found or () if ideal.shortfall]

        columns = self.table.columns if self.table else []

        def write(number: int, ideal: ideals.ideal.Ideal | None = None) -> str:
            names = [name for name, _ in members[number]] if members else []
            return reports.classes.class_text(self.format, classes[number], names, ideal, columns)

        if self.format == "svg":
            stream([(drawing.svg.svg_order if self.order else drawing.svg.svg_sheet)(classes)])
        elif self.format == "tikz":
            stream([(drawing.tikz.tikz_order if self.order else drawing.tikz.tikz_sheet)(classes)])
        elif not self.table:
            stream(map(write, range(len(classes))))
        else:
            return self._write_table(self.table, [found.graph for found in classes], write, record)
        return []

    def _write_table(
        self,
        table: census.ideal_table.IdealTable,
        representatives: Sequence[Graph],
        write: Callable[[int, ideals.ideal.Ideal], str],
        record: census.checkpoint.Checkpoint | None,
    ) -> list[str]:
        waiting, shortfalls = dict(enumerate(representatives)), []
        # The first release recorded whole units. Their rows lack `binomial`, so they are written anew.
        units = map(record.unit, range(len(record.units))) if record else ()
        stored = (
            row for unit in units for row in reports.classes.stored_generators(self.format, unit.output)
        )
        for number, generators in enumerate(stored):
            stream([write(number, _stored_ideal(waiting.pop(number), generators))])
        rows = table.rows(waiting, write, self.processes, self.cluster, record)
        with reports.progress.progress_line() as show, closing(rows):
            for number, row in zip(waiting, rows):
                reports.progress.give_way()
                print(row.text, flush=True)
                shortfalls += [row.shortfall] if row.shortfall else []
                show(f"{number + 1:,} of {len(representatives):,} ideals")
        return shortfalls

    def _ideals(
        self, table: census.ideal_table.IdealTable, classes: Sequence[AnyClass]
    ) -> list[ideals.ideal.Ideal]:
        done = []
        computed = table.computed([found.graph for found in classes], self.processes)
        with reports.progress.progress_line() as show, closing(computed):
            for ideal in computed:
                done.append(ideal)
                show(f"{len(done):,} of {len(classes):,} ideals")
        return done


def _names(message: str, place: str) -> bool:
    """Whether a message starts with its place. It writes the place `file:3` as `file: line 3`."""
    return message.startswith((f"{place}:", "{}: line {}".format(*place.rpartition(":")[::2])))


def _stored_ideal(graph: Graph, generators: Sequence[str]) -> ideals.ideal.Ideal:
    ring = exact.ring.Ring(graph.nodes)
    return ideals.ideal.Ideal(
        ring,
        tuple(api.claims.as_polynomial(f, ring) for f in generators),
        models.linear.model.LinearModel(graph),
    )


def _report(shortfalls: Sequence[str], classes: int) -> None:
    if shortfalls:
        verb = "is" if len(shortfalls) == 1 else "are"
        raise EngineError(
            f"{len(shortfalls):,} of {classes:,} ideals {verb} partial; the first: {shortfalls[0]}"
        )


def _refuse_output_into(path: str, role: str) -> None:
    for number, name in (1, "output"), (2, "standard error"):
        with suppress(OSError):
            target = os.fstat(number)
            if stat.S_ISREG(target.st_mode) and os.path.samestat(
                target, os.fstat(0) if path == "-" else os.stat(path)
            ):
                raise InputError(f"{path}: is both {role} and the {name}; send the {name} to another file")
