"""Faults that show only on other supported versions of Python."""

import re
from pathlib import Path

import dagiso_cli


def test_a_group_that_repeats_possessively_is_atomic():
    """Before 3.11.5, so in Debian 12, `(?:ab?c)*+` keeps the `a` of a failed turn. `(?>ab?c)*+` does not."""
    found = []
    for path in Path(dagiso_cli.__file__).parent.rglob("*.py"):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if re.search(r"\)[*+?]\+", line):
                opened = []
                for token in re.findall(r"\\.|\[(?:\\.|[^]])+\]|\((?:\?>)?|\)(?:[*+?]\+)?", line):
                    if token[0] == "(":
                        opened.append(token)
                    elif token[0] == ")" and (opened.pop() if opened else "(") == "(" and token != ")":
                        found.append(f"{path.name}:{number}")
    assert found == []
