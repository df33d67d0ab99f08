"""A data file as rows of cells. The graph's names show where the header is and what separates it."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from mmap import mmap
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from dagiso_cli.errors import InputError
from dagiso_cli.fitting.columns import caseless_keys, match_columns

if TYPE_CHECKING:
    from _csv import Reader

Content: TypeAlias = bytes | mmap

_DELIMITERS = ",;\t| "  # A space stands for any run of blanks.
_HEADER_LINES = 200
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n|\Z)")
_NUMERIC = re.compile(r"[-+−$€£¥\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+\s*)?([%$€£¥]\s*)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))


class Layout(NamedTuple):
    """The number of cells in a row of observations, and the position among them of each node."""

    width: int
    positions: list[int]


@dataclass(frozen=True)
class Table:
    """A file whose header has been found."""

    content: Content
    delimiter: str
    preamble: list[str]
    """The lines down to and including the header."""
    labels: list[str]
    used: list[int]
    """The position in `labels` of each node."""

    @property
    def body_offset(self) -> int:
        """Where the rows begin in `content`."""
        preamble = "".join(self.preamble).encode()
        return self.content.find(preamble) + len(preamble)

    def rows(self) -> Iterator[Row]:
        """The rows below the header, but for blank lines."""
        return self.rows_of(memoryview(self.content)[self.body_offset :], len(self.preamble) + 1)

    def rows_of(self, block: memoryview, first_line: int) -> Iterator[Row]:
        """The rows in a run of whole lines."""
        reader = _reader(_lines(block), self.delimiter)
        line = first_line
        try:
            for cells in reader:
                if first_line + reader.line_num > line + 1:
                    cells = self._unfolded(line, cells)
                if len(cells) > 1 or (cells and cells[0].strip()):
                    yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(
                f"line {line}: a cell is too long; close its quotation mark, or shorten it"
            ) from None

    def first_rows(self, count: int) -> list[Row]:
        """Up to `count` rows that are not empty."""
        return list(islice((row for row in self.rows() if not row.is_empty), count))

    def _unfolded(self, line: int, cells: list[str]) -> list[str]:
        """A row that spans lines. A stray quotation mark must not swallow the rows below it."""
        for cell in cells:
            for part in cell.splitlines()[1:]:
                if _holds_data(_split(part.replace('"', ""), self.delimiter), self.used):
                    raise InputError(
                        f"line {line}: a quotation mark runs on into the next rows; close or remove it"
                    )
        return [" ".join(cell.split()) for cell in cells]


def find_table(content: Content, nodes: Sequence[str]) -> Table:
    """Locate the line that names the nodes, below any titles."""
    wanted = set(caseless_keys(nodes))
    lines: list[str] = []
    header = None
    for line in islice(_lines(content), _HEADER_LINES):
        lines.append(line)
        if header and header.matches == len(wanted) and any(map(is_numeric, _split(line, header.delimiter))):
            break
        if header and all(map(is_numeric, wanted)) and (above := _header_above_numbers(lines, wanted)):
            header = above  # The row may hold the nodes' numbers by chance.
            break
        # A title may mention every node too, so a later line wins a tie between complete ones.
        reading = max((_as_header(lines, d, wanted) for d in _DELIMITERS), key=lambda h: h.matches)
        if header is None or reading.matches > header.matches or reading.matches == len(wanted):
            header = reading
    if header is None or not any(map(str.strip, lines)):
        raise InputError("the file is empty")
    if not header.matches:
        header = _likely_header(lines)
    try:
        used = match_columns(nodes, header.labels)
    except InputError as error:
        raise InputError(f"line {header.line}: {error}") from None
    for number, line in enumerate(lines[: header.line - 1], 1):
        cells = _split(line, header.delimiter)
        if len(cells) >= len(header.labels) > 1 and _holds_data(cells, used):
            raise InputError(
                f"line {number} holds data, but the nodes are first named on line {header.line}; "
                "put a line with the names of the columns at the top"
            )
    return Table(content, header.delimiter, lines[: header.line], header.labels, used)


def is_numeric(cell: str) -> bool:
    """Whether a cell looks like a number in some spelling."""
    return _NUMERIC.fullmatch(cell) is not None


class _Header(NamedTuple):
    matches: int
    line: int
    delimiter: str
    labels: list[str]


def _as_header(lines: list[str], delimiter: str, wanted: set[str]) -> _Header:
    """The last of `lines` read as a header."""
    labels = _split(lines[-1], delimiter)
    if lines[-1].startswith("# ") and wanted.isdisjoint(caseless_keys(labels[:1])):  # numpy.savetxt
        labels = _split(lines[-1][2:], delimiter)
    return _Header(len(wanted.intersection(caseless_keys(labels))), len(lines), delimiter, labels)


def _header_above_numbers(lines: list[str], wanted: set[str]) -> _Header | None:
    """The last line but one, if the last has a number below each of its cells."""
    for delimiter in _DELIMITERS:
        header, cells = _as_header(lines[:-1], delimiter, wanted), _split(lines[-1], delimiter)
        if len(header.labels) == len(cells) > 1 and all(header.labels[1:]) and all(map(is_numeric, cells)):
            return header
    return None


def _likely_header(lines: list[str]) -> _Header:
    """The line to complain about if none names a node: the first that is about as wide as any."""
    readings = [
        max((_as_header(lines[:end], d, set()) for d in _DELIMITERS), key=_breadth)
        for end in range(1, min(len(lines), 10) + 1)
    ]
    widest = len(max(readings, key=_breadth).labels)
    header = next((h for h in readings if len(h.labels) >= widest - 1 and any(h.labels)), readings[0])
    if all(map(is_numeric, header.labels)):
        raise InputError("no line names the nodes; put a line with the names of the columns at the top")
    return header


def _breadth(header: _Header) -> tuple[bool, int]:
    return header.delimiter != " " and len(header.labels) > 1, len(header.labels)


def _holds_data(cells: list[str], used: Sequence[int]) -> bool:
    return 2 * sum(is_numeric(cells[i]) for i in used if i < len(cells)) > len(used)


def _lines(content: Content | memoryview) -> Iterator[str]:
    try:
        yield from codecs.iterdecode((line[0] for line in _LINE.finditer(content)), "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save the table as CSV in UTF-8") from None


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(_reader([line], delimiter)) or [""]
    except csv.Error:
        return [""]
