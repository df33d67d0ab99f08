"""Files, standard input and literals; one graph and many; the limits."""

import gzip
import json
import subprocess
import sys
from itertools import combinations
from random import Random

import pytest

from dagiso_cli import Graph, read_graph
from dagiso_cli.errors import InputError
from dagiso_cli.graphs.literal import arrow_literal
from dagiso_cli.readers.batches import read_graphs
from dagiso_cli.readers.limits import MAX_BYTES


@pytest.mark.parametrize(
    "name",
    [
        "graph",
        "graph.json",
        "my graph",
        "a,b.csv",
        "run--2.txt",
        "out/a,b",
        "a->b.json",
        "[1].json",
        "",
        "2",
        "a,b.R",
        "~/g",
    ],
)
def test_a_mistyped_file_name_is_no_graph(name):
    with pytest.raises(InputError, match="no such file"):
        read_graph(name)


@pytest.mark.parametrize(
    ("literal", "nodes"),
    [
        ("a,", 1),
        ('"a.csv"', 1),
        ("a, b", 2),
        ("a--b", 2),
        ("lo/hi->b", 2),
        ("[a]", 1),
        ("1", 1),
        ("a->b.r", 2),
        ("y ~ a.dat", 2),
    ],
)
def test_what_counts_as_a_literal(literal, nodes):
    assert len(read_graph(literal).nodes) == nodes


def test_a_file_outranks_a_literal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b").write_text("x->y")
    assert read_graph("a,b").nodes == ("x", "y")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a directory"):
        read_graph(tmp_path)


def batch(tmp_path, text, **options):
    path = tmp_path / "g"
    path.write_text(text)
    return [
        (
            place.removeprefix(str(path)),
            str(dag).removeprefix(f"{path}: ") if isinstance(dag, InputError) else dag.edges,
        )
        for place, dag in read_graphs(path, **options)
    ]


def test_lines_may_mix_formats(tmp_path):
    text = '{"edges": [["1", "2"]]}\n\n# remark\n&AO\n[1][2|1]\n1->2\ndag{1->2}\n'
    assert batch(tmp_path, text) == [(f":{line}", (("1", "2"),)) for line in (1, 4, 5, 6, 7)]


@pytest.mark.parametrize("good", ['{"edges": [["1", "2"]]}', "&AO", "[1][2|1]", "1->2, 1"])
@pytest.mark.parametrize("bad", ["oops", '{"edges": [', "&A", "[1][2|", "1->1", "1 o-> 2"])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_bad_line_spoils_no_other(tmp_path, good, bad, line):
    lines = [good, good]
    lines.insert(line - 1, bad)
    results = dict(batch(tmp_path, "\n".join(lines)))
    assert results.pop(f":{line}").startswith(f"line {line}: ")
    assert list(results.values()) == [(("1", "2"),)] * 2


@pytest.mark.parametrize(
    "text",
    [
        '{\n"nodes": [\n{"id": "a"},\n{"id": "b"}\n],\n"links": [\n{"source": "a", "target": "b"}\n]}',
        '{"edges":\n[["a", "b"]]\n}',
        "[a]\n[b|a]",
        "dag {\na -> b\n}",
        "digraph {\na -> b\n}",
        "from,to\na,b",
        "a,\na->b",
    ],
)
def test_one_graph_on_several_lines_is_one(tmp_path, text):
    assert batch(tmp_path, text) == [("", (("a", "b"),))]


def test_an_edge_on_each_line_is_ambiguous(tmp_path):
    [(_, message)] = batch(tmp_path, "a->b\nb->c\n")
    assert "each line may be an edge or a whole graph" in message
    assert len(batch(tmp_path, "a->b\nb->c\n", file_format="literal")) == 2


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[" * 100_000, "nested too deeply"),
        ("digraph " + "{" * 100_000, "more than 100 levels"),
        ("graph [" + " a [" * 100_000, "more than 100 levels"),
        ("<graphml>" + "<a>" * 100_000, "more than 100 levels"),
        ("dag {{ {{{0}}} -> {{{0}}} }}".format(" ".join(map(str, range(2000)))), "more than 2,000,000 edges"),
        ("&~~~~~~~~", "characters of edges"),
        ("[" + "[]," * 5_000_001, "more than 4,000,000 of the character"),
        ("digraph {" + "a->b " * 4_000_001, "more than 4,000,000 of the character"),
        ("0," * 10_000_001, "more than 10,000,000 cells"),
    ],
    ids=range(9),
)
def test_limits(refusal, text, fault):
    assert fault in refusal(text)


def test_a_gzip_bomb_is_refused_under_a_cap_on_memory(tmp_path, dagiso):
    import resource

    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b" " * (1 << 24)) * 1024)
    cap = 6 * MAX_BYTES
    done = dagiso(
        "show", tmp_path / "bomb.gz", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    )
    assert (done.returncode, f"more than {MAX_BYTES:,} bytes" in done.stderr) == (2, True)


def test_a_fault_is_one_line_and_exit_2(dagiso):
    done = dagiso("show", "-", input='{"edges": [["a\\u001b", "b"], ["b", "c"], ["c", "a\\u001b"]]}')
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("dagiso: standard input: not acyclic: a\\x1b -> b -> c -> a\\x1b;")
    assert done.stderr.count("\n") == 1


def test_the_command_says_which_way_a_matrix_was_read(dagiso):
    for options, edge, way in (
        ((), ["a", "b"], "row -> column"),
        (["--transpose"], ["b", "a"], "column -> row"),
    ):
        done = dagiso("show", "-", "--format", "json", *options, input="a,b\n0,1\n0,0\n")
        assert json.loads(done.stdout)["edges"] == [edge]
        assert done.stderr.startswith(f"dagiso: standard input: adjacency matrix read as {way}")


def test_printed_json_is_input(dagiso):
    shown = dagiso("show", "1->2->3->4, 2->4", "--format", "json").stdout
    assert read_graph(shown) == read_graph("1->2->3->4, 2->4")
    classes = dagiso("classify", "--trees", 5, "--format", "json").stdout
    assert dagiso("classify", "-", "--count", input=classes).stdout == "14\n"


@pytest.mark.parametrize(
    "command", ["show 1->2->3->4,1->3,2<->4", "show dag{u[u];u->{1;2;3}}", "classify --mixed 3"]
)
def test_printed_json_with_hidden_variables_is_input(dagiso, tmp_path, command):
    lines = dagiso(*command.split(), "--format", "json").stdout.splitlines()
    (tmp_path / "g").write_text("\n".join(lines))
    for record, (_, graph) in zip(map(json.loads, lines), read_graphs(tmp_path / "g"), strict=True):
        marks = {key: record.get(key, ()) for key in ("bidirected", "hidden")}
        assert graph == Graph(record["edges"], record["nodes"], **marks)


def test_reading_imports_nothing_heavy():
    script = (
        "import sys; from dagiso_cli import read_graph;"
        "read_graph('a->b--c'); read_graph('{\"edges\": [[1, 2]]}'); read_graph('digraph { a }');"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"networkx", "numpy", "igraph", "gzip", "csv", "xml"} & set(loaded.split())


def test_a_literal_that_dagiso_writes_reads_back_whatever_the_names():
    names = [
        *[
            "a",
            "b1",
            "1",
            "NA",
            "0.5",
            ".5",
            "a.",
            ".a",
            "a.csv",
            "x.R",
            "b.gz",
            "a.b.JSON",
            "x.1",
            "dag",
            "graph",
            "x~y",
            "a/b",
        ],
        "f =~ a",
    ]
    rng = Random(1)
    for _ in range(1000):
        nodes = rng.sample(names, rng.randint(1, 4))
        graph = Graph([pair for pair in combinations(nodes, 2) if rng.random() < 0.3], nodes)
        assert read_graph(arrow_literal(graph)) == graph


@pytest.mark.parametrize(
    "text",
    [
        "R> m <- 'y ~ x\n+  x ~ z'\nR> fit <- sem(m, data = d)",
        "R> m <- 'y ~ x\n+  x ~ z'",
        "R> dagify(y ~ x,\n+ x ~ z)",
        "dagify(y ˜ x, x ∼ z)",
    ],
)
def test_r_code_as_copied_from_a_journal(tmp_path, text):
    (path := tmp_path / "model.txt").write_text(text)
    assert read_graph(path) == read_graph("z->x->y")
