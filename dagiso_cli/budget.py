"""The time and memory that one computation may use, and how far it has got."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from math import inf

from dagiso_cli import lazy
from dagiso_cli.errors import EngineError, InputError

_GB = 2**30


class Unfinished(EngineError):
    """Time or memory ran out. A vanishing ideal leaves what it had proved by then as `partial`."""


class Budget:
    """Limits on a computation.

    Parameters
    ----------
    timeout
        Seconds, counted from now, and checked between Python's steps. None is no limit.
    memory
        GB for Macaulay2, from 1 up. The default is half of the machine's or container's.
    progress
        A function that is told each stage, and often in a long one.

    Examples
    --------
    >>> from dagiso_cli import vanishing_ideal
    >>> vanishing_ideal("1->2->3->4, 2->4", budget=Budget(timeout=60)).complete
    True
    """

    def __init__(
        self,
        timeout: float | None = None,
        memory: float | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise InputError("the timeout must be a positive number of seconds")
        if memory is not None and not 1 <= memory <= 2**20:
            raise InputError("the memory cap is in GB, from 1 up: Macaulay2 does not start in less")
        self.memory_bytes = int((default_memory() if memory is None else memory) * _GB)
        self.has_memory_option = memory is not None
        """Whether the user can raise the cap, so that a message may name `--memory`."""
        self.timeout = timeout
        self.expired = False
        """Whether a check has found the time to be up."""
        self._start = time.monotonic()
        self._progress = progress
        self._stage = "starting"

    def reach(self, stage: str) -> None:
        self._stage = stage
        self.check()

    def check(self) -> None:
        self.check_time()
        if self._progress:
            self._progress(self._stage)

    def check_time(self) -> None:
        if self.timeout is not None and time.monotonic() - self._start > self.timeout:
            self.expired = True
            raise self.failure(f"out of time (--timeout {self.timeout:g})")

    def out_of_memory(self) -> Unfinished:
        """The failure names the lowest limit, since raising any other would not help."""
        cap = f"{self.memory_bytes / _GB:.3g}"
        own = f"--memory {cap}" if self.has_memory_option else f"{cap} GB, dagiso's share of this machine's"
        return self.failure(f"out of memory ({shell_limit(self.memory_bytes) or own})")

    def failure(self, cause: str) -> Unfinished:
        return Unfinished(f"{cause} while {self._stage}")


_in_force = ContextVar[Budget | None]("budget", default=None)


@contextmanager
def in_force(budget: Budget | None) -> Iterator[None]:
    """Let `keep_time` hold this thread to a budget. A library may not use signals, as a command does."""
    token = _in_force.set(budget if budget and budget.timeout is not None else _in_force.get())
    try:
        yield
    finally:
        _in_force.reset(token)


def keep_time() -> None:
    """For long loops in code that is given no budget, such as that behind a model's cached properties."""
    # Once it has expired, a partial result is being put together.
    if (budget := _in_force.get()) and not budget.expired:
        budget.check_time()


def stop_if_expired() -> None:
    """For code that goes on when a budget of its own fails, and so may have caught the caller's failure."""
    if budget := _in_force.get():
        budget.check_time()


def shell_limit(below: float = inf) -> str | None:
    """The lowest limit that the shell has put on memory, in words, if it is at most `below` bytes."""
    resource = lazy.resource
    kinds = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
    for limit, flag in sorted((resource.getrlimit(kind)[0], flag) for flag, kind in kinds.items()):
        if limit != resource.RLIM_INFINITY and limit <= below:
            return f"ulimit {flag} {limit // 1024}, which is {limit / _GB:.3g} GB"
    return None


def default_memory(processes: int = 1) -> float:
    """Half of the memory of the machine or container, shared out, in GB."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as limit:
        total = min(total, int(limit.read()))
    return max(1, total / (2 * processes * _GB))
