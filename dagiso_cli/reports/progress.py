"""A progress line on standard error, shown only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from dagiso_cli import lazy
from dagiso_cli.reports.text import printable

_QUIET_SECONDS = 0.5  # A quick run shows nothing, and does not pay for importing rich.


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the line's text. The line is erased at the end."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    start = time.monotonic()
    show: Callable[[str], None] | None = None

    with ExitStack() as stack:

        def update(text: str) -> None:
            nonlocal show
            if show is None and time.monotonic() - start >= _QUIET_SECONDS:
                show = stack.enter_context(_spinner())
            if show:
                show(printable(text))

        yield update


@contextmanager
def _spinner() -> Iterator[Callable[[str], None]]:
    rich = lazy.rich_progress
    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.TimeElapsedColumn(),
    )
    console = lazy.rich_console.Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda text: bar.update(task, description=text)
