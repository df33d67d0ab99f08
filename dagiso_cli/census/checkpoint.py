"""A file of the finished parts of a census.

It is JSON lines: a header with the format's version and the request, then a record for each unit, in order.
A table of ideals has a record for each finished class instead, in any order, since a class that ran out of
time is tried again. The file is only ever appended to, so a kill can spoil no more than the last line, which
then lacks its newline and is dropped.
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
    """An open checkpoint. `units` and `classes` say where in the file each record starts."""

    def __init__(self, path: str, file: BinaryIO, request: Mapping[str, object]) -> None:
        self._path, self._file, self._synced = path, file, time.monotonic()
        self.units: list[int] = []
        self.classes: dict[int, int] = {}
        self._header = self._checked_header(request)
        self._size = self._index()
        file.truncate(self._size)

    def unit(self, number: int) -> UnitResult:
        record = self._read(self.units[number])
        return UnitResult(record["classes"], record["labelled_models"], _unpacked(record["output"]))

    def row(self, number: int) -> str:
        return _unpacked(self._read(self.classes[number])["output"])

    def add_unit(self, result: UnitResult) -> None:
        record = {"unit": len(self.units), **result._replace(output=_packed(result.output))._asdict()}
        self.units.append(self._append(record))

    def add_row(self, number: int, output: str) -> None:
        self.classes[number] = self._append({"class": number, "output": _packed(output)})

    def check_intact(self) -> None:
        """A program that takes no lock, such as `tee`, may be writing the output over the records."""
        number = self._file.fileno()
        if os.fstat(number).st_size != self._size or os.pread(number, len(self._header), 0) != self._header:
            raise InputError(
                f"{self._path}: something else wrote into the checkpoint; delete it, and send the output "
                "to another file"
            )

    def _read(self, start: int) -> dict[str, Any]:
        self.check_intact()
        self._file.seek(start)
        return _parsed(self._file.readline())

    def _append(self, record: dict[str, Any]) -> int:
        self.check_intact()
        start, line = self._size, _line(record | {"crc32": _checksum(record)})
        self._write(line)
        self._size += len(line)
        return start

    def _write(self, line: bytes) -> None:
        try:
            self._file.write(line)
            self._file.flush()
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise OSError(error.errno, error.strerror, self._path) from None

    def _checked_header(self, request: Mapping[str, object]) -> bytes:
        """Write the header or compare it."""
        wanted = _line({"format": _FORMAT, "version": _VERSION, "request": request})
        self._file.seek(0)
        found = self._file.readline(_LONGEST_HEADER)
        if wanted.startswith(found):
            self._write(wanted[len(found) :])
            return wanted
        header = _parsed(found)
        if header.get("format") != _FORMAT or not isinstance(header.get("request"), dict):
            raise InputError(f"{self._path}: exists and is not a checkpoint; choose another file")
        if header.get("version") != _VERSION:
            raise InputError(f"{self._path}: a checkpoint of version {header.get('version')}; upgrade dagiso")
        for key in {**request, **header["request"]}:
            if (stored := header["request"].get(key, False)) != (value := request.get(key, False)):
                raise InputError(
                    f"{self._path}: the checkpoint of another census, with {key} {json.dumps(stored)} "
                    f"and not {json.dumps(value)}; repeat that command, or choose another file"
                )
        return found

    def _index(self) -> int:
        """Check and note each whole record, and return the end of the last."""
        start = self._file.seek(len(self._header))
        for number, line in enumerate(self._file, 2):
            if not line.endswith(b"\n"):
                break
            record = _parsed(line)
            sound = record.pop("crc32", None) == _checksum(record)
            if sound and record.get("unit") == len(self.units):
                self.units.append(start)
            elif sound and "class" in record and record["class"] not in self.classes:
                self.classes[record["class"]] = start
            else:
                raise InputError(
                    f"{self._path}:{number}: damaged; keep only the lines before this one, and run again"
                )
            start += len(line)
        return start


@contextmanager
def open_checkpoint(path: str | None, request: Mapping[str, object]) -> Iterator[Checkpoint | None]:
    """Open the checkpoint of `request`, or start it. Any other file is refused and left as it is."""
    if path is None:
        yield None
        return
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
        checkpoint = Checkpoint(path, file, request)
        yield checkpoint
        checkpoint.check_intact()


def _packed(output: str) -> str:
    return b64encode(zlib.compress(output.encode(), 1)).decode() if output else ""


def _unpacked(packed: str) -> str:
    return zlib.decompress(b64decode(packed)).decode() if packed else ""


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
