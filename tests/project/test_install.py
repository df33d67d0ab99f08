"""Setting up a machine, and the package as users install it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def provide(folder, programs, what="macaulay2", **environment):
    """Run the script on a machine that has only `programs`, each a line of shell."""
    for name, body in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    command = [ROOT / "scripts/provide", what]
    return subprocess.run(command, env={"PATH": str(folder), **environment}, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "install --no-install-recommends macaulay2"),
        ("dnf", "sudo dnf install -y Macaulay2"),
        ("brew", "+ brew install Macaulay2/tap/M2"),
    ],
)
def test_a_missing_macaulay2_is_installed_aloud(tmp_path, manager, command):
    done = provide(tmp_path, {manager: ":", "id": "echo 1000", "sudo": ":"})
    assert done.returncode == 0
    assert "Macaulay2 is missing" in done.stderr
    assert command in done.stderr


def test_nothing_is_installed_when_macaulay2_is_there(tmp_path):
    done = provide(tmp_path, {"M2": ":", "apt-get": "exit 1"})
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("programs", "environment", "remedy"),
    [
        ({}, {}, "macaulay2.com"),
        ({"apt-get": ":", "id": "echo 1000"}, {}, "Run this as root"),
        ({"M2": ":"}, {"DAGISO_M2": "absent"}, "correct it"),
    ],
)
def test_a_failure_to_install_gives_the_remedy(tmp_path, programs, environment, remedy):
    done = provide(tmp_path, programs, **environment)
    assert done.returncode == 1
    assert remedy in done.stderr


@pytest.mark.heavy
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_outside_the_checkout(source, tmp_path):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        # The wheel is built from the source archive, so this tests both.
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        (requirement,) = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", requirement)

    ideal = json.loads(run("env/bin/dagiso", "saturate", "1->2->3->4, 2->4", "--format", "json"))
    assert (len(ideal["generators"]), ideal["dimension"]) == (3, 8)
    atlas = run("env/bin/dagiso", "classify", "--trees", "5", "--ideals", "--format", "html")
    assert atlas.count("<article") == 14
    assert run("env/bin/dagiso", "fit", ROOT / "examples/example2.json", ROOT / "examples/example2.csv")
    shutil.rmtree(tmp_path / "env")  # pytest keeps its folders, and this one is large.


@pytest.mark.parametrize("status", [0, 1])
def test_libraries_for_drawings_are_installed_only_if_graphviz_does_not_load(tmp_path, status):
    done = provide(
        tmp_path, {"python3": f"exit {status}", "apt-get": ":", "id": "echo 1000", "sudo": ":"}, "drawing"
    )
    assert (done.returncode, "libglib2.0-0" in done.stderr) == (0, bool(status))
