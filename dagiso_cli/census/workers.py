"""An ordered map over worker processes.

The standard pools do not serve: their workers outlive a killed parent, and they wait for ever on a worker
that dies while it is writing to their shared pipe. Here each worker has a pipe of its own.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from dagiso_cli import census
from dagiso_cli.errors import EngineError

Task = TypeVar("Task")
Result = TypeVar("Result")

_STOPPING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_AHEAD = 8


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, cluster: str | None, ahead: int = _AHEAD
) -> Generator[Result]:
    """`map(work, tasks)` on the cluster if there is one, and else here."""
    if cluster is not None and tasks:
        return census.cluster.cluster_map(work, tasks, cluster, ahead)
    return parallel_map(work, tasks, jobs, ahead)


def parallel_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int, ahead: int = _AHEAD
) -> Generator[Result]:
    """`map(work, tasks)` on up to `jobs` processes, which end when the generator or this process does.

    For each of them, `ahead` results may wait for an earlier one. This bounds the memory.
    """
    tasks = iter(tasks)
    first = list(islice(tasks, jobs))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    workers: dict[Connection, multiprocessing.Process] = {}
    try:
        for _ in first:
            _start(work, workers)
        yield from _in_order(chain(first, tasks), workers, ahead)
    finally:
        for worker in workers.values():
            worker.kill()
        for pipe, worker in workers.items():
            worker.join()
            pipe.close()


def _start(work: Callable[[Any], object], workers: dict[Connection, multiprocessing.Process]) -> None:
    # A signal must wait until the worker is on record here and has dropped the handlers it inherits.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    try:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            worker = multiprocessing.Process(target=_serve, args=(work, theirs), daemon=True)
            worker.start()
            workers[ours] = worker
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _in_order(
    tasks: Iterable[object], workers: dict[Connection, multiprocessing.Process], ahead: int
) -> Generator[Any]:
    numbered = enumerate(tasks)
    idle = list(workers)
    running: dict[Connection, int] = {}
    finished: dict[int, tuple[Any, Exception | None]] = {}
    due = 0
    while True:
        room = ahead * len(workers) - len(finished) - len(running)
        for index, task in islice(numbered, min(len(idle), room)):
            pipe = idle.pop()
            running[pipe] = index
            with suppress(OSError):  # The worker is dead, and reading its pipe will say so.
                pipe.send(task)
        if not running and due not in finished:
            return
        ready = wait(running, 0 if due in finished else None)
        for pipe in [pipe for pipe in running if pipe in ready]:
            try:
                finished[running.pop(pipe)] = pipe.recv()
            except (EOFError, OSError):
                raise _death(workers[pipe]) from None
            idle.append(pipe)
        if due in finished and not ready:
            result, error = finished.pop(due)
            if error:
                raise error
            yield result
            due += 1


def _death(worker: multiprocessing.Process) -> EngineError:
    worker.join()
    status = worker.exitcode or 0
    cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return EngineError(
        f"worker process {worker.pid} {cause}, so any output is incomplete; "
        "if memory ran out, try fewer --jobs"
    )


def _serve(work: Callable[[Any], object], pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group, and the parent answers for all of it.
    for number in _STOPPING:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                pipe.send((work(task), None))
            except Exception as error:
                pipe.send((None, error))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
