"""`dagiso iso` and `dagiso show`, run as a user runs them."""

import json
import os
import subprocess
import sys
from decimal import Decimal
from itertools import combinations
from math import comb, factorial
from xml.etree import ElementTree

import pytest
from oracles import assert_turns_into, pattern

from dagiso_cli import read_graph, read_latent_graph

EXAMPLE = "1->2->3->4, 2->4"
RELABELLED = "a->b->c->d, a->c"
HIDDEN = "dag{u [latent] u->a u->b b->c a<->c}"


def native(edges):
    return json.dumps({"edges": [[f"v{u}", f"v{v}"] for u, v in edges]})


def test_a_yes_carries_evidence_that_checks_out(dagiso):
    result = dagiso("iso", EXAMPLE, "-", "--format", "json", input=RELABELLED)
    record = json.loads(result.stdout)
    assert result.returncode == 0
    assert_turns_into(
        read_graph(EXAMPLE), read_graph(RELABELLED), record.pop("relabelling"), record.pop("reversed_edges")
    )
    assert record == {
        "isomorphic": True,
        "equivalent": False,
        "verdict": "isomorphic",
        "reason": None,
        "independence": None,
        "method": "random",
    }


def test_a_no_exits_1_with_a_reason_and_an_independence(dagiso):
    result = dagiso("iso", "a->b->c", "a->b<-c")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "not isomorphic: the numbers of v-structures differ: 0 in G, 1 in H",
        "as labelled, a ⊥ c holds in H and fails in G",
        "method: random",
    ]


def test_keep_labels_claims_nothing_about_isomorphism(dagiso):
    result = dagiso("iso", "a->b->c", "b->a->c", "--keep-labels", "--format", "json")
    record = json.loads(result.stdout)
    assert (result.returncode, record["equivalent"], record["isomorphic"]) == (1, False, None)
    assert record["independence"] == {"a": ["a"], "b": ["c"], "given": ["b"], "holds_in": "G"}


def test_isolated_nodes_count(dagiso):
    result = dagiso("iso", "dag{a->b z}", "dag{a->b}")
    assert result.returncode == 1 and "3 in G, 2 in H" in result.stdout


def test_the_bytes_depend_on_no_seed(dagiso):
    outputs = {
        dagiso(
            *("iso", "a->b, c->d, e->f", "u->x, v->y, w->z", "--seed", seed, "--prime", prime),
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
        ).stdout
        for seed, prime in [(1, 2), (2, 3), (3, 65537)]
    }
    assert len(outputs) == 1 and outputs.pop().startswith("isomorphic")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iso", "-", "-"], "only one of the two"),
        (["iso", "a->b", "a->b", "--prime", "0"], "must be a prime"),
        (["iso", "a->b", HIDDEN], "node u is latent"),
        (["classify", HIDDEN], "node u is latent"),
        (["fit", HIDDEN, "-"], "node u is latent"),
        (["show", "dag{a<->b}", "--members"], "a <-> b is a bidirected edge"),
        (["show", HIDDEN, "--format", "json"], "node u is latent"),
        (["show", HIDDEN, "--cpdag", "--format", "svg"], "node u is latent"),
        (["show", "a", "--members", "--implied"], "cannot be combined"),
        (["show", "a", "--members", "--format", "svg"], "needs --format"),
        (["show", "a", "--relations", "local"], "needs --implied"),
    ],
)
def test_bad_requests_get_one_line(dagiso, arguments, message):
    result = dagiso(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_names_cannot_drive_the_terminal(dagiso):
    graph = json.dumps({"edges": [["\x1b[2J", "b"], ["c", "b"]]})
    for arguments in ["show", "-"], ["iso", "-", "x->y<-z"], ["iso", "-", "b->c", "--keep-labels"]:
        output = dagiso(*arguments, input=graph).stdout
        assert "[2J" in output and "\x1b" not in output


def test_show_gives_the_contracted_fields(dagiso):
    record = json.loads(dagiso("show", "p->m<-q, m->t, x->p", "--format", "json").stdout)
    assert record["cpdag"] == {"directed": [["p", "m"], ["m", "t"], ["q", "m"]], "undirected": [["p", "x"]]}
    assert record["v_structures"] == [["p", "m", "q"]]
    assert (record["dimension"], record["equivalent_dags"], record["symmetries"]) == (9, "2", "1")
    decoded = json.loads(dagiso("show", "--from-id", record["id"], "--format", "json").stdout)
    assert decoded["id"] == record["id"]
    assert dagiso("iso", "-", "p->m<-q, m->t, x->p", input=json.dumps(decoded)).returncode == 0


def test_huge_numbers_print_whole_and_a_huge_list_is_marked_as_left_out(dagiso):
    star = native((v, 0) for v in range(1, 2001))
    record = json.loads(dagiso("show", "-", "--format", "json", input=star).stdout)
    assert int(Decimal(record["symmetries"])) == factorial(2000)
    assert (record["v_structure_count"], record["v_structures"]) == (comb(2000, 2), None)
    assert "--v-structures lists them all" in dagiso("show", "-", input=star).stdout


def test_the_lists(dagiso):
    assert dagiso("show", "a->b<-c", "--v-structures").stdout == "a -> b <- c\n"
    assert dagiso("show", EXAMPLE, "--implied", "--relations", "sorted").stdout == "1 ⊥ 3 | 2\n1 ⊥ 4 | 2, 3\n"
    implied = dagiso("show", "a->b->c", "--implied", "--format", "json").stdout
    assert json.loads(implied) == {"a": ["a"], "b": ["c"], "given": ["b"]}
    dags = list(map(read_graph, dagiso("show", "x->y->z<-x, w", "--members").stdout.splitlines()))
    assert len({frozenset(dag.edges) for dag in dags}) == len(dags) == 6
    assert all(len(dag.nodes) == 4 for dag in dags)


def test_all_336_members_of_the_sachs_network_are_listed(dagiso, shared):
    lines = dagiso("show", shared / "corpus/networks/sachs.json", "--members", "--format", "json").stdout
    dags = [frozenset(map(tuple, json.loads(line)["edges"])) for line in lines.splitlines()]
    assert len(set(dags)) == len(dags) == 336 and len(set(map(pattern, dags))) == 1


@pytest.mark.parametrize("option", ["--members", "--implied"])
def test_endless_lists_stream_until_the_pipe_closes(tmp_path, option):
    path = tmp_path / "g.json"
    path.write_text(native([*combinations(range(30), 2), *((v, v + 1) for v in range(29, 90))]))
    command = [sys.executable, "-m", "dagiso_cli", "show", path, option]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len({process.stdout.readline() for _ in range(20)}) == 20
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141, b"")


@pytest.mark.parametrize("file_format", ["dot", "dagitty"])
def test_conversions_keep_hidden_variables(dagiso, tmp_path, file_format):
    path = tmp_path / "g.txt"
    path.write_text(dagiso("show", HIDDEN, "--format", file_format).stdout)
    assert read_latent_graph(str(path)) == read_latent_graph(HIDDEN)


@pytest.mark.parametrize("file_format", ["json", "dot", "dagitty"])
def test_the_written_cpdag_reads_back_as_the_same_model(dagiso, file_format):
    written = dagiso("show", "x->p->m<-q", "--cpdag", "--format", file_format).stdout
    assert written == dagiso("show", "x<-p->m<-q", "--cpdag", "--format", file_format).stdout
    assert dagiso("iso", "-", "x->p->m<-q", "--keep-labels", input=written).returncode == 0


def test_the_dag_and_the_cpdag_are_drawn(dagiso):
    arguments = [[EXAMPLE], [EXAMPLE, "--cpdag"], [HIDDEN]]
    drawings = [dagiso("show", *more, "--format", "svg").stdout for more in arguments]
    assert len(set(drawings)) == 3 and all(
        ElementTree.fromstring(svg).tag.endswith("svg") for svg in drawings
    )
    assert r"\begin{tikzpicture}" in dagiso("show", "dag{a b}", "--format", "tikz").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["iso", "a->b->c", "x->y->z"], {"igraph", "flint"}),
        (["iso", EXAMPLE, RELABELLED, "--method", "exact"], {"flint"}),
        (["show", EXAMPLE], {"flint"}),
    ],
)
def test_no_heavy_library_is_imported(dagiso, arguments, unwanted):
    result = dagiso(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "click" in imported
    assert not imported & {"numpy", "networkx", "scipy", "rich", "jinja2", "pexpect", *unwanted}


def test_latex_states_the_model_and_the_verdict(dagiso):
    def latex(*arguments):
        return dagiso(*arguments, "--format", "latex").stdout

    summary = latex("show", "a->c<-b, d")
    assert "\\item[CPDAG]\n$a \\to c$;\n$b \\to c$;\n$d$.\n" in summary
    assert "\\item[V-structures]\n$a \\to c \\gets b$.\n" in summary
    assert latex("show", "a->b->c", "--implied") == "$a \\perp\\!\\!\\!\\perp c \\mid b$.\n"
    assert latex("show", "a->b->c", "--v-structures") == "None.\n"
    assert latex("iso", "a->b", "b->a").endswith("equivalent.\nTo obtain $H$, reverse\n$a \\to b$.\n")
    assert "$c \\mapsto z$" in latex("iso", "a->c<-b", "x->z<-y")
    assert latex("iso", "a->b->c", "a->b<-c").startswith("$G$ and $H$ are not isomorphic")


@pytest.mark.heavy
def test_latex_compiles_whatever_the_names(dagiso, tmp_path):
    g, h = '"a_b$%"->"[é]"<-"}β", x--y', '"a_b$%"->"[é]"->"}β", x--y'
    requests = [["show", g], ["show", g, "--implied"], ["iso", g, h], ["iso", g, h, "--keep-labels"]]
    requests.append(["iso", h, "1<-2->3, 4->5"])
    parts = [dagiso(*request, "--format", "latex").stdout for request in requests]
    assert all(parts)
    lines = [r"\documentclass{article}\usepackage{amsmath}\begin{document}", *parts, r"\end{document}"]
    (tmp_path / "t.tex").write_text("\n".join(lines), encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout[-500:]
