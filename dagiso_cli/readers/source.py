"""The content of a file or of standard input, gzipped or not."""

import io
import os
import sys
from mmap import ACCESS_READ, mmap

from dagiso_cli import lazy
from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_BYTES, check_limit
from dagiso_cli.readers.marked import LineError


def read_bytes(path: str, most: int = -1) -> bytes | mmap:
    """Up to `most` bytes, or all. `-` is standard input."""
    if path == "-" and sys.stdin is None:
        raise InputError("closed; pipe the input in, or name a file")
    try:
        content = sys.stdin.buffer.read(most) if path == "-" else _file(path, most)
    except OSError as error:
        raise InputError(str(error.strerror or error).lower()) from None
    if content[:2] == b"\x1f\x8b":
        try:
            content = lazy.gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, lazy.zlib.error) as error:
            raise InputError(f"damaged gzip file ({error}); compress or copy it again") from None
        check_limit(len(content), MAX_BYTES, "bytes")
    return content


def _file(path: str, most: int) -> bytes | mmap:
    with open(path, "rb") as file:
        # Mapping saves copying a large file. A pipe reports no size, and is read.
        is_large = os.fstat(file.fileno()).st_size >= 1 << 19
        return mmap(file.fileno(), 0, access=ACCESS_READ) if is_large else file.read(most)


def read_text(path: str) -> str:
    """UTF-8 text with `\\n` for every kind of line end."""
    content = read_bytes(path, MAX_BYTES + 1)
    check_limit(len(content), MAX_BYTES, "bytes")
    try:
        text = str(content, "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise LineError(line, "not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise InputError("not UTF-8 text; save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def placed(error: InputError, place: str, line: int = 0) -> InputError:
    """The error with its file and line in front."""
    line = line or (error.line if isinstance(error, LineError) else 0)
    return InputError(f"{place}: line {line}: {error}" if line else f"{place}: {error}")
