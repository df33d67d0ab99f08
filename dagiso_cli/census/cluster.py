"""An ordered map over a Dask cluster."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from pkgutil import resolve_name
from typing import Any, TypeVar

from dagiso_cli import __version__, lazy
from dagiso_cli.errors import EngineError, InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60


def cluster_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], address: str, ahead: int = 8
) -> Generator[Result]:
    """`map(work, tasks)` on the cluster whose scheduler is at `address`.

    For each thread of the cluster, `ahead` tasks are submitted and not yet collected.
    """
    try:
        killed = lazy.distributed.KilledWorker
    except ImportError:
        raise EngineError("a cluster needs Dask; install it with: pip install distributed") from None
    # Dask logs a traceback for each failure that is reported here in a line.
    level = logging.root.manager.disable
    logging.disable()
    try:
        with _connect(address) as client:
            _check_workers(client, address)
            yield from _in_order(client, work, tasks, ahead)
    except killed:
        raise EngineError(f"{address}: workers keep dying on one unit; see the cluster's logs") from None
    except (CancelledError, OSError):
        raise EngineError(f"{address}: lost the scheduler, so any output is incomplete") from None
    finally:
        logging.disable(level)


def _connect(address: str) -> Any:
    try:
        lazy.distributed.comm.get_address_host_port(address)
    except ValueError:
        raise InputError(f"bad address '{address}'; give one such as tcp://127.0.0.1:8786") from None
    try:
        return lazy.distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise EngineError(f"{address}: no Dask scheduler answers; start one with: dask scheduler") from None
    except (RuntimeError, TypeError) as error:
        raise EngineError(f"{address}: cannot connect: {' '.join(str(error).split())}") from None


def _check_workers(client: Any, address: str) -> None:
    """Without this, a cluster that is empty or set up wrongly would hang or fail obscurely."""
    try:
        client.wait_for_workers(1, _WORKER_SECONDS)
    except TimeoutError:
        raise EngineError(f"{address}: no workers; start some with: dask worker {address}") from None
    # A function of the standard library, so that a machine without dagiso can still unpickle it.
    ask = resolve_name, "dagiso_cli:__version__"
    try:
        versions = {client.run_on_scheduler(*ask), *client.run(*ask).values()}
    except ImportError:
        versions = {"missing"}
    if others := sorted(versions - {__version__}):
        raise EngineError(
            f"{address}: dagiso is {others[0]} on part of the cluster; "
            f"install {__version__} for the scheduler and every worker"
        )


def _in_order(
    client: Any, work: Callable[[Task], Result], tasks: Iterable[Task], ahead: int
) -> Generator[Result]:
    tasks = iter(tasks)
    submitted: deque[Any] = deque()
    while True:
        # Asked each time, because a batch system adds workers while the census runs.
        room = ahead * max(sum(client.nthreads().values()), 1) - len(submitted)
        submitted.extend(client.submit(work, task, pure=False) for task in islice(tasks, max(room, 0)))
        if not submitted:
            return
        for _ in range(len(submitted) // ahead + 1):
            yield submitted.popleft().result()
