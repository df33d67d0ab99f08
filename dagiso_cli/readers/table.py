"""Delimited text as rows of cells, for graphs and for data."""

import csv
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dagiso_cli.readers.marked import LineError

# In order of preference: with decimal commas, a comma splits rows as evenly as the true separator does.
SEPARATORS = "\t;,|"


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without spaces around them, and without the empty ones at the end."""
    width: int
    """The number of cells written, empty or not."""

    def padded(self, width: int) -> list[str]:
        return self.cells + [""] * (width - len(self.cells))

    @property
    def is_title(self) -> bool:
        """Whether it could be a title or a footnote."""
        return self.cells[0].startswith("#") or len(self.cells) - self.cells.count("") == 1


def split_rows(
    lines: Iterable[str], separator: str, line: int = 1, may_wrap: Callable[[str], bool] = lambda _: False
) -> Iterator[Row]:
    """The rows that are not blank, counted from `line`. A space stands for any run of blanks.

    A stray quotation mark must not swallow rows, so a cell goes on only over lines that `may_wrap` allows.
    """
    if separator == " ":
        lines = (text.strip().replace("\t", " ") + "\n" for text in lines)
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), line
    try:
        for cells in reader:
            if first + reader.line_num > line + 1:
                if not all(may_wrap(part) for cell in cells for part in (cell + " ").splitlines()[1:]):
                    raise LineError(line, "a quotation mark runs on into the next rows; close or remove it")
                cells = [" ".join(cell.split()) for cell in cells]
            width, cells = len(cells), list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells or width > 1:
                yield Row(line, cells, width)
            line = first + reader.line_num
    except csv.Error:
        raise LineError(line, "a cell is too long; close its quotation mark, or shorten it") from None
