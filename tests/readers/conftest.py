import warnings

import pytest

from dagiso_cli.errors import InputError
from dagiso_cli.graphs.directed import directed
from dagiso_cli.readers.sources import read_source


@pytest.fixture
def read(tmp_path):
    """Save text or bytes and read them: the graph as `a,b,c | a>b | a<->c, hidden c`, notes in `.notes`."""

    def run(content, name="graph.txt", file_format=None, transpose=False, pdag=False, cyclic=False):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            graph = directed(read_source(path, file_format, transpose, pdag, cyclic), cyclic)
        run.notes = [str(warning.message) for warning in caught]
        marks = [f"{a}<->{b}" for a, b in graph.bidirected]
        marks += [f"{kind} {name}" for kind in ("hidden", "selected") for name in getattr(graph, kind)]
        edges = " ".join(sorted(f"{a}>{b}" for a, b in graph.edges))
        return " | ".join(filter(None, [",".join(graph.nodes), edges, ", ".join(marks)]))

    return run


@pytest.fixture
def refusal(read, tmp_path):
    """The message for a file that must be refused, without the file's name."""

    def run(content, name="graph.txt", **options):
        with pytest.raises(InputError) as caught:
            read(content, name, **options)
        place, _, message = str(caught.value).partition(": ")
        assert place == str(tmp_path / name)
        return message

    return run
