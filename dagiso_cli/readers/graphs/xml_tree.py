"""XML as a tree of elements that know their line. Entities are refused, never expanded."""

import re
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_DEPTH, check_limit
from dagiso_cli.readers.marked import LineError, second_graph


def line_of(element: Element) -> int:
    return int(element.attrib[" line"])


def parse_xml(text: str, root_tag: str, graph_tag: str) -> tuple[Element, Element]:
    """The root, and the one graph in it. Tags are in lower case, without their prefixes."""
    parser, builder, body, open_tags = expat.ParserCreate(), TreeBuilder(), text.lstrip(), []
    parser.buffer_text = True
    # Defaults from a DTD are copied to every element, which multiplies the file's size like an entity.
    parser.specified_attributes = True
    skipped = text.count("\n", 0, len(text) - len(body))

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag := tag.rpartition(":")[2].lower())
        if len(open_tags) > MAX_DEPTH:
            check_limit(len(open_tags), MAX_DEPTH, "levels of nesting")
        attributes[" line"] = str(parser.CurrentLineNumber + skipped)
        builder.start(tag, attributes)

    def refuse_entity(name: str, *_: object) -> NoReturn:
        line = parser.CurrentLineNumber + skipped
        raise LineError(line, f"the XML entity {name} is not expanded; write its text in its place")

    def check_doctype(_: str, system_id: str | None, *__: object) -> None:
        # With a DTD that it has not read, expat drops an unknown entity in an attribute without a word.
        if system_id and (entity := re.search(r"&(?!(?:amp|lt|gt|quot|apos);)([\w.:-]++);", body)):
            refuse_entity(entity[1])

    parser.StartDoctypeDeclHandler, parser.StartElementHandler = check_doctype, start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise LineError(error.lineno + skipped, f"malformed XML: {expat.ErrorString(error.code)}") from None
    root = builder.close()
    if root.tag != root_tag:
        raise LineError(line_of(root), f"the root element is <{root.tag}>; expected <graphml> or <BIF>")
    if len(graphs := root.findall(graph_tag)) != 1:
        raise second_graph(line_of(graphs[1])) if graphs else InputError(f"no <{graph_tag}> in this file")
    return root, graphs[0]
