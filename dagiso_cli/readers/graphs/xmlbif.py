"""XMLBIF, versions 0.2 and 0.3."""

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.families import Family, network_graph, not_a_variable
from dagiso_cli.readers.graphs.xml_tree import Element, parse_xml
from dagiso_cli.readers.marked import LineError, MarkedGraph


def parse(text: str) -> MarkedGraph:
    networks = parse_xml(text, "bif").all("network")
    if not networks:
        raise InputError("no <NETWORK> in this XMLBIF")
    if len(networks) > 1:
        raise LineError(networks[1].line, "a second network starts here; give each its own file")
    variables, families = [], []
    for element in networks[0].children:
        if element.tag == "variable":
            name = _only(element, "name")
            for key, kind in element.attributes.items():
                if key.lower() == "type" and kind.lower() in ("decision", "utility"):
                    raise not_a_variable(kind.lower(), name, element.line)
            variables.append((name, element.line))
        elif element.tag in ("definition", "probability"):
            parents = [given.text.strip() for given in element.all("given")]
            families.append(Family(_only(element, "for"), parents, element.line))
    return network_graph(variables, families)


def _only(element: Element, tag: str) -> str:
    found = element.all(tag)
    if len(found) != 1:
        raise LineError(element.line, f"<{element.tag.upper()}> needs exactly one <{tag.upper()}>")
    return found[0].text.strip()
