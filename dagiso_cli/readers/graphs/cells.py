"""A graph's table as rows, with the separator that splits it most evenly."""

import io
import re
import unicodedata
from collections import Counter
from itertools import islice
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_ITEMS, check_limit
from dagiso_cli.readers.marked import LineError
from dagiso_cli.readers.table import SEPARATORS, Row, split_rows

MOST_TITLES = 10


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
    hint = re.match(rf'(?i)"?sep=([{SEPARATORS}])"?(?=\n)', text)
    separator, text = (hint[1], text[hint.end() :]) if hint else (_separator(text), text)
    check_limit(text.count(separator), MAX_ITEMS, "cells")
    lines = text.split("\n") if "#" in text else ()
    hashes = {number for number, line in enumerate(lines, 1) if line.lstrip()[:1] == "#"}
    rows = [
        row
        for row in split_rows(io.StringIO(text), separator)
        if row.cells and not (row.line in hashes and (separator == " " or row.width == 1))
    ]
    if not rows:
        raise InputError("no rows; expected a graph")
    if text.count('"') % 2 and re.search(rf'(?:^|[{separator}\n])"[^"]*+\Z', text):
        raise LineError(rows[-1].line, "a quote is never closed; is the file cut short?")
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
    if name.isascii() and name.isalnum():
        return name.lower()
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _separator(text: str) -> str:
    """The one that cuts most lines into equally many cells; a space only if no other cuts half of them."""
    sample = islice(re.finditer(r"(?m)^(?! *+#).*\S.*", text[:1_000_000]), 200)
    lines = [re.sub(r'"[^"]*+"', "", line[0]) for line in sample]

    def evenness(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return counts.total(), max(counts.values(), default=0)

    best = max(SEPARATORS, key=evenness)
    return best if 2 * evenness(best)[0] >= len(lines) or evenness(" ") <= evenness(best) else " "
