import json
import os

import pytest

EXAMPLE = "1->2->3->4, 2->4"


def test_text_names_the_singular_minors_in_the_users_terms(dagiso):
    lines = dagiso("decompose", "a->b->c->d, b->d").stdout.splitlines()
    assert lines[0] == "Component 1: the model, prime, dimension 8."
    assert "Component 2: spurious, prime, dimension 8." in lines
    assert "Principal minors vanish on {b, c}, and on 1 set containing these." in lines


def test_json_is_the_same_bytes_every_time(dagiso):
    first, second = (
        dagiso("decompose", "1->2, 1->3, 1->4, 1->5", "--format", "json", env=os.environ | seed).stdout
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second
    assert [c["spurious"] for c in json.loads(first)["components"]] == [False] + [True] * 5


def test_script_needs_no_engine(dagiso):
    run = dagiso("decompose", EXAMPLE, "--script", env=os.environ | {"DAGISO_M2": "/no/such/M2"})
    assert run.returncode == 0
    assert "M2 --script FILE" in run.stdout


@pytest.mark.parametrize(("n", "cause"), [(13, "13 nodes"), (11, "45 nonlinear minors")])
def test_a_graph_beyond_reach_is_refused(dagiso, n, cause):
    run = dagiso("decompose", "->".join(map(str, range(n))))
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (3, "", 1)
    assert cause in run.stderr
    assert "dagiso saturate" in run.stderr


def test_timeout_prints_no_partial_decomposition(dagiso):
    run = dagiso("decompose", "1->2->3->4->5->6->7->8", "--timeout", "1")
    assert (run.returncode, run.stdout) == (3, "")
    assert "out of time" in run.stderr
