"""Holding dagiso's own process to a budget, wherever in Python it is at work."""

import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from dagiso_cli import reports
from dagiso_cli.budget import Budget, shell_limit
from dagiso_cli.errors import EngineError

_INTERVAL_SECONDS = 0.2
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@contextmanager
def watched(timeout: float | None, memory: float | None = None) -> Iterator[Budget]:
    """A budget that binds dagiso's own process too, and shows its progress on a terminal.

    A command reads its graphs under it, since a large file takes seconds.
    """
    with reports.progress.progress_line() as progress, enforced(Budget(timeout, memory, progress)) as budget:
        budget.reach("reading the graph")
        yield budget


@contextmanager
def enforced(budget: Budget) -> Iterator[Budget]:
    """Raise the budget's failure from a timer. That takes over SIGALRM, which a library must not do."""
    if context := click.get_current_context(silent=True):
        budget.has_memory_option = any("--memory" in option.opts for option in context.command.params)
    # A process inherits its peak from the program that started it, which may be a large one.
    cap = max(budget.memory_bytes, _peak_memory())

    def check(*_: object) -> None:
        try:
            # Once it has expired, a partial result is being put together.
            if not budget.expired:
                budget.check_time()
            if _peak_memory() > cap:
                raise budget.out_of_memory()
        except EngineError:
            signal.setitimer(signal.ITIMER_REAL, 0)  # The cleaning up is not to be interrupted in its turn.
            raise

    def swallowed(report: "sys.UnraisableHookArgs") -> None:
        """Python drops what a finalizer raises, so a failure that landed in one is raised again."""
        if isinstance(report.exc_value, EngineError):
            budget.expired = False
            signal.setitimer(signal.ITIMER_REAL, _INTERVAL_SECONDS, _INTERVAL_SECONDS)
        else:
            usual_hook(report)

    usual_hook, sys.unraisablehook = sys.unraisablehook, swallowed
    previous = signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, _INTERVAL_SECONDS, _INTERVAL_SECONDS)
    try:
        yield budget
    except MemoryError:
        # The cap on Python is held by the timer, so this refusal is the system's.
        raise budget.failure(f"out of memory ({shell_limit() or 'the system has no more'})") from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        sys.unraisablehook = usual_hook


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT
