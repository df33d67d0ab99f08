"""Every command, through the CLI and the API, at a usual size and at ten times that.

Size is that of the input, or of the output where that is what grows.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import dagiso_cli
from benchmarks.command_inputs import inputs
from benchmarks.harness import DAGISO, Run, print_table, timed

ALGEBRA = "text json latex m2 singular sympy"
BLOCK = ",".join(f"{a}->{b}" for a, b in combinations("abcdefgh", 2))
FIT = "fit({0!r}, read_data({0!r}+'.csv', {0!r}), "
# The command line, its formats, and the same through the API. {} is the input.
CASES = [
    ("ideal {}", "sparse", "text json latex", "relations_ideal(read_graph({!r}))"),
    ("saturate {}", "ring", "text json latex", "vanishing_ideal(read_graph({!r}))"),
    ("saturate {}", "chain", ALGEBRA, "vanishing_ideal(read_graph({!r}))"),
    ("saturate {} --explain", "chain", "latex", "vanishing_ideal(read_graph({!r}), explain=True)"),
    ("saturate {} --correlation", "ring", "text", ""),
    ("saturate {} --max-degree 2", "sparse", "text", "vanishing_ideal(read_graph({!r}), max_degree=2)"),
    ("saturate {}", "few factors", ALGEBRA, "vanishing_ideal({!r})"),
    ("saturate {} --hilbert", "ring", "text", "vanishing_ideal({!r}, hilbert=True)"),
    ("decompose {}", "short chain", "text json latex", "primary_decomposition(read_graph({!r}))"),
    ("iso {0} {0}", "large", "text json", "compare(read_graph({0!r}), read_graph({0!r}))"),
    ("show {}", "large", "text json dot dagitty", "model_id(read_graph({!r}))"),
    ("show {}", "sparse", "d6 svg tikz", ""),
    ("show {}", "factors", "text json latex lavaan", "model_of({!r}).dimension"),
    ("show {} --parametrization", "factors", "text json latex", "parametrization({!r})"),
    (
        "show {} --implied --relations minimal",
        "sparse mixed",
        "text",
        "list(implied_independences({!r}, 'minimal'))",
    ),
    ("holds {} cov(x0,x4)*cov(x1,x5)=cov(x0,x5)*cov(x1,x4)", "factors", "text", "holds({!r}, 'x0 _||_ x4')"),
    ("iso {0} {0}.renamed", "factors", "text", "compare({0!r}, {0!r} + '.renamed')"),
    ("identify {}", "factors", "text", "identify({!r})"),
    ("identify {}", "mixed", "text", "identify({!r})"),
    ("classify --mixed {} --bow-free", "mixed census", "html", "list(mixed_classes({}, True))"),
    ("classify {}", "batch", "text json", "classify(open({!r}))"),
    ("classify --trees {}", "trees", "text json d6", "sum(1 for _ in tree_classes({}))"),
    ("classify --dags {}", "dags", "json svg html", "sum(1 for _ in dag_classes({}))"),
    (
        "fit {0}.json {0}.csv",
        "data",
        "text json latex",
        "g = read_graph({0!r}+'.json'); fit(g, read_data({0!r}+'.csv', g))",
    ),
    (
        "fit {0} {0}.csv --against {0}.crossed",
        "factors",
        "text json latex",
        "fit({0!r}, read_data({0!r}+'.csv', {0!r}), against={0!r}+'.crossed')",
    ),
    ("rivals {}", "factors", "text svg html", "rivals({!r})"),
    ("rivals {}", "few paths", "text", "rivals({!r})"),
    ("rivals {} --dags", "paths", "text", "rivals({!r}, dags=True)"),
    (
        f"rivals {BLOCK} --list --limit {{}}",
        "limit",
        "text json lavaan",
        f"list(zip(range({{}}), rivals({BLOCK!r})))",
    ),
    (
        "rivals {0} --data {0}.csv --effect f0 f2",
        "factors",
        "text",
        "rivals({0!r}, data=read_data({0!r}+'.csv', {0!r}), effect=('f0', 'f2'))",
    ),
    ("identify {}.bows --effect 1 2", "paths", "text json latex", "identify({!r}+'.bows', effects=[(1, 2)])"),
    ("identify {}.bows --formulas", "paths", "text json latex", "identify({!r}+'.bows', formulas=True)"),
    ("identify {}.tied --formulas", "factors", "text", "identify({!r}+'.tied', formulas=True)"),
    ("identify {}.bows --equal-variances", "paths", "text", "identify({!r}+'.bows', equal_variances=True)"),
    ("fit {0} {0}.csv --effect 1 2", "paths", "text", FIT + "effects=[(1, 2)])"),
    ("fit {0} {0}.csv --suggest", "paths", "text", FIT + "suggest=True)"),
    ("fit {0} {0}.csv --suggest", "factors", "text", FIT + "suggest=True)"),
    ("fit {0} {0}.csv", "factors", "svg tikz", FIT + ")._repr_svg_()"),
    ("fit {0} {0}.csv --equal-variances", "paths", "text", FIT + "equal_variances=True)"),
    ("fit {0} {0}.csv --undirected", "ladder", "text", FIT + "undirected=True)"),
    *(
        (f"fit {{0}}.json {{0}}.{kind}", "data", "text", f"read_data({{0!r}}+'.{kind}', {{0!r}}+'.json')")
        for kind in ("sav", "dta", "xlsx")
    ),
    ("show {}:m7", "script", "text", "read_graph({!r}+':m7')"),
    ("show {}", "factors", "svg tikz", "read_graph({!r})._repr_svg_()"),
    ("show {}.tied", "factors", "text lavaan", "model_of({!r}+'.tied').dimension"),
    ("show {} --discrete", "paths", "text", "model_of({!r}, discrete=True).dimension"),
    ("show {} --undirected --ml-degree", "ladder", "text", "ml_degree({!r}, undirected=True)"),
    ("iso {0} {0}.tied", "factors", "text", "compare({0!r}, {0!r}+'.tied')"),
    (
        "iso {0} {0}.renamed --undirected",
        "ladder",
        "text",
        "compare({0!r}, {0!r}+'.renamed', undirected=True)",
    ),
    (
        "holds {} P(1=1,2=1)=P(1=1)*P(2=1) --discrete",
        "paths",
        "text",
        "holds({!r}, 'P(1=1)=P(2=1)', discrete=True)",
    ),
    ("saturate {} --undirected", "cycle", "text", "vanishing_ideal({!r}, undirected=True)"),
    ("saturate {} --discrete", "binary chain", "text", "vanishing_ideal({!r}, discrete=True)"),
    ("saturate {} --equal-variances", "short chain", "text", "vanishing_ideal({!r}, equal_variances=True)"),
]


def _times(runs: list[Run]) -> str:
    # A model may be rejected by chance, which is status 1.
    return "; ".join(f"{run.seconds:.2f}" if run.status in (0, 1) else "failed" for run in runs)


def rows(folder: Path) -> Iterator[list[object]]:
    arguments = inputs(folder)
    for line, kind, formats, call in CASES:
        sizes, paths = zip(*arguments[kind])
        commands = {
            name: [
                [DAGISO, *(word.format(path) for word in line.split()), "--format", name] for path in paths
            ]
            for name in formats.split()
        }
        # Only the format that is slowest at the larger size is run at the usual one.
        large = {name: timed(both[1], 60) for name, both in commands.items()}
        failed = [name for name, run in large.items() if run.status not in (0, 1)]
        slowest = max(failed or large, key=lambda name: large[name].seconds)
        runs = [timed(commands[slowest][0], 60), large[slowest]]
        peak = max(run.peak_mb for run in (*runs, *large.values()))
        through_api: list[Run] = []
        if call:
            names = "from dagiso_cli import " + ", ".join(_names(call))
            programs = ([sys.executable, "-c", f"{names}\n{call.format(path)}"] for path in paths)
            through_api = [timed(program, 60) for program in programs]
            if any(run.status for run in through_api):
                raise AssertionError(f"{call} failed")
        yield [
            _label(line),
            "; ".join(sizes),
            f"{slowest}: {_times(runs)}",
            _times(through_api),
            round(peak),
        ]


def _label(line: str) -> str:
    """The command without its inputs, but with the ending that tells one kind of file from another."""
    words = (re.sub(r"\{0?\}(\.json|\.csv|\.renamed|\.crossed)?", "", word) for word in line.split())
    return "`" + " ".join(word for word in words if word and not re.search(r"\(|->", word)) + "`"


def _names(call: str) -> list[str]:
    return [name for name in dagiso_cli.__all__ if f"{name}(" in call]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Command", "Usual; tenfold", "Slowest format, s", "API, s", "Peak MB"], rows(Path(folder))
        )


if __name__ == "__main__":
    main()
