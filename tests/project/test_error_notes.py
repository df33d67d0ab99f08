"""A message names a command's option, and tells a Python user the keyword."""

import pytest

from dagiso_cli import InputError, compare, identify, read_graph


def test_an_error_gives_the_keywords_for_its_options(tmp_path):
    (table := tmp_path / "words.txt").write_text("a b\n")
    for call, keyword in (
        (lambda: identify("a->b->a"), r"cyclic=True; --pdag is read_graph\(..., pdag=True\)"),
        (lambda: compare("a<->b", "a->b", method="exact"), "method="),
        (lambda: read_graph(table), "file_format="),
    ):
        with pytest.raises(InputError, match=f"In Python, .*{keyword}"):
            call()


def test_the_command_prints_no_note(dagiso):
    result = dagiso("identify", "a->b->a")
    assert "--cyclic" in result.stderr and "Python" not in result.stderr
