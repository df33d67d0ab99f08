import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from dagiso_cli.commands import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whatever modules are loaded, which varies with the tests run before.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def shared():
    """The folder of corpus files, which is not part of the repository."""
    if not os.environ.get("DAGISO_SHARED"):
        pytest.skip("DAGISO_SHARED does not name the corpus")
    return Path(os.environ["DAGISO_SHARED"])


@pytest.fixture(scope="session")
def dagiso():
    """Run the real program: `dagiso("iso", g, h, input=...)` gives a CompletedProcess of text."""

    def run(*arguments, input="", timeout=120, **options):
        command = [sys.executable, "-m", "dagiso_cli", *map(str, arguments)]
        return subprocess.run(
            command, input=input, capture_output=True, encoding="utf-8", timeout=timeout, **options
        )

    return run


@pytest.fixture
def command(capsys, monkeypatch):
    """As `dagiso`, but in this process, which is a hundred times quicker."""

    def run(*arguments, input=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode()), encoding="utf-8"))
        capsys.readouterr()
        status = main.run(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run
