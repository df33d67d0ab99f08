"""A Macaulay2 process that runs one program after another.

Nothing touches the disk, so no way of dying can leave a file behind. Programs go through the terminal,
which is in raw mode because a cooked one cuts lines at 4,095 bytes.
"""

import os
import re
import resource
import signal
import time
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

import pexpect

from dagiso_cli.algebra.budget import Budget
from dagiso_cli.algebra.installation import find_macaulay2
from dagiso_cli.errors import EngineError

_FLAGS = ["-q", "--silent", "--stop", "--no-debug", "--no-preload", "--no-readline", "--no-randomize"]
# A request is its length in ten digits and then its text. With --stop, any error ends the process.
_SERVE = """(
printWidth = 0; path = delete("./", path);
<< "@ready " << version#"VERSION" << endl;
more := () -> (chunk := read stdio; if chunk == "" then exit 0; chunk);
while true do (
    request := more();
    while #request < 10 or #request < 10 + value substring(0, 10, request) do request = request | more();
    value substring(10, request);
    << "@done" << endl))"""
_ENVIRONMENT = {
    "HOME": os.devnull,  # M2 hangs without one.
    "GC_INITIAL_HEAP_SIZE": "200M",  # Spares the collections during its start.
    "OPENBLAS_NUM_THREADS": "1",
    "LC_ALL": "C",
}
_START_SECONDS = 30
_POLL_SECONDS = 0.1
_OUT_OF_MEMORY = re.compile(
    "out of memory|bad_alloc|(cannot|unable to) allocate|memory exhausted|heap sect|failed to expand heap",
    re.I,
)


class Macaulay2:
    """Starts at once and boots while the caller works. Use it in a `with` block, which kills it."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._path = find_macaulay2()
        self._version = ""
        self._lines = deque[str]()
        self._unfinished: list[bytes] = []
        self._chatter = deque[str](maxlen=30)
        try:
            self._child: Any = pexpect.spawn(
                self._path,
                [*_FLAGS, "-e", _SERVE],
                # M2 prefers packages in its directory to its own.
                cwd=os.path.dirname(__file__),
                env=os.environ | _ENVIRONMENT,
                preexec_fn=self._prepare_child,
                use_poll=True,
            )
        except (OSError, pexpect.ExceptionPexpect) as error:
            raise EngineError(f"{self._path} could not be started as Macaulay2: {error}") from None
        self._child.delaybeforesend = None
        self._child.ptyproc.delayafterclose = 0  # type: ignore[attr-defined]

    def _prepare_child(self) -> None:
        tty.setraw(0)
        # The hang-up is what ends M2 if dagiso is killed, and nohup would have it ignored.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower cap is already in force.
            resource.setrlimit(resource.RLIMIT_AS, (self._budget.memory_bytes,) * 2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Only a kill stops every computation. The group includes whatever a wrapper script started.
        if self._child.isalive():
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
        self._child.close()

    def version(self) -> str:
        """Wait until M2 has started."""
        give_up = time.monotonic() + _START_SECONDS
        while not self._version:
            self._read()
            while self._lines:
                line = self._lines.popleft()
                self._chatter.append(line)
                if match := re.fullmatch(r"@ready ([\d.]+)\S*", line):
                    self._version = match[1]
            if not self._version and time.monotonic() > give_up:
                raise EngineError(f"{self._path} did not answer as Macaulay2 in {_START_SECONDS} s")
        return self._version

    def submit(self, program: str) -> None:
        self.version()
        request = f"{len(program):010}{program}".encode("ascii")
        try:
            while request:
                request = request[self._child.send(request[:65536]) :]
        except OSError:
            raise self._death() from None

    def results(self) -> Iterator[tuple[str, str]]:
        """The lines `@tag text` of the submitted program. `@stage` lines go to the budget."""
        while True:
            while not self._lines:
                self._read()
            line = self._lines.popleft()
            tag, _, text = line.partition(" ")
            if tag == "@done":
                return
            if tag == "@stage":
                self._budget.reach(text)
            elif tag.startswith("@"):
                yield tag[1:], text
            else:
                self._chatter.append(line)

    def run(self, program: str) -> list[tuple[str, str]]:
        self.submit(program)
        return list(self.results())

    def _read(self) -> None:
        self._budget.check()
        try:
            *ended, rest = self._child.read_nonblocking(65536, _POLL_SECONDS).split(b"\n")
        except pexpect.TIMEOUT:
            return
        except pexpect.EOF:
            raise self._death() from None
        for piece in ended:
            self._lines.append(b"".join([*self._unfinished, piece]).decode(errors="replace"))
            self._unfinished.clear()
        self._unfinished.append(rest)

    def _death(self) -> EngineError:
        said = [*self._chatter, b"".join(self._unfinished).decode(errors="replace")]
        if any(map(_OUT_OF_MEMORY.search, said)):
            return self._budget.out_of_memory()
        if not self._version:
            return EngineError(f"{self._path} is not a working Macaulay2; check DAGISO_M2 and the PATH")
        self._child.wait()
        if self._child.signalstatus:
            cause = signal.strsignal(self._child.signalstatus)
            return self._budget.failure(f"Macaulay2 died of signal {self._child.signalstatus} ({cause})")
        cause = next((line for line in said if "error" in line), f"exit status {self._child.exitstatus}")
        return EngineError(f"Macaulay2 {self._version} failed: {cause[:300]}")


def describe_macaulay2() -> str:
    """A line for `--version`."""
    try:
        with Macaulay2(Budget()) as engine:
            return f"Macaulay2 {engine.version()} ({find_macaulay2()})"
    except EngineError as error:
        return str(error)
