"""Timing whole processes, making seeded inputs and printing tables."""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dagiso_cli.graphs.graph import Dag

DAGISO = str(Path(sys.executable).with_name("dagiso"))


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    status: int | None
    """None if the run was stopped at its time limit."""
    output: bytes


def timed(command: Sequence[object], timeout: float = 600, repeat: int = 1) -> Run:
    """The fastest of `repeat` runs of a whole process, with its output sent to a file."""
    runs = (_once([str(word) for word in command], timeout) for _ in range(repeat))
    return min(runs, key=lambda run: run.seconds)


# A child starts with its parent's peak memory, so a small process must stand between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
print(seconds, cpu, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


def _once(command: list[str], timeout: float) -> Run:
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            launcher, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, process_group=0
        ) as process,
    ):
        try:
            *figures, status = process.communicate(timeout=timeout)[1].split()
        except subprocess.TimeoutExpired:
            return Run(timeout, timeout, 0, None, b"")
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        return Run(*map(float, figures), int(status), output.read())


def warm(call: Callable[[], object], repeat: int = 3) -> float:
    """The seconds of the fastest of `repeat` calls in this process, after one that loads what it needs."""
    call()
    return min(timeit.repeat(call, "import gc; gc.enable()", repeat=repeat, number=1))


def random_dag(rng: random.Random, n: int, edges: int) -> Dag:
    """Uniform edges along a random order."""
    order = rng.sample(range(n), n)
    arcs: set[tuple[int, int]] = set()
    while len(arcs) < edges:
        u, v = sorted(rng.sample(range(n), 2))
        arcs.add((order[u], order[v]))
    return Dag.from_arcs(n, arcs)


def write_graph(path: Path, dag: Dag) -> Path:
    path.write_text(json.dumps({"nodes": dag.nodes, "edges": dag.edges}))
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print(
            "| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row) + " |", flush=True
        )
    print()
