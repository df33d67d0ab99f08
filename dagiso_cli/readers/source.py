"""The text of a file or of standard input, gzipped or not."""

import io
import sys
from typing import IO

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_BYTES, check_limit
from dagiso_cli.readers.marked import LineError

GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: str) -> str:
    """UTF-8 text with `\\n` for every kind of line end. `-` is standard input."""
    try:
        if path != "-":
            with open(path, "rb") as file:
                data = _read(file)
        elif sys.stdin is None:
            raise InputError("closed; pipe a graph in, or name a file")
        else:
            data = _read(sys.stdin.buffer)
    except OSError as error:
        raise InputError(str(error.strerror or error).lower()) from None
    if data.startswith(GZIP_MAGIC):
        data = decompress(data)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LineError(line, "not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError("not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    data = stream.read(MAX_BYTES + 1)
    check_limit(len(data), MAX_BYTES, "bytes")
    return data


def decompress(data: bytes) -> bytes:
    """The content of a gzip file, within the limit on bytes."""
    import gzip
    import zlib

    try:
        return _read(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"damaged gzip file ({error}); compress or copy it again") from None
