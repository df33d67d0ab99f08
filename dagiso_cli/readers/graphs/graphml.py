"""GraphML, as networkx, igraph, Gephi and yEd write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from dagiso_cli.readers.graphs.attributes import Attributes, Link, Node, mark_listed, named_graph
from dagiso_cli.readers.graphs.entities import html_text
from dagiso_cli.readers.graphs.xml_tree import line_of, parse_xml
from dagiso_cli.readers.marked import LineError, MarkedGraph

_OWN = {" line", "id", "source", "target", "directed", "edgedefault"}
_MARKS = {"directed": "->", "true": "->", "1": "->", "undirected": "--", "false": "--", "0": "--"}


def parse(text: str) -> MarkedGraph:
    root, top = parse_xml(text, "graphml", "graph")
    names: dict[str, str] = {}
    defaults: dict[str, Attributes] = {"node": {}, "edge": {}, "graph": {}}
    for key in root.findall("key"):
        name = names[_required(key, "id")] = key.get("attr.name", key.get("id", "")).lower()
        for kind, values in defaults.items():
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("default", "").strip()):
                values[name] = default
    nodes: list[Node] = []
    links: list[Link] = []
    for element, direction in _members(top, "directed"):
        line = line_of(element)
        if element.tag == "hyperedge":
            raise LineError(line, "a hyperedge has no meaning in a DAG; replace it by edges")
        # A node that holds a graph is a frame around other nodes.
        if element.tag == "node" and element.find("graph") is None:
            nodes.append((_required(element, "id"), _data(element, names, defaults), line))
        elif element.tag == "edge" or "source" in element.attrib:
            if not (mark := _MARKS.get(element.get("directed", direction).lower())):
                raise LineError(line, "edgedefault is directed or undirected, and directed is true or false")
            data = _data(element, names, defaults)
            links.append((_required(element, "source"), mark, _required(element, "target"), data, line))
    drawn = any("nodelabel" in data for _, data, _ in nodes)
    marked = named_graph(nodes, links, ("name", "nodelabel", "label"), ids_are_names=not drawn)
    mark_listed(marked, _data(top, names, defaults))
    return marked


def _members(graph: Element, inherited: str) -> Iterator[tuple[Element, str]]:
    """What is in a graph and in those nested in it, each with the default direction of edges there."""
    direction = graph.get("edgedefault", inherited)
    for element in graph:
        yield element, direction
        for nested in element.findall("graph") if len(element) else ():
            yield from _members(nested, direction)


def _data(element: Element, names: dict[str, str], defaults: dict[str, Attributes]) -> Attributes:
    """With what yEd draws, and with the attributes that people type into the tag itself."""
    data = defaults.get(element.tag, {}).copy()
    if not _OWN.issuperset(element.attrib):
        data |= {key.lower(): value for key, value in element.items() if key not in _OWN}
    for datum in element.findall("data"):
        key = _required(datum, "key")
        if not len(datum):
            data[names.get(key, key.lower())] = datum.text or ""
            continue
        for part in datum.iter():
            # yEd 3 writes NodeLabel, and yEd Live writes Label.Text or a Label with a Text.
            if part.tag in ("nodelabel", "label.text", "label") and element.tag == "node":
                label = part.get("Text", part.text or "").strip()
                if label := html_text(label) if label.lower().startswith("<html>") else label:
                    data.setdefault("nodelabel", label.replace("\n", " "))
            elif part.tag == "arrows":
                data |= {f"{end}arrow": part.get(end, "none") for end in ("source", "target")}
            elif part.tag.endswith(".sourcearrow") or part.get("sourceArrow", "NONE") != "NONE":
                fault = "cannot read yEd Live's arrowhead at a source; save from yEd 3"
                raise LineError(line_of(element), fault)
    return data


def _required(element: Element, attribute: str) -> str:
    if (value := element.get(attribute)) is None:
        raise LineError(line_of(element), f"<{element.tag}> has no {attribute}")
    return value
