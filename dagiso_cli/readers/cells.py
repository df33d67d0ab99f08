"""Delimited text as rows of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from itertools import islice
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_ITEMS, check_limit
from dagiso_cli.readers.marked import LineError

# In order of preference: with decimal commas, a comma splits rows as evenly as the true separator does.
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without spaces around them, and without the empty ones at the end."""
    width: int
    """The number of cells written, empty or not."""

    @property
    def is_title(self) -> bool:
        """Whether it could be a title or a footnote."""
        return self.cells[0].startswith("#") or len(self.cells) - self.cells.count("") == 1


class Table(NamedTuple):
    rows: list[Row]
    """Those that are not empty."""
    separator: str
    text: str
    bare_hashes: set[int]
    """The lines that start with # outside quotes, and so may be comments."""


def split_table(text: str) -> Table:
    # networkx ends each edge with a Python dict, whose commas part nothing.
    if "}" in text:
        text = re.sub(r"(?m)^([^{\n]*+)(?<=[ ,;\t])(\{(?:'[^\"\n]*)?\})$", r'\1"\2"', text)
    if hint := re.match(r'(?i)"?sep=(.)"?(?=\n)', text):
        separator, text = hint[1], text[hint.end() :]
        if separator not in _SEPARATORS:
            raise LineError(1, "the separator must be a comma, a semicolon, a tab or a bar")
    else:
        separator = _separator(text)
    check_limit(text.count(separator), MAX_ITEMS, "cells")
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    hashes = (
        {n for n, row in enumerate(text.split("\n"), 1) if row.lstrip()[:1] == "#"} if "#" in text else set()
    )
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line and "\n" in "".join(cells):
                raise LineError(line, "a quote is not closed on its line; close it, or join the lines")
            width, cells = len(cells), list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (line in hashes and (separator == " " or width == 1)):
                rows.append(Row(line, cells, width))
            line = reader.line_num + 1
    except csv.Error as error:
        raise LineError(line, f"malformed table: {error}") from None
    if text.count('"') % 2 and rows and re.search(rf'(?:^|[{separator}\n])"[^"]*+\Z', text):
        raise LineError(rows[-1].line, "a quote is never closed; is the file cut short?")
    if not rows:
        raise InputError("no rows; expected a graph")
    return Table(rows, separator, text, hashes)


def without_margin(rows: list[Row]) -> list[Row]:
    """Without the empty columns on the left of a table that does not start in a spreadsheet's first."""
    if any(row.cells[0] for row in rows):
        return rows
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    return [Row(row.line, row.cells[margin:], row.width - margin) for row in rows]


def number(cell: str) -> float | None:
    """The value of `1`, `1.0`, `0,5` or `TRUE`, and None for anything else."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower())
    return value if value - value == 0 and "_" not in cell else None


def loosely(name: str) -> str:
    """What is left of a name without letter case, Unicode form, kinds of space and a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _separator(text: str) -> str:
    """The one that cuts most lines into equally many cells; a space only if no other cuts half of them."""
    sample = islice(re.finditer(r"(?m)^(?! *+#).*\S.*", text[:1_000_000]), _SAMPLE_ROWS)
    lines = [re.sub(r'"[^"]*+"', "", line[0]) for line in sample]

    def evenness(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return counts.total(), max(counts.values(), default=0)

    best = max(_SEPARATORS, key=evenness)
    return best if 2 * evenness(best)[0] >= len(lines) or evenness(" ") <= evenness(best) else " "
