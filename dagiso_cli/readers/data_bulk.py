"""The numbers of a large, regular table, parsed by Arrow on all cores."""

from collections.abc import Sequence

import numpy as np
import pyarrow
import pyarrow.csv

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.readers.data_numbers import MISSING
from dagiso_cli.readers.data_table import Table


def read_bulk(table: Table, width: int, positions: Sequence[int], mark: str) -> Floats | None:
    """A line per position and a column per line of the file; None if anything needs a closer look."""
    content, start = table.content, table.body_offset
    tail = content[-4096:]
    end = len(content) - len(tail) + len(tail.rstrip(b"\r\n"))
    names = [str(i) for i in range(width)]
    wanted = [names[i] for i in positions]
    try:
        parsed = pyarrow.csv.read_csv(
            pyarrow.py_buffer(content)[start:end],
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=table.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pyarrow.float64()),
                include_columns=wanted,
                null_values=MISSING,
                decimal_point=mark,
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    # A quotation that spans lines may have swallowed rows.
    if content.find(b'"', start) >= 0 and parsed.num_rows != content.count(b"\n", start, end) + 1:
        return None
    columns = np.empty((len(wanted), parsed.num_rows))
    for line, column in zip(columns, parsed.columns):
        np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in column.chunks], out=line)
    has_nulls = any(column.null_count for column in parsed.columns)
    if has_nulls and (table.delimiter == " " or np.isnan(columns).all(axis=0).any()):
        return None  # Perhaps a run of blanks, or an empty line, and no missing value at all.
    return columns
