"""A whole census: its units computed here or on a cluster, recorded, and checked against the formulas."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from dagiso_cli.census.batch import Batch, MixedBatch
from dagiso_cli.census.checkpoint import Checkpoint, UnitResult, open_checkpoint
from dagiso_cli.census.family import Family, Method
from dagiso_cli.census.mixed_class import AnyClass
from dagiso_cli.census.units import unit_batches, unit_count
from dagiso_cli.census.workers import spread


class Listing(NamedTuple):
    """A format: its name, and a picklable function that writes a batch."""

    name: str
    write: Callable[[Batch | MixedBatch], str]


class Progress(NamedTuple):
    """The totals after a unit, and that unit's output."""

    units: int
    classes: int
    labelled_models: int
    output: str


@dataclass(frozen=True)
class Census:
    """All that the output depends on. With no listing, the classes are only counted."""

    family: Family
    method: Method = "exact"
    listing: Listing | None = None

    def __post_init__(self) -> None:
        self.family.check_enumerable(self.method)

    @property
    def units(self) -> int:
        return unit_count(self.family, self.method)

    def run(
        self, jobs: int = 1, cluster: str | None = None, checkpoint: str | None = None
    ) -> Generator[Progress]:
        """Every unit in order, those in the checkpoint first."""
        request = self.request(self.listing.name if self.listing else "count")
        classes = labelled_models = 0
        with (
            open_checkpoint(checkpoint, request) as record,
            closing(self._results(jobs, cluster, record)) as run,
        ):
            for done, result in enumerate(run, 1):
                classes += result.classes
                labelled_models += result.labelled_models
                yield Progress(done, classes, labelled_models, result.output)
        self._verify(classes, labelled_models)

    def classes(self, jobs: int = 1, cluster: str | None = None) -> tuple[list[AnyClass], int]:
        """All the classes at once, for a drawing or a table, and the number of labelled models."""
        with closing(spread(self._batches, range(self.units), jobs, cluster)) as units:
            batches = list(chain.from_iterable(units))
        classes = [found for batch in batches for found in batch.classes()]
        labelled_models = sum(batch.totals()[1] for batch in batches)
        self._verify(len(classes), labelled_models)
        return classes, labelled_models

    def unit(self, unit: int) -> UnitResult:
        """One unit, computed in this process."""
        classes, labelled_models, texts = 0, 0, []
        for batch in unit_batches(self.family, self.method, unit):
            count, labelled = batch.totals()
            classes += count
            labelled_models += labelled
            if self.listing:
                texts.append(self.listing.write(batch))
        return UnitResult(classes, labelled_models, "".join(texts))

    def request(self, output: str) -> dict[str, object]:
        """What a checkpoint must agree with."""
        family = self.family
        return {
            "family": family.kind,
            "nodes": family.n,
            "connected": family.connected,
            "edges": None if family.edges is None else family.edge_counts,
            "method": self.method,
            "output": output,
            "ideals": False,
        }

    def _batches(self, unit: int) -> list[Batch | MixedBatch]:
        return list(unit_batches(self.family, self.method, unit))

    def _results(self, jobs: int, cluster: str | None, record: Checkpoint | None) -> Generator[UnitResult]:
        finished = len(record.units) if record else 0
        if record:
            yield from map(record.unit, range(finished))
        with closing(spread(self.unit, range(finished, self.units), jobs, cluster)) as results:
            for result in results:
                if record:
                    record.add_unit(result)
                yield result

    def _verify(self, classes: int, labelled_models: int) -> None:
        if not self.family.is_mixed:  # Each of those units holds its own classes of DAGs to the formulas.
            self.family.verify(classes, labelled_models)
