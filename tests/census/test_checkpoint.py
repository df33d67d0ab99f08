import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from dagiso_cli.census.family import Family
from dagiso_cli.census.run import Census, Listing
from dagiso_cli.errors import InputError
from dagiso_cli.reports.classes import batch_text

GOLDEN = Path(__file__).with_name("golden")
CENSUS = Census(Family("dags", 3), listing=Listing("d6", partial(batch_text, "d6")))


def resume(path):
    return list(CENSUS.run(checkpoint=str(path)))


@pytest.fixture
def computed(monkeypatch):
    """The units that are computed, as opposed to read back."""
    units, unit = [], Census.unit
    monkeypatch.setattr(Census, "unit", lambda census, k: units.append(k) or unit(census, k))
    return units


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("v1-dags-7-count", "--dags 7 --count"),
        ("v1-dags-6-connected-d6", "--dags 6 --connected --edges 5-8 --format d6"),
        ("v1-trees-8-json", "--trees 8 --format json"),
    ],
)
def test_half_finished_checkpoints_of_version_1_resume(command, tmp_path, name, arguments):
    stored = GOLDEN / f"{name}.jsonl"
    path = Path(shutil.copy(stored, tmp_path))
    resumed = command("classify", *arguments.split(), "--checkpoint", path)
    assert (resumed.returncode, resumed.stderr) == (0, "")
    assert resumed.stdout == command("classify", *arguments.split()).stdout
    assert path.read_bytes().startswith(stored.read_bytes())
    assert path.stat().st_size > stored.stat().st_size


def test_a_kill_at_any_byte_loses_and_repeats_no_unit(tmp_path, computed):
    path = tmp_path / "checkpoint"
    expected = resume(path)
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        computed.clear()
        assert resume(path) == expected
        assert path.read_bytes() == whole
        assert computed == list(range(max(whole[:size].count(b"\n") - 1, 0), CENSUS.units))


def test_a_killed_listing_resumes_with_other_jobs(dagiso, start, eventually, tmp_path):
    path = tmp_path / "checkpoint"
    arguments = "--dags", 7, "--format", "d6"
    # Nobody reads its pipe, so it cannot finish.
    process = start(*arguments, "--jobs", 2, "--checkpoint", path)
    eventually(lambda: path.exists() and path.read_bytes().count(b"\n") > 5)
    second = dagiso("classify", *arguments, "--checkpoint", path)
    assert (second.returncode, second.stdout) == (2, "")
    assert "another dagiso is using" in second.stderr
    process.kill()
    process.wait()
    resumed = dagiso("classify", *arguments, "--jobs", 1, "--checkpoint", path)
    assert resumed.stdout == dagiso("classify", *arguments).stdout
    units = [json.loads(line)["unit"] for line in path.read_text().splitlines()[1:]]
    assert units == list(range(Census(Family("dags", 7)).units))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "my thesis\n", "is not a checkpoint"),
        (lambda text: '{"edges": [["a", "b"]]}', "is not a checkpoint"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2; upgrade"),
        (lambda text: text.replace('"nodes": 3', '"nodes": 4'), "with nodes 4 and not 3"),
        (lambda text: text.replace('"d6"', '"count"'), 'with output "count" and not "d6"'),
        (lambda text: text.replace('"classes": 2', '"classes": 3'), ":4: damaged"),
        (lambda text: text + text.splitlines()[-1] + "\n", ":6: damaged"),
    ],
)
def test_another_file_is_refused_before_any_output_and_left_alone(tmp_path, change, message):
    path = tmp_path / "checkpoint"
    resume(path)
    path.write_text(text := change(path.read_text()))
    with pytest.raises(InputError, match=message):
        next(CENSUS.run(checkpoint=str(path)))
    assert path.read_text() == text


@pytest.mark.parametrize("name", [".", "missing/checkpoint"])
def test_a_path_that_cannot_be_a_checkpoint(tmp_path, name):
    with pytest.raises(InputError, match="choose another"):
        resume(tmp_path / name)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_output_into_the_checkpoint_is_refused_under_any_name(tmp_path, stream):
    path, link = tmp_path / "checkpoint", tmp_path / "link"
    link.symlink_to(path)
    with path.open("w") as file:
        done = subprocess.run(
            [sys.executable, "-m", "dagiso_cli", "classify", "--dags", "3", "--checkpoint", link],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: file},
            text=True,
        )
    (line,) = (path.read_text() + (done.stdout or done.stderr or "")).splitlines()
    assert done.returncode == 2
    assert "is both the checkpoint and" in line


@pytest.mark.parametrize("mode", ["r+", "a"])
@pytest.mark.parametrize("units", [1, CENSUS.units])
def test_another_program_that_writes_into_the_checkpoint_is_noticed(tmp_path, mode, units):
    path = tmp_path / "checkpoint"
    run = CENSUS.run(checkpoint=str(path))
    output = "".join(next(run).output for _ in range(units))
    with path.open(mode) as file:
        file.write(output)
    with pytest.raises(InputError, match="something else wrote"):
        list(run)
