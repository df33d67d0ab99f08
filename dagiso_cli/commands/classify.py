"""`dagiso classify`"""

from __future__ import annotations

import re
import sys

import click

from dagiso_cli import census, commands
from dagiso_cli.commands.graphs import GraphReader, reading_options
from dagiso_cli.commands.output import format_option

_DRAWINGS = "--format html", "--format svg", "--format tikz"
_READING = "--from", "--transpose", "--pdag"
_KINDS = "--undirected", "--discrete", "--states"
_SOURCES = "--trees N, --dags N, --mixed N"

# Each option, those that it cannot go with, and why.
_CONFLICTS = (
    ("--trees", ("--dags", "--mixed", "FILE"), f"give one of {_SOURCES} and FILE..."),
    ("--dags", ("--mixed", "FILE"), f"give one of {_SOURCES} and FILE..."),
    ("--mixed", ("FILE",), f"give one of {_SOURCES} and FILE..."),
    ("--trees", ("--connected", "--edges"), "a tree is connected and has N - 1 edges"),
    ("FILE", ("--connected", "--edges"), "it filters --dags and --mixed only"),
    ("FILE", ("--check", "--checkpoint", "--cluster"), "it is for a census by --trees, --dags or --mixed"),
    ("--trees", _READING, "no file is read"),
    ("--dags", _READING, "no file is read"),
    ("--mixed", _READING, "no file is read"),
    *(
        (
            census_option,
            ("--equal-variances",),
            "a census is of free graphs; with it every DAG is a class of its own",
        )
        for census_option in ("--trees", "--dags", "--mixed")
    ),
    *(
        (census_option, _KINDS, "a census is of linear Gaussian models")
        for census_option in ("--trees", "--dags", "--mixed")
    ),
    *((kind, ("--ideals",), "run saturate on a graph of each class") for kind in _KINDS),
    *((kind, (*_DRAWINGS, "--format d6"), "use text or json") for kind in _KINDS),
    *((kind, ("--method random",), "that is the paper's procedure for Gaussian DAGs") for kind in _KINDS),
    ("--mixed", ("--format d6",), "digraph6 has no bidirected edges; use text or json"),
    ("--mixed", ("--method random",), "that is the paper's procedure for DAGs"),
    ("--count", ("--ideals", "--order"), "a count is one integer"),
    ("--cluster", ("--jobs",), "the cluster's workers do the work"),
    ("--ideals", ("--format d6", "--format svg", "--format tikz"), "use text, json or html"),
    ("--checkpoint", _DRAWINGS, "use text, json or d6"),
    ("--cluster", _DRAWINGS, "use text, json or d6"),
    ("--equal-variances", (*_DRAWINGS, "--format d6"), "it cannot show a tie; use text or json"),
    ("--equal-variances", ("--explain",), "it takes its reasons from the edges alone"),
)

# Each option, and those of which it needs one.
_NEEDS = (
    ("--bow-free", ("--mixed",)),
    ("--explain", ("--ideals",)),
    ("--hilbert", ("--ideals",)),
    ("--order", ("--format svg", "--format tikz")),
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


def _seconds(ctx: click.Context, _: click.Parameter, seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise click.BadParameter("give a positive number of seconds.")
    return seconds


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option("--trees", type=int, metavar="N", help="All polytrees on N nodes: list to 20, count to 2000.")
@click.option("--dags", type=int, metavar="N", help="All DAGs on N nodes: list to 9, count to 14.")
@click.option("--mixed", type=int, metavar="N", help="All acyclic mixed graphs on N nodes, up to 5.")
@click.option("--bow-free", is_flag=True, help="With --mixed, no pair has both kinds of edge.")
@click.option("--connected", is_flag=True, help="With --dags or --mixed, only the connected ones.")
@click.option(
    "--edges",
    metavar="M[-K]",
    callback=_edge_range,
    help="Likewise, only the classes whose sparsest graph has M (to K) edges.",
)
@click.option("--count", is_flag=True, help="Print only the number of classes.")
@click.option(
    "--ideals",
    is_flag=True,
    help="Add each class's vanishing ideal, and whether it is binomial (needs Macaulay2).",
)
@click.option(
    "--explain", is_flag=True, help="With --ideals, say whether independences, or minors, generate it."
)
@click.option("--hilbert", is_flag=True, help="With --ideals, add its degree and Hilbert numerator.")
@click.option(
    "--timeout",
    type=float,
    metavar="S",
    callback=_seconds,
    help="Seconds for each ideal, and for each step in sorting graphs with hidden variables or constraints."
    " For a census without --ideals, seconds for the whole run.",
)
@click.option("--order", is_flag=True, help="With --format svg or tikz, draw which class lies inside which.")
@click.option("--check", is_flag=True, help="Show the sum of n!/|Aut| over the classes, on standard error.")
@click.option(
    "--method",
    type=click.Choice(["exact", "random"]),
    default="exact",
    show_default=True,
    help="For DAGs, random is the paper's slow procedure: test pairs over GF(p). It finds the same classes.",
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
    mixed: int | None,
    bow_free: bool,
    connected: bool,
    edges: range | None,
    count: bool,
    ideals: bool,
    explain: bool,
    hilbert: bool,
    timeout: float | None,
    order: bool,
    check: bool,
    method: census.family.Method,
    jobs: int | None,
    cluster: str | None,
    checkpoint: str | None,
    output_format: str,
    reader: GraphReader,
) -> None:
    """List or count classes of models, or sort your graphs into them.

    Two graphs are in one class when they have the same equations after some relabelling; for DAGs that is
    Markov equivalence up to relabelling. Each class is written once, with its id and a representative, in an
    order that no option of speed changes. With hidden variables or with fixed or tied parameters, models are
    linear and Gaussian, classes rest on random points, and inequalities are not compared; iso does that.

    Your own graphs may be read with --undirected, or with --discrete if they have no hidden nodes.

    A count of --trees or --dags comes from a formula. With --check, --checkpoint, --cluster or --method
    random, the classes are enumerated instead. Every enumeration is held to the formulas.

    An ideal that runs out of time or memory is marked as partial. The others go on, the exit status is 3,
    and a checkpoint leaves that ideal to be tried again.

    Each FILE, or standard input, holds one graph or one on each line. A bad graph is reported and left
    out, and the exit status is then 2.

    \b
    Examples:
      dagiso classify --trees 5
      dagiso classify --dags 8 --count --check
      dagiso classify --mixed 4 --bow-free --format json
      dagiso classify --dags 4 --ideals --explain --format html > atlas.html
      dagiso classify 'a->b->c' 'p->q<-r' 'x<->y<->z'
    """
    if trees is None and dags is None and mixed is None and not files:
        if not sys.stdin or sys.stdin.isatty():
            raise click.UsageError(f"Give {_SOURCES} or graph files.")
        files = ("-",)
    output_format = "count" if count else output_format
    _refuse_conflicts(
        {
            "FILE": files or None,
            "--trees": trees,
            "--dags": dags,
            "--mixed": mixed,
            "--bow-free": bow_free,
            "--connected": connected,
            "--edges": edges,
            "--count": count,
            "--ideals": ideals,
            "--explain": explain,
            "--hilbert": hilbert,
            "--timeout": timeout,
            "--order": order,
            "--check": check,
            "--jobs": jobs,
            "--cluster": cluster,
            "--checkpoint": checkpoint,
            "--from": reader.file_format,
            "--transpose": reader.transpose,
            "--pdag": reader.pdag,
            "--equal-variances": reader.equal_variances,
            "--undirected": reader.undirected,
            "--discrete": reader.discrete,
            "--states": reader.states,
            f"--format {output_format}": True,
            f"--method {method}": True,
        }
    )
    table = census.ideal_table.IdealTable(explain, hilbert, timeout) if ideals else None
    job = commands.classes.Job(output_format, table, order, method, jobs, cluster, checkpoint)
    family = census.family.Family
    if trees is not None:
        job.write_census(family("trees", trees), check, timeout)
    elif dags is not None:
        job.write_census(family("dags", dags, connected, edges), check, timeout)
    elif mixed is not None:
        job.write_census(family("bow-free" if bow_free else "mixed", mixed, connected, edges), check, timeout)
    elif not job.write_groups(files, reader, timeout):
        raise click.exceptions.Exit(2)


def _refuse_conflicts(options: dict[str, object]) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for option, others, reason in _CONFLICTS:
        for other in others:
            if {option, other} <= given:
                raise click.UsageError(f"{other} does not go with {option}: {reason}.")
    for option, others in _NEEDS:
        if option in given and given.isdisjoint(others):
            raise click.UsageError(f"{option} needs {' or '.join(others)}.")
