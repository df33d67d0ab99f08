"""An ordered map over a Dask cluster."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

from dagiso_cli import __version__
from dagiso_cli.errors import EngineError, InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 5
_AHEAD = 8  # Tasks submitted and not yet collected, per thread of the cluster.


def cluster_map(work: Callable[[Task], Result], tasks: Iterable[Task], address: str) -> Generator[Result]:
    """`map(work, tasks)` on the cluster whose scheduler is at `address`. It waits for workers to join."""
    try:
        from distributed import KilledWorker
    except ImportError:
        raise EngineError("a cluster needs Dask; install it with: pip install distributed") from None
    # Dask logs a traceback for each failure that is reported here in a line.
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with _connect(address) as client:
            yield from _in_order(client, work, tasks)
    except KilledWorker:
        raise EngineError(f"{address}: workers keep dying on one unit; see the cluster's logs") from None
    except (CancelledError, OSError):
        raise EngineError(f"{address}: lost the scheduler, so any output is incomplete") from None
    finally:
        logger.setLevel(level)


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        # Given no address, Dask would start a cluster of its own.
        if not address.strip():
            raise ValueError("empty")
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"bad address '{address}': {error}; give one such as tcp://127.0.0.1:8786") from None
    except OSError:
        raise EngineError(f"{address}: no Dask scheduler answers; start one with: dask scheduler") from None


def _in_order(client: Any, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Generator[Result]:
    tasks = iter(tasks)
    submitted: deque[Any] = deque()
    while True:
        # Asked each time, because a batch system adds workers while the census runs.
        room = _AHEAD * max(sum(client.nthreads().values()), 1) - len(submitted)
        submitted.extend(
            client.submit(_run, __version__, work, task, pure=False) for task in islice(tasks, max(room, 0))
        )
        if not submitted:
            return
        for _ in range(len(submitted) // _AHEAD + 1):
            yield submitted.popleft().result()


def _run(version: str, work: Callable[[Task], Result], task: Task) -> Result:
    if version != __version__:
        raise EngineError(f"a worker of the cluster has dagiso {__version__}; install {version} there")
    return work(task)
