"""The `heading { body }` blocks of BIF and Hugin files. Bodies are tables, and are skipped unread."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from dagiso_cli.readers.graphs.families import Family
from dagiso_cli.readers.marked import LineError, excerpt

# A Hugin class has `key = value;` between its blocks.
_SETTINGS = re.compile(r'\A(?>[\s;]++|\w++\s*+=(?>"(?>[^"\\]|\\.)*+"|[^;"])*+;)*+')
_LONGEST_NAME = 12  # In words.


class Block(NamedTuple):
    heading: str
    line: int


def blocks(text: str, lexemes: re.Pattern[str], wrapper: str = "") -> Iterator[Block]:
    """Each block's heading, without comments. `lexemes` finds braces, strings and comments.

    A block whose heading begins with `wrapper` holds further blocks.
    """
    heading: list[str] = []
    depth = position = counted = opened = 0
    line = 1
    wrapped = False
    for match in lexemes.finditer(text):
        lexeme = match[0]
        if depth:
            depth += (lexeme == "{") - (lexeme == "}")
            position = match.end()
            continue
        line += text.count("\n", counted, match.start())
        counted = match.start()
        heading += text[position:counted], lexeme if lexeme[0] == '"' else " "
        position = match.end()
        if lexeme in "{}":
            words, heading, opened = _SETTINGS.sub("", "".join(heading)), [], line
            if lexeme == "}":
                if words or not wrapped:
                    raise LineError(line, "this } closes nothing")
                wrapped = False
            elif wrapper and not wrapped and words.lower().startswith(wrapper):
                wrapped = True
            else:
                depth = 1
                yield Block(words.strip(), line - words.count("\n"))
    if depth or wrapped:
        raise LineError(opened, "a { is never closed; is the file cut short?")
    if rest := ("".join(heading) + text[position:]).strip("; \t\n"):
        raise LineError(
            text.rstrip().count("\n") + 1, f"{excerpt(rest)} has no {{ }}; is the file cut short?"
        )


def unquoted(name: str) -> str:
    name = name.strip()
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name


def table_families(
    tables: Iterable[tuple[str, int]], declared: Collection[str], needs_bar: bool
) -> Iterator[Family]:
    """The family in each table's heading. Without `needs_bar`, parents may simply follow the child."""
    for inside, line in tables:
        (child, *others), parents = _sides(inside, declared, line)
        if others and (parents or needs_bar):
            raise LineError(line, f"a joint table of {child} and {others[0]} fixes no edge between them")
        yield Family(child, others or parents, line)


def _sides(inside: str, declared: Collection[str], line: int) -> tuple[list[str], list[str]]:
    """The names before and after the bar in `child | parent, parent`, where the commas are optional."""
    sides: list[list[str]] = [[]]
    for piece in re.findall(r'"[^"]*+"|[|]|[^,|"]++', inside):
        if piece == "|":
            sides.append([])
        elif piece[0] == '"' or piece.strip() in declared:
            sides[-1].append(unquoted(piece))
        else:
            sides[-1] += _spaced_names(piece.split(), declared, line)
    if len(sides) > 2 or not sides[0]:
        raise LineError(line, f"expected ( node | parents ), not {excerpt(inside)}")
    return sides[0], sides[1] if len(sides) > 1 else []


def _spaced_names(words: list[str], declared: Collection[str], line: int) -> Iterator[str]:
    """bnlearn writes names that hold spaces without quotes, so only the declarations can part them."""
    start = 0
    while start < len(words):
        ends = range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1)
        found = [end for end in ends if " ".join(words[start:end]) in declared] or [start + 1]
        name = " ".join(words[start : found[-1]])
        if any(" ".join(words[end : found[-1]]) in declared for end in found[:-1]):
            raise LineError(line, f"{excerpt(name)} may be one node or several; rename it without spaces")
        yield name
        start = found[-1]
