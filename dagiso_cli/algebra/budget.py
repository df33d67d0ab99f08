"""The time and memory that one computation may use, and how far it has got."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from dagiso_cli.errors import EngineError, InputError

_GB = 2**30


class Budget:
    """`timeout` is in seconds and `memory` in GB. `progress` hears of each stage, and often in a long one."""

    def __init__(
        self,
        timeout: float | None = None,
        memory: float | None = None,
        progress: Callable[[str], None] | None = None,
        advice: str = "",
    ) -> None:
        if timeout is not None and not timeout > 0:
            raise InputError("the timeout must be a positive number of seconds")
        if memory is not None and not 1 <= memory <= 2**20:
            raise InputError("the memory cap is in GB, from 1 up: Macaulay2 does not start in less")
        self.memory_bytes = default_memory() if memory is None else int(memory * _GB)
        self._timeout = timeout
        self._start = time.monotonic()
        self._progress = progress
        self._advice = advice
        self._stage = "starting"

    def reach(self, stage: str) -> None:
        self._stage = stage
        self.check()

    def check(self) -> None:
        self.check_time()
        if self._progress:
            self._progress(self._stage)

    def check_time(self) -> None:
        if self._timeout is not None and time.monotonic() - self._start > self._timeout:
            raise self.failure(f"out of time (--timeout {self._timeout:g})")

    def out_of_memory(self) -> EngineError:
        return self.failure(f"out of memory (--memory {self.memory_bytes / _GB:.3g})")

    def failure(self, cause: str) -> EngineError:
        return EngineError(f"{cause} while {self._stage}" + (f"; {self._advice}" if self._advice else ""))


def default_memory(processes: int = 1) -> int:
    """Half of the memory of the machine or container, shared out, in bytes."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max") as limit:
        total = min(total, int(limit.read()))
    return max(_GB, total // (2 * processes))
