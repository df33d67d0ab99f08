"""Long steps that are given no budget still keep to the time, and still show progress."""

import sys
from itertools import combinations
from random import Random
from types import SimpleNamespace

import pexpect
import pytest
from mixed_zoo import random_mixed

from dagiso_cli import Budget, EngineError, budget, compare, holds, identify, rivals
from dagiso_cli.commands.watchdog import enforced
from dagiso_cli.graphs import bliss

LARGE = random_mixed(Random(0), 60, 120, 60)
OTHER = random_mixed(Random(1), 60, 120, 60)
BLOCK = ", ".join(f"{a}->{b}" for a, b in combinations(range(14), 2))
FIRST, SECOND = LARGE.nodes[:2]


@pytest.mark.parametrize(
    "call",
    [
        lambda limit: identify(LARGE, budget=limit),
        lambda limit: identify(LARGE, equal_variances=True, budget=limit),
        lambda limit: compare(LARGE, OTHER, budget=limit),
        lambda limit: rivals(LARGE, budget=limit),
        lambda limit: holds(LARGE, f"var({FIRST}) = var({SECOND})", equal_variances=True, budget=limit),
    ],
    ids=["identify", "ties", "compare", "rivals", "holds"],
)
def test_a_function_looks_at_the_clock_inside_its_long_steps(monkeypatch, call):
    """Each look takes a second, so the time is up after more looks than there are stages."""
    clock = iter(range(10**9))
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=clock.__next__))
    with pytest.raises(EngineError, match="out of time"):
        call(Budget(timeout=20))
    assert budget._in_force.get() is None


@pytest.mark.parametrize(
    "arguments",
    [
        ["show", BLOCK, "--members"],
        ["classify", "--dags", 8, "--jobs", 1],
        ["classify", "--trees", 18, "--jobs", 2],
    ],
    ids=["show", "census", "workers"],
)
def test_an_endless_list_stops_after_a_whole_line(runs, arguments):
    status, output, errors = runs.run(*arguments, "--timeout", 0.4)
    assert status == 3 and "out of time" in errors and "complete" in errors and errors.count("\n") == 1
    assert output[-1:] in ("", "\n")


def terminal(runs, redirection):
    line = f"exec {sys.executable} -m dagiso_cli show '{BLOCK}' --members {redirection}"
    env = runs.env | {"TERM": "xterm"}
    return pexpect.spawn("sh", ["-c", line], env=env, cwd=runs.folder, encoding="utf-8", timeout=60)


def test_a_step_that_does_not_report_shows_progress(runs):
    with terminal(runs, ">/dev/null") as program:
        program.expect("writing the list")
        program.sendintr()
        program.expect("dagiso: interrupted")
        assert "\x1b[?25h" in program.before


def test_a_list_on_the_terminal_is_not_torn_by_progress(runs):
    with terminal(runs, "--timeout 1.2") as program:
        program.maxread = 1 << 16
        program.expect_exact("out of time", searchwindowsize=1 << 17)
        assert "\x1b" not in program.before.partition("->")[2]


@pytest.mark.parametrize("search", [bliss.bliss_order, bliss.bliss_symmetries, bliss.bliss_automorphisms])
def test_a_timeout_inside_igraph_is_no_internal_error(search):
    ring = [(v, (v + 1) % 3000) for v in range(3000)]
    search(3, ring[:2], [0] * 3)
    with pytest.raises(EngineError, match="out of time"), enforced(Budget(timeout=0.01)):
        while True:
            search(3000, ring, [0] * 3000)
