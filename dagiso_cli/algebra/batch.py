"""The vanishing ideals of many models, of which a slow one holds up no other."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from threading import Event

from dagiso_cli.algebra.budget import Budget, Unfinished, default_memory
from dagiso_cli.algebra.ideal import Ideal
from dagiso_cli.algebra.vanishing import vanishing_ideal
from dagiso_cli.models.model import Model

_AHEAD = 1000
"""Models taken on for each job before the first is given out. It bounds the memory."""


def vanishing_ideals(
    models: Iterable[Model],
    jobs: int = 1,
    timeout: float | None = None,
    explain: bool = False,
    hilbert: bool = False,
) -> Generator[Ideal]:
    """The ideal of each model, in order, with a `timeout` for each. Closing it ends the work."""
    closed, memory = Event(), default_memory(jobs)
    Budget(timeout)

    def stop_if_closed(_: str) -> None:
        if closed.is_set():
            raise CancelledError

    def compute(model: Model) -> Ideal:
        return ideal_so_far(model, Budget(timeout, memory, stop_if_closed), explain, hilbert)

    # Threads are enough, since each spends its time waiting for a Macaulay2 of its own.
    pool = ThreadPoolExecutor(jobs)
    futures = (pool.submit(compute, model) for model in models)
    try:
        waiting: deque[Future[Ideal]] = deque(islice(futures, _AHEAD * jobs))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(islice(futures, 1))
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)


def ideal_so_far(model: Model, budget: Budget, explain: bool = False, hilbert: bool = False) -> Ideal:
    """The vanishing ideal, or what is proved of it within the budget, with its `shortfall`."""
    try:
        return vanishing_ideal(model, explain=explain, hilbert=hilbert, budget=budget)
    except Unfinished as stop:
        return stop.partial or replace(vanishing_ideal(model, max_degree=1), shortfall=str(stop))
