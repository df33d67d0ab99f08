"""GraphML, as networkx, igraph, Gephi and yEd write it."""

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs.attributes import (
    MARKING_KEYS,
    Link,
    Node,
    attribute_mark,
    drawn_mark,
    is_true,
    named_graph,
)
from dagiso_cli.readers.graphs.entities import html_text
from dagiso_cli.readers.graphs.xml_tree import Element, parse_xml
from dagiso_cli.readers.marked import LineError, MarkedGraph

_NAME_KEYS = ("name", "nodelabel", "label")
_KEPT_KEYS = MARKING_KEYS.union(_NAME_KEYS)


def parse(text: str) -> MarkedGraph:
    root = parse_xml(text, "graphml")
    graphs = root.all("graph")
    if not graphs:
        raise InputError("no <graph> in this GraphML")
    if len(graphs) > 1:
        raise LineError(graphs[1].line, "a second graph starts here; give each its own file")
    collector = _Collector(root.all("key"))
    collector.add_graph(graphs[0], "directed")
    drawn = any("nodelabel" in node.attributes for node in collector.nodes)
    return named_graph(collector.nodes, collector.links, _NAME_KEYS, ids_are_names=not drawn)


class _Collector:
    def __init__(self, keys: list[Element]) -> None:
        self.nodes: list[Node] = []
        self.links: list[Link] = []
        self.key_names: dict[str, str] = {}
        self.defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
        for key in keys:
            key_id = _required(key, "id")
            name = self.key_names[key_id] = key.attributes.get("attr.name", key_id).lower()
            for kind, defaults in self.defaults.items():
                if name in _KEPT_KEYS and key.attributes.get("for", "all") in (kind, "all"):
                    defaults.update((name, default.text.strip()) for default in key.all("default"))

    def add_graph(self, graph: Element, edge_default: str) -> None:
        edge_default = graph.attributes.get("edgedefault", edge_default).lower()
        if edge_default not in ("directed", "undirected"):
            raise LineError(graph.line, "edgedefault must be directed or undirected")
        for element in graph.children:
            if element.tag == "hyperedge":
                raise LineError(element.line, "a hyperedge has no meaning in a DAG; replace it by edges")
            inner = element.all("graph")
            # A node that holds a graph is a frame around other nodes.
            if element.tag == "node" and not inner:
                self.nodes.append(self.node(element))
            elif element.tag == "edge":
                self.links.append(self.link(element, edge_default))
            for nested in inner:
                self.add_graph(nested, edge_default)

    def data(self, element: Element) -> dict[str, str]:
        data = dict(self.defaults[element.tag])
        for datum in element.all("data"):
            key = _required(datum, "key")
            if not datum.children:
                data[self.key_names.get(key, key.lower())] = datum.text
        return data

    def node(self, node: Element) -> Node:
        data = self.data(node)
        # yEd 3 writes NodeLabel, and yEd Live writes Label.Text or a Label with a Text.
        for part in node.descendants():
            if part.tag in ("nodelabel", "label.text", "label"):
                label = part.attributes.get("Text", part.text).strip()
                if label := html_text(label) if label.lower().startswith("<html>") else label:
                    data.setdefault("nodelabel", label.replace("\n", " "))
        return Node(_required(node, "id"), data, node.line)

    def link(self, edge: Element, edge_default: str) -> Link:
        directed = is_true(edge.attributes.get("directed", str(edge_default == "directed")))
        mark = "->" if directed else "--"
        for part in edge.descendants():
            if part.tag == "arrows":
                ends = part.attributes
                mark = drawn_mark(ends.get("source", "none"), ends.get("target", "none"), edge.line)
            elif part.tag.endswith(".sourcearrow") or part.attributes.get("sourceArrow", "NONE") != "NONE":
                raise LineError(edge.line, "cannot read yEd Live's arrowhead at a source; save from yEd 3")
        mark = attribute_mark(self.data(edge), mark)
        return Link(_required(edge, "source"), mark, _required(edge, "target"), edge.line)


def _required(element: Element, attribute: str) -> str:
    if attribute not in element.attributes:
        raise LineError(element.line, f"<{element.tag}> has no {attribute}")
    return element.attributes[attribute]
