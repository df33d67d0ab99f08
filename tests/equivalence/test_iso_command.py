"""`dagiso iso`, run as a user runs it."""

import json
import os
import subprocess

import pytest
from oracles import assert_turns_into

from dagiso_cli import read_graph

EXAMPLE = "1->2->3->4, 2->4"
RELABELLED = "a->b->c->d, a->c"
HIDDEN = "dag{u [latent] u->a u->b b->c a<->c}"


def test_a_yes_carries_evidence_that_checks_out(command):
    result = command("iso", EXAMPLE, "-", "--format", "json", input=RELABELLED)
    record = json.loads(result.stdout)
    assert result.returncode == 0
    assert_turns_into(
        read_graph(EXAMPLE), read_graph(RELABELLED), record.pop("relabelling"), record.pop("reversed_edges")
    )
    unset = "submodel_kind submodel_kind_proved witness_matrix witness_nodes witness_in witness_breaks"
    assert record == {
        "isomorphic": True,
        "equivalent": False,
        "verdict": "isomorphic",
        "reason": None,
        "independence": None,
        "method": "random",
        "proved": True,
        "same_distributions": True,
        "distributions_proved": True,
    } | dict.fromkeys(
        ["constraint", "submodel", "submodel_proved", "distance", "note", "model", *unset.split()]
    )


def test_a_no_exits_1_with_a_reason_and_an_independence(command):
    result = command("iso", "a->b->c", "a->b<-c")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "not isomorphic: the numbers of v-structures differ: 0 in G, 1 in H",
        "as labelled, a ⊥ c holds in H and fails in G",
        "as labelled, neither model lies inside the other",
        "as labelled, the CPDAGs differ in 2 pairs",
        "the verdict is proved",
    ]


def test_keep_labels_claims_nothing_about_isomorphism(command):
    result = command("iso", "a->b->c", "b->a->c", "--keep-labels", "--format", "json")
    record = json.loads(result.stdout)
    assert (result.returncode, record["equivalent"], record["isomorphic"]) == (1, False, None)
    assert record["independence"] == {"a": ["a"], "b": ["c"], "given": ["b"], "holds_in": "G"}


def test_isolated_nodes_count(command):
    result = command("iso", "dag{a->b z}", "dag{a->b}")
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
        (["iso", "a->b", HIDDEN, "--method", "exact"], "compares CPDAGs"),
        (["iso", "a->b", "a->b->c->a"], "--cyclic"),
        (["iso", "a->b", "a->c", "--hidden", "c,q"], "q is in neither graph"),
        (["iso", "a->b", "dag{s [selected] a->s b->s}"], "node s is selected"),
        (["iso", "a->b", "a->b", "--timeout", "0"], "positive number"),
    ],
)
def test_bad_requests_get_one_line(command, arguments, message):
    result = command(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_names_cannot_drive_the_terminal(command):
    graph = json.dumps({"edges": [["\x1b[2J", "b"], ["c", "b"]]})
    for arguments in ["iso", "-", "x->y<-z"], ["iso", "-", "b->c", "--keep-labels"]:
        output = command(*arguments, input=graph).stdout
        assert "[2J" in output and "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["iso", "a->b->c", "x->y->z"], {"igraph", "flint"}),
        (["iso", EXAMPLE, RELABELLED, "--method", "exact"], {"flint"}),
        (["iso", "a->b<->c<->d", "x->y<->z<->w"], {"flint"}),
    ],
)
def test_no_heavy_library_is_imported(dagiso, arguments, unwanted):
    result = dagiso(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "click" in imported
    assert not imported & {"numpy", "networkx", "scipy", "rich", "jinja2", "pexpect", *unwanted}


def test_latex_states_the_verdict(command):
    def latex(*arguments):
        return command(*arguments, "--format", "latex").stdout

    assert latex("iso", "a->b", "b->a").endswith("equivalent.\nTo obtain $H$, reverse\n$a \\to b$.\n")
    assert "$c \\mapsto z$" in latex("iso", "a->c<-b", "x->z<-y")
    assert latex("iso", "a->b->c", "a->b<-c").startswith("$G$ and $H$ are not isomorphic")


@pytest.mark.heavy
def test_latex_compiles_whatever_the_names(command, tmp_path):
    g, h = '"a_b$%"->"[é]"<-"}β", x--y', '"a_b$%"->"[é]"->"}β", x--y'
    requests = [["iso", g, h], ["iso", g, h, "--keep-labels"]]
    requests.append(["iso", h, "1<-2->3, 4->5"])
    verma, factor = '"a_b$%"->2->3->"}β", "a_b$%"->3, 2<->"}β"', 'u->"a_b$%", u->2, u->3, u->"}β"'
    requests += [
        ["iso", verma, f'{verma}, "a_b$%"->"}}β"'],
        ["iso", "f =~ a + b + c + d", "w->x->y->z, w->y"],
    ]
    requests.append(["iso", factor, f"{factor}, 2<->3", "--hidden", "u"])
    requests.append(["iso", "1->2->3->4->1", "4->3->2->1->4", "--cyclic"])
    requests += [
        ["iso", 'u->"a_b$%", u->2, u->"}β"', other, "--hidden", "u"]
        for other in ("a->b->c, a->c", '2->"a_b$%"<-"}β"')
    ]
    requests.append(["iso", "f =~ 1*a + 1*b", "a ~~ b"])
    parts = [command(*request, "--format", "latex").stdout for request in requests]
    assert all(parts)
    lines = [r"\documentclass{article}\usepackage{amsmath}\begin{document}", *parts, r"\end{document}"]
    (tmp_path / "t.tex").write_text("\n".join(lines), encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout[-500:]


def test_hidden_variables_get_the_same_fields_and_state_their_assumption(command):
    arguments = "iso", "u->a, u->b, u->c, u->d", "a<->b<->c<->d<->a<->c, b<->d", "--hidden", "u"
    result = command(*arguments, "--format", "json")
    record = json.loads(result.stdout)
    assert (result.returncode, record["verdict"], record["proved"], record["submodel"]) == (
        1,
        "none",
        True,
        "G",
    )
    assert record["constraint"] == {
        "kind": "minor",
        "rows": ["a", "b"],
        "columns": ["c", "d"],
        "holds_in": "G",
    }
    assert (record["note"], record["distance"], record["model"]) == (None, None, "linear Gaussian")
    assert command(*arguments).stdout.splitlines()[:5] == [
        "not isomorphic: the dimensions differ: 8 in G, 10 in H",
        "as labelled, det Σ[a, b; c, d] = 0 holds in G and fails in H",
        "as labelled, G is a submodel of H",
        "both models are taken to be linear and Gaussian",
        "the verdict is proved",
    ]


def test_a_verdict_from_random_points_says_so_and_a_timeout_is_no_verdict(command):
    arguments = "iso", "1->2->3->4->1->5<-3", "4->3->2->1->4, 1->5<-3", "--cyclic"
    for more in [], ["--format", "latex"]:
        result = command(*arguments, *more)
        assert result.returncode == 0 and "rests on random points" in result.stdout
    for slow in arguments, ("iso", EXAMPLE, RELABELLED, "--method", "ideal"):
        result = command(*slow, "--timeout", "0.001")
        assert (result.returncode, result.stdout) == (3, "") and "out of time" in result.stderr


def test_a_matrix_without_names_is_not_compared_as_labelled(command, tmp_path):
    path = tmp_path / "m.txt"
    path.write_text("0 1 0\n0 0 1\n0 0 0\n")
    result = command("iso", "X1->X2->X3", path, "--keep-labels")
    assert result.returncode == 2 and "m.txt: H has no node names" in result.stderr
    assert json.loads(command("iso", "X1->X2->X3", path, "--format", "json").stdout)["equivalent"] is None
    assert command("iso", "1->2->3", path, "--keep-labels").returncode == 0
