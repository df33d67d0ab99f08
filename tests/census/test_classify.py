"""The command."""

import json
import os
import pty
import random
import subprocess
import sys
from itertools import combinations
from math import factorial
from xml.etree import ElementTree

import pytest
from zoo import all_dags, disguised, random_dag

from dagiso_cli import read_graph
from dagiso_cli.api.classes import classify, dag_classes
from dagiso_cli.census import grouping, workers
from dagiso_cli.commands.main import run
from dagiso_cli.graphs.canonical import model_id
from dagiso_cli.graphs.digraph6 import encode
from dagiso_cli.graphs.graph import Dag
from dagiso_cli.graphs.literal import arrow_literal


def records(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize("method", ["exact", "random"])
def test_the_papers_fourteen_trees_can_be_read_back(command, method):
    lines = [
        line.split("  ") for line in command("classify", "--trees", 5, "--method", method).stdout.splitlines()
    ]
    assert len(dict(lines)) == len(lines) == 14
    assert all(model_id(read_graph(literal)) == class_id for class_id, literal in lines)


def test_arrow_literals_are_the_graph():
    rng = random.Random(5)
    named = Dag([("blood pressure", "a->b"), ("x,y", "a->b")], ["blood pressure", "a->b", "x,y", "alone"])
    for dag in named, *(random_dag(rng, 8, rng.randrange(29)) for _ in range(100)):
        back = read_graph(arrow_literal(dag))
        assert (set(back.nodes), set(back.edges)) == (set(dag.nodes), set(dag.edges))


def test_json_lines_are_input_and_carry_the_check(command):
    listing = command("classify", "--dags", 5, "--format", "json").stdout
    assert sum(factorial(5) // int(record["symmetries"]) for record in records(listing)) == 8782
    again = records(command("classify", "--format", "json", input=listing).stdout)
    assert [r["id"] for r in again] == [r["id"] for r in records(listing)]


def test_the_check_goes_to_standard_error(command):
    result = command("classify", "--dags", 6, "--count", "--check")
    assert result.stdout == "2201\n"
    assert "2201 classes enumerated" in result.stderr
    assert "sum of n!/|Aut| = 1067825" in result.stderr


def test_a_count_by_formula_imports_no_array_library():
    command = [sys.executable, "-X", "importtime", "-m", "dagiso_cli", "classify", "--dags", "8", "--count"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "5903878\n"
    assert not {line.split()[-1] for line in result.stderr.splitlines()} & {"numpy", "igraph", "networkx"}


@pytest.mark.parametrize("method", ["exact", "random"])
def test_all_dags_on_four_nodes_fall_into_twenty_classes(method):
    dags = all_dags(4)
    groups = classify(dags, method)
    assert set(groups) == {c.id for c in dag_classes(4)}
    assert sorted(sum(groups.values(), [])) == list(range(543))  # noqa: RUF017
    assert all(model_id(dags[k]) == class_id for class_id, members in groups.items() for k in members)


def test_large_graphs_are_not_grouped_by_their_digest(monkeypatch):
    rng = random.Random(1)
    g, h = random_dag(rng, 30, 40), random_dag(rng, 30, 41)
    monkeypatch.setattr(grouping, "model_id", lambda *_: "collision")
    assert [found.members for found in grouping.group(enumerate([g, h, disguised(rng, g)]))] == [[0, 2], [1]]


def test_members_are_named_by_place_whatever_the_jobs(command, tmp_path):
    rng = random.Random(2)
    originals = [random_dag(rng, 10, edges) for edges in range(5, 25)]
    path = tmp_path / "graphs.d6"
    path.write_text("".join(encode(disguised(rng, originals[k % 20])) + "\n" for k in range(1200)))
    one, three = (command("classify", path, "--format", "json", "--jobs", jobs).stdout for jobs in (1, 3))
    assert one == three
    assert [r["members"] for r in records(one)] == [
        [f"{path}:{line}" for line in range(k, 1201, 20)] for k in range(1, 21)
    ]


def test_bad_graphs_are_reported_and_the_rest_kept(command, tmp_path):
    path = tmp_path / "graphs.jsonl"
    path.write_text('{"edges": [["a","b"]]}\n{"edges": [["a","b"],["b","a"]]}\n{"edges": [["x","y"]]}\n')
    result = command("classify", path, tmp_path / "missing.json", "p<-q", "--format", "json")
    assert result.returncode == 2
    assert [r["members"] for r in records(result.stdout)] == [[f"{path}:1", f"{path}:3", "p<-q"]]
    cycle, missing = result.stderr.splitlines()
    assert f"{path}: line 2" in cycle
    assert "a -> b -> a" in cycle
    assert "missing.json" in missing


def test_long_literals_that_start_alike_are_told_apart(command):
    start = "->".join(f"variable{k}" for k in range(12))
    given = [f"{start}->x", f"{start}->y"]
    assert records(command("classify", *given, "--format", "json").stdout)[0]["members"] == given
    assert [line.strip() for line in command("classify", *given).stdout.splitlines()[2:]] == given


@pytest.mark.parametrize("source", ["--trees", "--dags"])
def test_the_line_for_one_node_reads_back(command, source):
    class_id, literal = command("classify", source, 1).stdout.split()
    assert command("classify", literal).stdout.split()[:2] == [class_id, literal]


def test_an_input_is_not_appended_to(tmp_path):
    path = tmp_path / "graphs.txt"
    path.write_text("a->b->c\n")
    with path.open("a") as output:
        done = subprocess.run(
            [sys.executable, "-m", "dagiso_cli", "classify", path], stdout=output, stderr=subprocess.PIPE
        )
    assert (done.returncode, path.read_text()) == (2, "a->b->c\n")
    assert b"both an input and the output" in done.stderr


def test_empty_input_is_an_error(command):
    result = command("classify", "--count")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_the_atlas_of_files_has_members_and_ideals(command):
    plain, with_ideals = (
        command("classify", "a->b->c", "first<-second->third", "--format", "html", *more).stdout
        for more in ([], ["--ideals"])
    )
    assert "first&lt;-second-&gt;third" in plain
    assert with_ideals.count("σ") > plain.count("σ")


def test_drawings(command):
    svg, tikz, html = (
        command("classify", "--trees", 5, "--format", f).stdout for f in ("svg", "tikz", "html")
    )
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert tikz.count(r"\begin{tikzpicture}") == 14
    for line in command("classify", "--trees", 5).stdout.splitlines():
        assert line.split()[0] in svg
        assert line.split()[0] in html


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--dags 15", "the limit is 9 nodes"),
        ("--dags 10", "the limit is 9 nodes"),
        ("--dags 10 --count --check", "the limit is 9 nodes"),
        ("--trees 21 --format d6", "the limit is 20 nodes"),
        ("--trees 1000000000 --count", "2000 for counting"),
        ("--trees 9 --method random", "8 by the random method"),
        ("--trees 0", "from 1 up"),
        ("--dags 7 --format html", "76,907 classes, and the limit for a drawing"),
        ("--dags 8 --ideals", "the limit for --ideals"),
        ("--dags 4 --edges 5-3", "from low to high"),
        ("--dags 4 --edges 7 --format svg", "no classes"),
        ("--dags 4 --jobs 0", "--jobs"),
        ("--dags 4 --checkpoint -", "--checkpoint"),
        ("--mixed 6 --bow-free --count", "the limit is 5"),
        ("--mixed 4 --format d6", "no bidirected edges"),
        ("--dags 4 --bow-free", "needs --mixed"),
        ("--dags 4 --explain", "needs --ideals"),
        ("--dags 4 --ideals --timeout nan", "positive number"),
    ],
)
def test_refusals(capsys, arguments, words):
    assert run(["classify", *arguments.split()]) == 2
    output, error = capsys.readouterr()
    assert (output, error.count("\n")) == ("", 1)
    assert words in error


@pytest.mark.parametrize("source", ["--trees 3", "--dags 3", "--mixed 3", "a->b b->c<-d"])
def test_each_pair_of_options_works_or_is_refused_in_a_line(capsys, monkeypatch, tmp_path, source):
    monkeypatch.setattr(workers, "available_cores", lambda: 1)
    options = [
        *("--count", "--check", "--connected", "--edges 2", "--method random", "--jobs 2", "--dags 3"),
        *("--transpose", "--checkpoint PATH", "--bow-free", "--order"),
        *(f"--format {name}" for name in ("json", "d6", "html", "svg", "tikz")),
    ]
    for number, pair in enumerate(combinations(options, 2)):
        words = " ".join([source, *pair]).split()
        status = run(["classify", *(str(tmp_path / str(number)) if w == "PATH" else w for w in words)])
        output, error = capsys.readouterr()
        if status:
            assert (status, output) == (2, ""), words
            assert error.count("\n") == 1 or "--transpose" in words, words
        else:
            assert output.strip().isdigit() == ("--count" in pair), words
            assert output.endswith("\n"), words
            assert error.count("\n") == ("--check" in pair) + ("--mixed" in words), words


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dagiso_cli", "classify", "--trees", "18", "--count", "--check"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"of 676,517,873 classes" not in shown:
                shown += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
        assert process.stdout.read() == b""
