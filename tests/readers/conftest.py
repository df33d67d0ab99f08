import pytest

from dagiso_cli.errors import InputError
from dagiso_cli.readers.sources import open_document, read_document
from dagiso_cli.readers.validation import to_latent_dag


@pytest.fixture
def read(tmp_path):
    """Save text or bytes and read them: the graph as `a,b,c | a>b | a<->c, hidden c`, notes in `.notes`."""

    def run(content, name="graph.txt", file_format=None, transpose=False, pdag=False):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run.notes = []
        graph = read_document(
            open_document(path, file_format, transpose, pdag), to_latent_dag, run.notes.append
        )
        marks = [f"{a}<->{b}" for a, b in graph.bidirected] + [f"hidden {name}" for name in graph.hidden]
        edges = " ".join(sorted(f"{a}>{b}" for a, b in graph.dag.edges))
        return " | ".join(filter(None, [",".join(graph.dag.nodes), edges, ", ".join(marks)]))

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
