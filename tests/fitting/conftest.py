import pytest
from data_files import GRAPH

from dagiso_cli.readers.data import bulk as data_bulk
from dagiso_cli.readers.data import rows as data_rows
from dagiso_cli.readers.data.samples import read_data


@pytest.fixture(params=["small", "plain", "bulk"])
def read(request, tmp_path, monkeypatch):
    """Every file is read as a small one, a middling one and a large one."""
    if request.param == "plain":
        monkeypatch.setattr(data_rows, "PLAIN_BYTES", range(1 << 20))
    if request.param == "bulk":
        monkeypatch.setattr(data_rows, "BULK_BYTES", 0)
        monkeypatch.setattr(data_bulk, "_BYTES_PER_COLUMN", 4)

    def run(text, graph=GRAPH, **options):
        (tmp_path / "d.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_data(tmp_path / "d.csv", graph, **options)

    return run
