"""The ideals of many classes, each with a time limit of its own."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from dagiso_cli import census, ideals
from dagiso_cli.budget import Budget, default_memory, in_force
from dagiso_cli.census.workers import spread
from dagiso_cli.graphs.graph import Graph
from dagiso_cli.models.kinds import AnyKind, model_of
from dagiso_cli.models.linear.model import LinearModel

MAX_IDEALS = 120_000
_AHEAD = 2500  # Classes for each worker, so that it has work while another's class is slow.


class Row(NamedTuple):
    text: str
    shortfall: str | None = None
    """Why the row is partial, if it is."""


class IdealTable(NamedTuple):
    """What to find out about each ideal, and the seconds allowed for it."""

    explain: bool = False
    hilbert: bool = False
    timeout: float | None = None

    @property
    def columns(self) -> list[str]:
        """The attributes of an `Ideal` that each row has. One that was not reached is None."""
        explained = ["generated_by_independences", "generated_by_minors"] * self.explain
        return ["binomial", *explained, *["degree", "hilbert_numerator"] * self.hilbert]

    def computed(
        self, graphs: Sequence[Graph], jobs: int, cluster: str | None = None
    ) -> Generator[ideals.ideal.Ideal]:
        """The ideals in order. One that ran out of time or memory has a `shortfall`."""
        sharing = 1 if cluster else min(jobs, len(graphs))
        return spread(partial(self._ideal, sharing), graphs, jobs, cluster, _AHEAD)

    def rows(
        self,
        graphs: dict[int, Graph],
        write: Callable[[int, ideals.ideal.Ideal], str],
        jobs: int,
        cluster: str | None,
        record: census.checkpoint.Checkpoint | None,
    ) -> Generator[Row]:
        """The classes of these numbers, as `write` gives them. A partial row is not recorded as done."""
        missing = [graph for number, graph in graphs.items() if not record or number not in record.classes]
        with closing(self.computed(missing, jobs, cluster)) as found:
            for number in graphs:
                if record and number in record.classes:
                    yield Row(record.row(number))
                    continue
                ideal = next(found)
                row = Row(write(number, ideal), ideal.shortfall)
                if record and not row.shortfall:
                    record.add_row(number, row.text)
                yield row

    def _ideal(self, processes: int, graph: Graph) -> ideals.ideal.Ideal:
        model: AnyKind = model_of(graph)
        # A DAG's ideal costs far less than the same ideal with hidden variables.
        if (
            isinstance(model, LinearModel)
            and not model.dag
            and (dag := census.recognition.equivalent_dag(model))
        ):
            model = LinearModel(dag)
        budget = Budget(self.timeout, default_memory(processes))
        budget.has_memory_option = False  # The cap is this process's share, and `classify` has no --memory.
        with in_force(budget):
            ideal = ideals.batch.ideal_so_far(model, budget, self.explain, self.hilbert)
        _ = ideal.binomial, ideal.generators  # Cached here, or the one process that writes would do it all.
        return ideal
