"""Classes of models as text, JSON and digraph6."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from dagiso_cli.graphs.digraph6 import encode, encode_matrices
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.literal import arrow_literal
from dagiso_cli.reports.text import counted, json_line, printable

if TYPE_CHECKING:
    from dagiso_cli.algebra.ideal import Ideal
    from dagiso_cli.census.batch import Batch
    from dagiso_cli.census.family import Family
    from dagiso_cli.census.grouping import Group
    from dagiso_cli.census.run import Progress


def batch_text(output_format: str, batch: Batch, ideals: Iterator[Ideal] | None) -> str:
    """The lines of some classes of a census."""
    if output_format == "d6":
        return encode_matrices(batch.adjacency)
    from dagiso_cli.graphs.canonical import model_id

    supply: Iterator[Ideal | None] = repeat(None) if ideals is None else ideals
    # zip stops at the last DAG, before it takes an ideal that belongs to the next batch.
    classes = zip(batch.dags(), batch.symmetries.tolist(), supply)
    return "".join(
        _class_text(output_format, model_id(dag), dag, ideal, symmetries=symmetries) + "\n"
        for dag, symmetries, ideal in classes
    )


def group_text(output_format: str, group: Group[str], ideal: Ideal | None) -> str:
    """One class of the user's graphs."""
    if output_format == "d6":
        return encode(group.representative)
    return _class_text(output_format, group.id, group.representative, ideal, members=group.members)


def progress_text(progress: Progress, units: int, classes: int) -> str:
    return f"{progress.classes:,} of {classes:,} classes, unit {progress.units:,} of {units:,}"


def check_text(family: Family, classes: int, labelled_models: int) -> str:
    """What the enumeration found, beside what the formulas give."""
    return (
        f"{family}: {counted(classes, 'class', 'classes')} enumerated, {family.classes} by formula; "
        f"sum of n!/|Aut| = {labelled_models}, labelled models by formula = {family.labelled_models}"
    )


def _class_text(
    output_format: str,
    class_id: str,
    dag: Dag,
    ideal: Ideal | None,
    symmetries: int | None = None,
    members: Sequence[str] = (),
) -> str:
    if output_format == "json":
        record: dict[str, object] = {"id": class_id, "nodes": dag.nodes, "edges": dag.edges}
        record |= {"members": members} if members else {"symmetries": str(symmetries)}
        if ideal:
            record |= {
                "generators": ideal.generators,
                "complete": ideal.complete,
                "dimension": ideal.dimension,
            }
        return json_line(record)
    lines = [f"{class_id}  {arrow_literal(dag)}"]
    if members:
        lines += f"  {counted(len(members), 'member')}", *(f"    {printable(name)}" for name in members)
    if ideal:
        from dagiso_cli.reports.polynomials import text_writer

        partial = "" if ideal.complete else ", not proved to be all"
        lines.append(f"  dimension {ideal.dimension}, {counted(len(ideal.generators), 'generator')}{partial}")
        lines += (f"    {text}" for text in map(text_writer(ideal.ring), ideal.polynomials))
    return "\n".join(lines)
