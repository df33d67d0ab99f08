"""Each command meets each fault. The engines here fail on cue, so that small inputs serve."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest

from dagiso_cli import read_graph

SWEEP = pytest.mark.sweep
DATA = Path(__file__).parents[2] / "examples/example2.csv"
VERMA = "1->2->3->4, 1->3, 2<->4"
LOOP = "1->3->4->1->4->6->2->1, 2->3->6->3<-5<-6<-5, 2->4<-5"

NEED_THE_ENGINE = {
    "saturate": ["saturate", "1->2->4, 1->3->4"],
    "saturate --cyclic": ["saturate", "1->2->3->4->1", "--cyclic"],
    "saturate, leaves": ["saturate", "p->q->s, p->r->s, p->a, p->b, q->c, q->d"],
    "decompose": ["decompose", VERMA, "--relations", "trek"],
    "iso --method ideal": ["iso", VERMA, "1->2->3->4, 1<->3, 2<->4", "--method", "ideal"],
    "identify": ["identify", LOOP, "--cyclic"],
    "identify --effect": ["identify", LOOP, "--cyclic", "--effect", 1, 2, "--formulas"],
    "show --ml-degree": [
        "show",
        "1--2--3--4--5--6--1, 1--4",
        "--undirected",
        "--equal-variances",
        "--ml-degree",
    ],
    "saturate --undirected": ["saturate", "1--2--3--4--1", "--undirected", "--equal-variances"],
    "saturate --discrete": ["saturate", "1->2->4, 1->3->4", "--discrete"],
    "saturate --equal-variances": ["saturate", "1->2->4, 1->3->4", "--equal-variances"],
    "classify --ideals": ["classify", "1->2->4, 1->3->4", "--ideals", "--jobs", 1],
}
PRINT = {
    "show": ["show", VERMA],
    "show --parametrization": ["show", VERMA, "--parametrization"],
    "show --implied": ["show", "1->2->3->4, 2<->4", "--implied", "--relations", "minimal"],
    "show --format lavaan": ["show", VERMA, "--format", "lavaan"],
    "holds": ["holds", VERMA, "1 _||_ 4"],
    "iso": ["iso", VERMA, "1->2->3->4"],
    "identify": ["identify", VERMA],
    "classify --mixed": ["classify", "--mixed", 3],
    "classify --order": ["classify", "--dags", 3, "--order", "--format", "svg"],
    "fit": ["fit", VERMA, DATA, "--against", "1->2->3->4, 2<->4"],
}


def each(commands, default):
    """All of them in a sweep, and those in `default` always."""
    cases = (
        pytest.param(line, id=name, marks=() if name in default else SWEEP) for name, line in commands.items()
    )
    return pytest.mark.parametrize("arguments", list(cases))


@pytest.fixture
def engine(tmp_path):
    """A Macaulay2 that starts, takes a program, leaves the file `busy`, and then does `what`."""

    def make(what):
        path = tmp_path / "M2"
        path.write_text(f"#!/bin/sh\nprintf '@ready 1.21\\n'; read -r _; : > '{tmp_path}/busy'; {what}")
        path.chmod(0o755)
        return {"DAGISO_M2": str(path)}

    return make


def assert_no_verdict(outcome, status, phrase):
    """Only an ideal may be printed, and then as partial."""
    code, output, errors = outcome
    assert code == status and phrase in errors + output and "Traceback" not in errors, outcome
    assert errors.splitlines()[-1].startswith("dagiso: ") and (not output or "partial" in output.lower()), (
        outcome
    )


@each(NEED_THE_ENGINE, ["saturate, leaves", "iso --method ideal", "identify", "show --ml-degree"])
def test_the_engine_is_killed(runs, engine, arguments):
    assert_no_verdict(runs.run(*arguments, env=engine("kill -9 $$")), 3, "died of signal 9")


@each(NEED_THE_ENGINE, ["identify --effect", "saturate --discrete"])
def test_the_engine_runs_out_of_memory(runs, engine, arguments):
    assert_no_verdict(runs.run(*arguments, env=engine("echo out of memory; exit 1")), 3, "out of memory")


def test_a_count_that_stalls_leaves_what_the_jacobian_shows(runs, engine):
    status, output, _ = runs.run("identify", LOOP, "--cyclic", "--format", "json", env=engine("sleep 600; :"))
    record = json.loads(output)
    assert (status, record["complete"], record["degree"]) == (0, False, "finite")


@each(NEED_THE_ENGINE, ["identify"])
def test_the_engine_runs_out_of_time(runs, engine, arguments):
    assert_no_verdict(runs.run(*arguments, "--timeout", 1, env=engine("sleep 600; :")), 3, "out of time")


@each(NEED_THE_ENGINE, ["identify", "classify --ideals"])
def test_an_interrupt_ends_the_engine_too(runs, engine, tmp_path, arguments):
    process = runs.start(
        *arguments,
        env=engine("sleep 600; :"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    runs.wait_for((tmp_path / "busy").exists)
    process.send_signal(signal.SIGINT)
    assert runs.finish(process) == (130, "", "dagiso: interrupted\n")


@pytest.mark.parametrize("fault", ["kill -9 $$", pytest.param("sleep 600; :", marks=SWEEP)])
def test_a_fit_stands_without_the_engine_and_says_what_is_unchecked(runs, engine, tmp_path, fault):
    graph = read_graph(LOOP, cyclic=True).sorted()
    effects = np.eye(6)
    for k, arc in enumerate(graph.arcs):
        effects[arc] = -0.3 + 0.05 * k
    sigma = np.linalg.inv(effects @ effects.T)
    np.savetxt(data := tmp_path / "sigma.csv", sigma, delimiter=",", header="1,2,3,4,5,6", comments="")
    line = "fit", LOOP, data, "--cyclic", "--samples", 500, "--timeout", 2, "--format", "json"
    status, output, _ = runs.run(*line, env=engine(fault))
    record = json.loads(output)
    assert (status, record["rejected"]) == (0, False) and record["unchecked"]
    assert not any(c["determined"] for c in record["coefficients"] if c["kind"] == "edge")


@each(PRINT, ["holds", "identify", "classify --mixed", "fit"])
def test_the_pipe_is_closed(runs, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    process = runs.start(*arguments, stdout=writer)
    os.close(writer)
    status, _, errors = runs.finish(process)
    assert status == 141 and "pipe" not in errors.lower() and "Traceback" not in errors


@each(PRINT, ["holds", "iso"])
def test_a_full_disk_is_no_verdict(runs, arguments):
    assert_no_verdict(runs.run(*arguments, shell='exec "$@" >/dev/full'), 3, "No space")
