import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

DATA = Path(__file__).parents[2] / "examples" / "example2.csv"
TRUE, FALSE = "1->2->3->4, 2->4", "1->2->3->4"


def test_the_exit_status_is_the_verdict(command):
    kept, rejected = command("fit", TRUE, DATA), command("fit", FALSE, "-", input=DATA.read_text())
    assert (kept.returncode, rejected.returncode, kept.stderr) == (0, 1, "")
    assert kept.stdout.startswith("not rejected at level 0.05")
    assert rejected.stdout.splitlines()[4].startswith("2 ⊥ 4 | 3 ")
    assert command("fit", TRUE, DATA, "--alpha", 0.9).returncode == 1


def test_a_shortened_list_says_so(command):
    assert "and 2 more" in command("fit", FALSE, DATA, "--top", 1).stdout
    assert "Not shown: 2" in command("fit", FALSE, DATA, "--top", 1, "--format", "latex").stdout
    record = json.loads(command("fit", FALSE, DATA, "--top", 1, "--format", "json").stdout)
    assert (record["df"], len(record["tests"]), record["tests_omitted"], record["rejected"]) == (
        3,
        1,
        2,
        True,
    )


HEYWOOD, UNRELATED = "a b c\n1\n.8 1\n.8 .5 1", "a b c\n1\n.5 1\n.5 0 1"


@pytest.mark.parametrize(
    ("matrix", "problem"), [(HEYWOOD, "negative variance for a"), (UNRELATED, "did not converge")]
)
@pytest.mark.parametrize("form", ["text", "json", "latex"])
def test_a_failed_fit_has_no_verdict_in_any_format(command, matrix, problem, form):
    done = command("fit", "f =~ a + b + c", "-", "--samples", 99, "--format", form, input=matrix)
    assert done.returncode == 3
    assert problem in done.stderr
    assert problem in done.stdout.lower()
    assert "not rejected" not in done.stdout
    assert form != "json" or json.loads(done.stdout)["rejected"] is None


def test_hidden_nodes_by_option_and_feedback_loops(command):
    done = command("fit", "u->1, u->2, u->3, u->4", DATA, "--hidden", "u", "--format", "json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["df"], record["nodes"]) == (1, 2, list("1234"))
    assert [test["kind"] for test in record["tests"]] == ["tetrad"] * 3
    assert (
        record["coefficients"][0] | {"kind": "edge", "from": "u", "to": "1", "estimate": 1}
        == record["coefficients"][0]
    )
    assert "4 -> 3" in command("fit", "1->3->4->3, 2->4", DATA, "--cyclic").stdout


def test_what_is_not_known_is_said(command):
    assert "no constraint is listed" in command("fit", "1->2->3->4, 1->3, 2<->4", DATA).stdout
    assert "1 -> 2       undetermined" in command("fit", "1->2, 1<->2", DATA).stdout
    assert "are correlations" in command("fit", "a->b->c", "-", "--samples", 99, input=HEYWOOD).stdout


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("1<-2->3->4, 2->4", "G and H are equivalent"),
        (FALSE, "H is rejected against G at level 0.05"),
        ("1->2->3->4, 2->4, 1<->3", "G is not rejected against H"),
        ("u->1, u->2, u->3, u->4", "AIC prefers G, and BIC G"),
    ],
)
def test_against(command, other, said):
    hidden = ["--hidden", "u"] * ("u" in other)
    done = command("fit", TRUE, DATA, "--against", other, *hidden)
    assert (done.returncode, done.stderr) == (0, "")
    assert said in done.stdout
    record = json.loads(command("fit", TRUE, DATA, "--against", other, "--format", "json", *hidden).stdout)
    alone = json.loads(command("fit", other, DATA, "--format", "json", *hidden).stdout)
    assert record["against"]["fit"] | {"nodes": 0} == alone | {"nodes": 0}


def test_a_comparison_that_does_not_finish_is_no_pass(command):
    done = command("fit", "a->b->c, a->c", "-", "--samples", 99, "--against", "f =~ a+b+c", input=UNRELATED)
    assert (done.returncode, "H did not converge" in done.stderr) == (3, True)


def test_rows_are_not_dropped_in_silence(command):
    text = DATA.read_text() + ",,,\n1,,2,3\n"
    assert command("fit", TRUE, "-", input=text).returncode == 2
    done = command("fit", TRUE, "-", "--drop-incomplete", input=text)
    assert "200 rows (1 incomplete row left out)" in done.stdout
    assert "line 202" in done.stderr


def test_an_underflow_is_not_printed_as_zero(command):
    done = command("fit", "a, b", "-", "--samples", 10**6, input="a b\n1\n.5 1")
    assert done.stdout.startswith("rejected at level 0.05: p < 1e-300")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRUE, "absent.csv"), "absent.csv: no such file"),
        (("-", "-"), "not both"),
        ((TRUE, "-", "--against", "-"), "not both"),
        ((TRUE, DATA, "--against", "1->2"), "only one of the two models observes 3, 4"),
        ((TRUE, DATA, "--hidden", "u"), "u is not a node"),
        ((TRUE, DATA, "--timeout", 0), "timeout"),
        (("dag { 3 [selected] 1->3<-2 }", DATA), "selected"),
        ((TRUE, DATA, "--alpha", 5), "alpha"),
        (("1->2->3->1", DATA), "--cyclic"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, message):
    done = command("fit", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_small_fit_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dagiso_cli", "fit", TRUE, DATA]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "numpy" in imported
    assert not imported & {"scipy", "pyarrow", "pandas", "networkx", "rich", "pexpect", "jinja2"}


def test_marks(command, shared):
    done = command(
        "fit", shared / "corpus/networks/marks.json", shared / "corpus/data/marks.csv", "--format", "json"
    )
    record = json.loads(done.stdout)
    assert (round(record["deviance"], 4), record["df"], round(record["chi_square_p_value"], 4)) == (
        0.8957,
        4,
        0.9252,
    )
    (test,) = [t for t in record["tests"] if {t["a"], t["b"]} == {"analysis", "vectors"}]
    assert (test["given"], round(test["p_value"], 6)) == (["algebra"], 0.392594)


@pytest.mark.parametrize(
    ("name", "graph", "samples", "r"),
    [
        ("cites", "PUBS, SEX", 164, 0.43),
        ("spartina", "NH4, BUF", 45, 0.85),
        ("lead", "piq, ciq", 221, 84.259 / np.sqrt(217.183 * 208.48)),
    ],
)
def test_tetrads_own_files(command, shared, name, graph, samples, r):
    record = json.loads(
        command("fit", graph, shared / f"corpus/data/{name}.cov.txt", "--format", "json").stdout
    )
    t = r * np.sqrt((samples - 2) / (1 - r * r))
    assert record["samples"] == samples
    assert record["p_value"] == pytest.approx(2 * stats.t.sf(t, samples - 2), rel=1e-9, abs=0)


@pytest.mark.heavy
def test_the_t_tests_agree_with_bnlearn(command):
    tests = json.loads(command("fit", FALSE, DATA, "--format", "json").stdout)["tests"]
    script = f"d <- read.csv('{DATA}', check.names = FALSE)\n" + "".join(
        f"cat(bnlearn::ci.test('{t['a']}', '{t['b']}', '{t['given'][0]}', data = d)$p.value, '')\n"
        for t in tests
    )
    output = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=True).stdout
    assert [t["p_value"] for t in tests] == pytest.approx(list(map(float, output.split())), rel=1e-6, abs=0)


@pytest.mark.heavy
def test_the_latex_compiles_with_awkward_names(dagiso, tmp_path):
    names = ["a_b", "50%", "x&y", "$z$", "#1", "\\input", *"cdefgh"]
    (tmp_path / "g.json").write_text(json.dumps({"nodes": names, "edges": [names[:2]]}))
    rows = np.random.default_rng(0).normal(size=(50, len(names))).cumsum(axis=1)
    np.savetxt(tmp_path / "d.csv", rows, delimiter=",", header=",".join(names), comments="")
    body = dagiso("fit", "g.json", "d.csv", "--format", "latex", cwd=tmp_path).stdout
    assert body.count(r"\perp\!") == 65
    factors = {"nodes": [*names, "f_1^"], "edges": [["f_1^", name] for name in names], "hidden": ["f_1^"]}
    (tmp_path / "h.json").write_text(json.dumps(factors))
    more = dagiso("fit", "h.json", "d.csv", "--against", "g.json", "--format", "latex", cwd=tmp_path).stdout
    assert r"\det" in more
    body += "\n\n" + more
    document = rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "fit.tex").write_text(document)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "fit.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0
    assert b"Overfull \\vbox" not in done.stdout
