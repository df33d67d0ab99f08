"""XML as a tree of elements that know their line. Entities are refused, never expanded."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from dagiso_cli.readers.limits import MAX_DEPTH, check_limit
from dagiso_cli.readers.marked import LineError


class Element(NamedTuple):
    tag: str
    """In lower case, without its prefix."""
    attributes: dict[str, str]
    children: list["Element"]
    pieces: list[str]
    line: int

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def all(self, tag: str) -> list["Element"]:
        """The children with this tag."""
        return [child for child in self.children if child.tag == tag]

    def descendants(self) -> Iterator["Element"]:
        stack = self.children[::-1]
        while stack:
            element = stack.pop()
            yield element
            stack += element.children[::-1]


def parse_xml(text: str, root_tag: str) -> Element:
    """The root element, which must have this tag."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    # Defaults from a DTD are copied to every element, which multiplies the file's size like an entity.
    parser.specified_attributes = True
    stack = [Element("", {}, [], [], 0)]
    body = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(body))

    def start(tag: str, attributes: dict[str, str]) -> None:
        check_limit(len(stack), MAX_DEPTH, "levels of nesting")
        element = Element(
            tag.rpartition(":")[2].lower(), attributes, [], [], parser.CurrentLineNumber + skipped
        )
        stack[-1].children.append(element)
        stack.append(element)

    def refuse_entity(name: str, *_: object) -> NoReturn:
        line = parser.CurrentLineNumber + skipped
        raise LineError(line, f"the XML entity {name} is not expanded; write its text in its place")

    def check_doctype(_: str, system_id: str | None, *__: object) -> None:
        # With a DTD that it has not read, expat drops an unknown entity in an attribute without a word.
        if system_id and (entity := re.search(r"&(?!(?:amp|lt|gt|quot|apos);)([\w.:-]++);", body)):
            refuse_entity(entity[1])

    parser.StartDoctypeDeclHandler = check_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda piece: stack[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise LineError(error.lineno + skipped, f"malformed XML: {expat.ErrorString(error.code)}") from None
    root = stack[0].children[0]
    if root.tag != root_tag:
        raise LineError(root.line, f"the root element is <{root.tag}>; expected <graphml> or <BIF>")
    return root
