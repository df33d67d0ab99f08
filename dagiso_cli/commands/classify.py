"""`dagiso classify`"""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

import click

from dagiso_cli.commands.graphs import GraphReader, reading_options
from dagiso_cli.commands.output import format_option

if TYPE_CHECKING:
    from dagiso_cli.census.family import Method

_DRAWINGS = "--format html", "--format svg", "--format tikz"

# Each option, those that it cannot go with, and why.
_CONFLICTS = (
    ("--trees", ("--dags", "FILE"), "give one of --trees N, --dags N and FILE..."),
    ("--dags", ("FILE",), "give one of --trees N, --dags N and FILE..."),
    ("--trees", ("--connected", "--edges"), "a tree is connected and has N - 1 edges"),
    ("FILE", ("--connected", "--edges"), "it filters --dags only"),
    ("FILE", ("--check", "--checkpoint", "--cluster"), "it is for a census by --trees or --dags"),
    ("--trees", ("--from", "--transpose", "--pdag"), "no file is read"),
    ("--dags", ("--from", "--transpose", "--pdag"), "no file is read"),
    ("--count", ("--ideals",), "a count is one integer"),
    ("--cluster", ("--jobs",), "the cluster's workers do the work"),
    ("--ideals", ("--format d6", "--format svg", "--format tikz"), "use text, json or html"),
    ("--checkpoint", _DRAWINGS, "use text, json or d6"),
    ("--cluster", _DRAWINGS, "use text, json or d6"),
)


def _edge_range(ctx: click.Context, _: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]{1,9})(?:(?:-|\.\.|:)([0-9]{1,9}))?", text.strip())
    if not match or not (edges := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise click.BadParameter("give a number such as 4, or a range from low to high such as 3-5.")
    return edges


def _checkpoint_path(ctx: click.Context, _: click.Parameter, path: str | None) -> str | None:
    if path in ("", "-"):
        raise click.BadParameter("give the name of a file.")
    return path


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option("--trees", type=int, metavar="N", help="All polytrees on N nodes: list to 20, count to 2000.")
@click.option("--dags", type=int, metavar="N", help="All DAGs on N nodes: list to 9, count to 14.")
@click.option("--connected", is_flag=True, help="With --dags, only the connected ones.")
@click.option("--edges", metavar="M[-K]", callback=_edge_range, help="With --dags, only M (to K) edges.")
@click.option("--count", is_flag=True, help="Print only the number of classes.")
@click.option("--ideals", is_flag=True, help="Add each class's vanishing ideal (needs Macaulay2).")
@click.option("--check", is_flag=True, help="Show the sum of n!/|Aut| over the classes, on standard error.")
@click.option(
    "--method",
    type=click.Choice(["exact", "random"]),
    default="exact",
    show_default=True,
    help="random is the paper's slow procedure: test pairs over GF(p). It finds the same classes.",
)
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="J", help="Processes to use.  [default: all cores]"
)
@click.option("--cluster", metavar="ADDRESS", help="Run the census on the Dask cluster with this scheduler.")
@click.option(
    "--checkpoint",
    type=click.Path(readable=False),
    callback=_checkpoint_path,
    metavar="FILE",
    help="Record the census here. Run again, it resumes and writes the whole output.",
)
@format_option("d6", "html", "svg", "tikz")
@reading_options
def classify(
    files: tuple[str, ...],
    trees: int | None,
    dags: int | None,
    connected: bool,
    edges: range | None,
    count: bool,
    ideals: bool,
    check: bool,
    method: Method,
    jobs: int | None,
    cluster: str | None,
    checkpoint: str | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """List or count classes of models, or sort your graphs into them.

    Two DAGs are in one class when they are Markov equivalent after some relabelling. Each class is
    written once, with its id and a representative, in an order that no option of speed changes.

    A count of --trees or --dags comes from a formula. With --check, --checkpoint, --cluster or --method
    random, the classes are enumerated instead. Every enumeration is held to the formulas.

    Each FILE, or standard input, holds one graph or one on each line. A bad graph is reported and left
    out, and the exit status is then 2.

    \b
    Examples:
      dagiso classify --trees 5
      dagiso classify --dags 8 --count --check
      dagiso classify --dags 4 --ideals --format html > atlas.html
      dagiso classify 'a->b->c' 'x<-y->z' 'p->q<-r'
    """
    if trees is None and dags is None and not files:
        if not sys.stdin or sys.stdin.isatty():
            raise click.UsageError("Give --trees N, --dags N or graph files.")
        files = ("-",)
    output_format = "count" if count else output_format
    _refuse_conflicts(
        {
            "FILE": files or None,
            "--trees": trees,
            "--dags": dags,
            "--connected": connected,
            "--edges": edges,
            "--count": count,
            "--ideals": ideals,
            "--check": check,
            "--jobs": jobs,
            "--cluster": cluster,
            "--checkpoint": checkpoint,
            "--from": reader.file_format,
            "--transpose": reader.transpose,
            "--pdag": reader.pdag,
            f"--format {output_format}": True,
        }
    )
    from dagiso_cli.census.family import Family
    from dagiso_cli.commands.classes import Output, write_census, write_groups

    output = Output(output_format, ideals, method, jobs)
    if trees is not None:
        write_census(Family("trees", trees), output, check, cluster, checkpoint)
    elif dags is not None:
        write_census(Family("dags", dags, connected, edges), output, check, cluster, checkpoint)
    elif not write_groups(files, reader, output):
        raise click.exceptions.Exit(2)


def _refuse_conflicts(options: dict[str, object]) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for option, others, reason in _CONFLICTS:
        for other in others:
            if {option, other} <= given:
                raise click.UsageError(f"{other} does not go with {option}: {reason}.")
