"""A whole census: its units computed here or on a cluster, recorded, and checked against the formulas."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import tee
from typing import TYPE_CHECKING, NamedTuple

from dagiso_cli.census.batch import Batch
from dagiso_cli.census.checkpoint import Checkpoint, UnitResult, open_checkpoint
from dagiso_cli.census.family import Family, Method
from dagiso_cli.census.units import unit_batches, unit_count
from dagiso_cli.census.workers import parallel_map
from dagiso_cli.errors import InputError

if TYPE_CHECKING:
    from dagiso_cli.algebra.ideal import Ideal

MAX_IDEALS = 120_000


class Listing(NamedTuple):
    """A format: its name, and a picklable function that writes a batch, taking an ideal for each class."""

    name: str
    write: Callable[[Batch, Iterator[Ideal] | None], str]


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
    ideals: bool = False

    def __post_init__(self) -> None:
        self.family.check_enumerable(self.method)
        if self.ideals and self.family.classes > MAX_IDEALS:
            raise InputError(
                f"{self.family}: {self.family.classes:,} classes, and the limit for --ideals is "
                f"{MAX_IDEALS:,}; ask for fewer"
            )

    @property
    def units(self) -> int:
        return unit_count(self.family, self.method)

    def run(
        self, jobs: int = 1, cluster: str | None = None, checkpoint: str | None = None
    ) -> Generator[Progress]:
        """Every unit in order, those in the checkpoint first."""
        opened = nullcontext() if checkpoint is None else open_checkpoint(checkpoint, self._request())
        classes = labelled_models = 0
        with opened as record, closing(self._results(jobs, cluster, record)) as results:
            for done, result in enumerate(results, 1):
                classes += result.classes
                labelled_models += result.labelled_models
                yield Progress(done, classes, labelled_models, result.output)
        self.family.verify(classes, labelled_models)

    def unit(self, unit: int) -> UnitResult:
        """One unit, computed in this process."""
        if self.ideals:
            (result,) = self._with_ideals([unit], 1)
            return result
        return self._result(unit_batches(self.family, self.method, unit), None)

    def _results(self, jobs: int, cluster: str | None, record: Checkpoint | None) -> Generator[UnitResult]:
        if record:
            yield from record.results()
        remaining = range(record.finished if record else 0, self.units)
        with closing(self._computed(remaining, jobs, cluster)) as results:
            for result in results:
                if record:
                    record.append(result)
                yield result

    def _computed(self, units: range, jobs: int, cluster: str | None) -> Generator[UnitResult]:
        if cluster is not None and units:
            from dagiso_cli.census.cluster import cluster_map

            return cluster_map(self.unit, units, cluster)
        if self.ideals and units:
            return self._with_ideals(units, min(jobs, self.family.classes or 1))
        return parallel_map(self.unit, units, jobs)

    def _with_ideals(self, units: Iterable[int], jobs: int) -> Generator[UnitResult]:
        """The same Macaulay2 processes serve all the units, since starting one costs more than most do."""
        from dagiso_cli.algebra.vanishing import vanishing_ideals

        ahead, behind = tee(list(unit_batches(self.family, self.method, unit)) for unit in units)
        dags = (dag for batches in ahead for batch in batches for dag in batch.dags())
        with closing(vanishing_ideals(dags, jobs)) as ideals:
            for batches in behind:
                yield self._result(batches, ideals)

    def _result(self, batches: Iterable[Batch], ideals: Iterator[Ideal] | None) -> UnitResult:
        classes, labelled, texts = 0, 0, []
        for batch in batches:
            classes += len(batch.symmetries)
            labelled += batch.labelled_models()
            if self.listing:
                texts.append(self.listing.write(batch, ideals))
        return UnitResult(classes, labelled, "".join(texts))

    def _request(self) -> dict[str, object]:
        family = self.family
        return {
            "family": family.kind,
            "nodes": family.n,
            "connected": family.connected,
            "edges": None if family.edges is None else family.edge_counts,
            "method": self.method,
            "output": self.listing.name if self.listing else "count",
            "ideals": self.ideals,
        }
