"""A file of the finished units of a census.

It is JSON lines: a header with the format's version and the request, then one record for each unit, in
order. It is only ever appended to, so a kill can spoil no more than the last line, which then lacks its
newline and is dropped.
"""

import fcntl
import json
import os
import stat
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from dagiso_cli.errors import InputError

_FORMAT = "dagiso census checkpoint"
_VERSION = 1
_LONGEST_HEADER = 4096
_SYNC_SECONDS = 5  # The most work that a power cut can lose.


class UnitResult(NamedTuple):
    classes: int
    labelled_models: int
    """The sum of n!/|Aut| over the classes."""
    output: str


class Checkpoint:
    """An open checkpoint. `finished` is the number of units that it holds."""

    def __init__(self, path: str, file: BinaryIO, request: Mapping[str, object]) -> None:
        self._path, self._file, self._synced = path, file, time.monotonic()
        self._start = self._check_header(request)
        self.finished = sum(1 for _ in self._records())
        file.truncate()

    def results(self) -> Iterator[UnitResult]:
        """The units in the file. Read them all before appending."""
        for record in islice(self._records(), self.finished):
            output = zlib.decompress(b64decode(record["output"])).decode() if record["output"] else ""
            yield UnitResult(record["classes"], record["labelled_models"], output)

    def append(self, result: UnitResult) -> None:
        output = b64encode(zlib.compress(result.output.encode(), 1)).decode() if result.output else ""
        record = {"unit": self.finished, **result._replace(output=output)._asdict()}
        self._write(_line(record | {"crc32": _checksum(record)}))
        self.finished += 1

    def _write(self, line: bytes) -> None:
        try:
            self._file.write(line)
            self._file.flush()
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise OSError(error.errno, error.strerror, self._path) from None

    def _check_header(self, request: Mapping[str, object]) -> int:
        """Write the header or compare it, and return its length."""
        wanted = _line({"format": _FORMAT, "version": _VERSION, "request": request})
        self._file.seek(0)
        found = self._file.readline(_LONGEST_HEADER)
        if wanted.startswith(found):
            self._write(wanted[len(found) :])
            return len(wanted)
        header = _parsed(found)
        if header.get("format") != _FORMAT or not isinstance(header.get("request"), dict):
            raise InputError(f"{self._path}: exists and is not a checkpoint; choose another file")
        if header.get("version") != _VERSION:
            raise InputError(f"{self._path}: a checkpoint of version {header.get('version')}; upgrade dagiso")
        for key, value in request.items():
            if (stored := header["request"].get(key)) != value:
                raise InputError(
                    f"{self._path}: the checkpoint of another census, with {key} {json.dumps(stored)} "
                    f"and not {json.dumps(value)}; repeat that command, or choose another file"
                )
        return len(found)

    def _records(self) -> Iterator[dict[str, Any]]:
        """The whole records. The file is left at the end of the last one."""
        self._file.seek(self._start)
        for unit, line in enumerate(self._file):
            if not line.endswith(b"\n"):
                self._file.seek(-len(line), os.SEEK_CUR)
                return
            record = _parsed(line)
            if record.get("unit") != unit or record.pop("crc32", None) != _checksum(record):
                raise InputError(
                    f"{self._path}:{unit + 2}: damaged; keep only the lines before this one, and run again"
                )
            yield record


@contextmanager
def open_checkpoint(path: str, request: Mapping[str, object]) -> Iterator[Checkpoint]:
    """Open the checkpoint of `request`, or start it. Any other file is refused and left as it is."""
    try:
        if os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError(f"{path}: not a regular file; choose another for the checkpoint")
        file = open(path, "a+b")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another file for the checkpoint") from None
    with file:
        try:
            # Unlike flock's, this lock is not shared with forked workers, and it holds over NFS.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"{path}: another dagiso is using this checkpoint; wait for it") from None
        yield Checkpoint(path, file, request)


def _line(record: Mapping[str, object]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _checksum(record: Mapping[str, object]) -> int:
    return zlib.crc32(_line(record))
