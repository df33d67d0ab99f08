"""The numbers of a large, regular table, parsed by Arrow on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np
import pyarrow
import pyarrow.csv

from dagiso_cli.fitting.distributions import Floats
from dagiso_cli.readers.data_numbers import MISSING
from dagiso_cli.readers.data_table import Table

_BYTES_PER_COLUMN = 10_000  # Blocks of about a thousand rows stay in the cache.


def read_bulk(table: Table, width: int, positions: Sequence[int], mark: str) -> Floats | None:
    """A line per position and a column per line of the file; None if anything needs a closer look."""
    blocks = list(_blocks(table, _BYTES_PER_COLUMN * max(width, 30)))
    ends = list(accumulate(1 + np.count_nonzero(np.frombuffer(block, np.uint8) == 10) for block in blocks))
    columns = np.empty((len(positions), ends[-1]))
    names = [str(i) for i in range(width)]
    wanted = [names[i] for i in positions]
    parsing = pyarrow.csv.ParseOptions(delimiter=table.delimiter)
    conversion = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(wanted, pyarrow.float64()),
        include_columns=wanted,
        null_values=MISSING,
        decimal_point=mark,
    )
    reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 30)

    def fill(block: memoryview, target: Floats) -> bool:
        try:
            parsed = pyarrow.csv.read_csv(pyarrow.py_buffer(block), reading, parsing, conversion)
        except pyarrow.ArrowInvalid:
            return False
        if parsed.num_rows != target.shape[1]:
            return False  # A blank line, or a quotation that spans lines and may have swallowed rows.
        # Arrow's other ways to numpy import pandas, where it is installed.
        (batch,) = parsed.combine_chunks().to_batches()
        target[:] = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
        # What looks like missing values may be a run of blanks, or an empty row.
        missing = np.isnan(target)
        return not (missing if table.delimiter == " " else missing.all(axis=0)).any()

    pool = ThreadPoolExecutor(pyarrow.cpu_count())
    try:
        return columns if all(pool.map(fill, blocks, np.hsplit(columns, ends[:-1]))) else None
    finally:
        pool.shutdown(cancel_futures=True)


def _blocks(table: Table, size: int) -> Iterator[memoryview]:
    """The rows in runs of whole lines, each without its last line ending."""
    content, start = table.content, table.body_offset
    tail = content[-4096:]
    last = len(content) - len(tail) + len(tail.rstrip(b"\r\n"))
    while (end := content.find(b"\n", start + size, last)) >= 0:
        yield memoryview(content)[start:end]
        start = end + 1
    yield memoryview(content)[start:last]
