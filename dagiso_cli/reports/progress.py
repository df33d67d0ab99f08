"""A progress line on standard error, shown only on a terminal."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from dagiso_cli import lazy
from dagiso_cli.reports.text import printable

_QUIET_SECONDS = 0.5  # A quick run shows nothing, and does not pay for importing rich.
_RETRY_SECONDS = 0.05


class _Line:
    def __init__(self) -> None:
        self._text, self._start = "working", time.monotonic()
        self._is_due, self._stack = True, ExitStack()
        self._show: Callable[[str], None] | None = None

    def update(self, text: str) -> None:
        self._text = text
        if self._is_due and time.monotonic() - self._start >= _QUIET_SECONDS:
            self._is_due = False
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self._show = self._stack.enter_context(_spinner(printable(text)))
        if self._show:
            self._show(printable(text))

    def on_timer(self, _: int, frame: FrameType | None) -> None:
        """An import that the timer interrupted may have left half made a module that rich needs."""
        while frame and "importlib" not in frame.f_code.co_filename:
            frame = frame.f_back
        if self._is_due and not frame:
            self.update(self._text)

    def erase(self) -> None:
        self._is_due, self._show = False, None
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self._stack.close()


_open: list[_Line] = []


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the line's text. The line is erased at the end of the outermost block.

    A timer shows it during a long step that does not report. It counts the processor's time, so that the line
    stays away while the user types the input or pages through the output.
    """
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    if _open:
        yield _open[-1].update
        return
    _open.append(line := _Line())
    previous = signal.signal(signal.SIGVTALRM, line.on_timer)
    signal.setitimer(signal.ITIMER_VIRTUAL, _QUIET_SECONDS, _RETRY_SECONDS)
    try:
        yield line.update
    finally:
        _open.pop().erase()
        signal.signal(signal.SIGVTALRM, previous)


def give_way() -> None:
    """Erase the line before results go to the terminal. It would tear them, and they show the progress."""
    if _open and sys.stdout.isatty():
        _open[-1].erase()


@contextmanager
def _spinner(first: str) -> Iterator[Callable[[str], None]]:
    rich = lazy.rich_progress
    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.TimeElapsedColumn(),
    )
    console = lazy.rich_console.Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(first, total=None)
        yield lambda text: bar.update(task, description=text)
