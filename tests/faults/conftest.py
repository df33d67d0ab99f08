import os
import subprocess
import sys
import time
from contextlib import suppress
from uuid import uuid4

import psutil
import pytest


class Runs:
    """Starts dagiso in empty directories, and keeps track of everything that it starts in turn."""

    def __init__(self, folder):
        self.folder = folder
        self.mark = uuid4().hex
        self.env = os.environ | {"HOME": str(folder), "TMPDIR": str(folder), "DAGISO_TEST_RUN": self.mark}
        self.env.pop("PYTHONUNBUFFERED", None)

    def start(self, *arguments, shell="", env=(), **options):
        """`shell` is a line of sh in which "$@" is the command. A variable set to None is removed."""
        command = [sys.executable, "-m", "dagiso_cli", *map(str, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            ["/bin/sh", "-c", shell, "sh", *command] if shell else command,
            cwd=self.folder,
            env={name: value for name, value in (self.env | dict(env)).items() if value is not None},
            encoding="utf-8",
            **streams | options,
        )

    def finish(self, process):
        output, errors = process.communicate(timeout=120)
        return process.returncode, output, errors

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("DAGISO_TEST_RUN") == self.mark:
                    found.append(process)
        return found

    def busy_engine(self, process):
        """The Macaulay2 of `process`, once it is past starting."""
        engines = self.wait_for(
            lambda: [p for p in psutil.Process(process.pid).children() if p.cpu_times().user > 0.6]
        )
        return engines[0]

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value


@pytest.fixture
def runs(tmp_path):
    """Each test that uses it also asserts that no process and no file is left."""
    folder = tmp_path / "home"
    folder.mkdir()
    runs = Runs(folder)
    yield runs
    try:
        runs.wait_for(lambda: not runs.processes())
    finally:
        for process in runs.processes():
            process.kill()
    assert list(folder.iterdir()) == []
