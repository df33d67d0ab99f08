import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest


@pytest.fixture
def start():
    """Start `dagiso classify` in a process group of its own, which is ended after the test."""
    started = []

    def run(*arguments, stdout=subprocess.PIPE):
        command = [sys.executable, "-m", "dagiso_cli", "classify", *map(str, arguments)]
        started.append(
            subprocess.Popen(
                command,
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
                process_group=0,
                # A shell that runs the tests in the background makes them ignore SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield run
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.fixture(scope="session")
def eventually():
    """Wait until a function returns something true, and return that."""

    def wait(condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.01)
        pytest.fail("the condition never held")

    return wait
