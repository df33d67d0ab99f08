"""The grammar of DOT, which dagitty borrows: node and edge statements, attributes and subgraphs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from dagiso_cli.readers.graphs.attributes import MARKING_KEYS, Attributes, Link, Node, is_hidden
from dagiso_cli.readers.graphs.entities import html_text
from dagiso_cli.readers.graphs.tokens import Tokens
from dagiso_cli.readers.limits import MAX_DEPTH, MAX_EDGES, MAX_ITEMS, MAX_NODES, check_limit
from dagiso_cli.readers.marked import LineError

_KEPT_KEYS = MARKING_KEYS | {
    "name",
    "label",
    "dir",
    "arrowhead",
    "arrowtail",
    "style",
    "l",
    "u",
    "s",
    "selected",
}
_NAMES = ("word", "string", "html")


class Dialect(NamedTuple):
    graph_types: tuple[str, ...]
    is_dot: bool
    """DOT has ports, and more keywords than dagitty, in any letter case."""
    pattern: re.Pattern[str]
    unquote: Callable[[str], str]


def token_pattern(arrow: str, string: str) -> re.Pattern[str]:
    """The tokens of a dialect with these arrows and quoted strings."""
    # Neither language allows a hyphen inside a bare name, but it can only have been meant as part of it.
    letter = r"(?:[\w.]|[^\x00-\x7f\s→←↔–—“”‘’])"
    return re.compile(
        r"(?>\s++|(?://|#).*+|/\*(?s:.*?)\*/)*+"
        rf"(?:(?P<word>-?{letter}++(?>-{letter}++)*+)|(?P<arrow>{arrow})|(?P<string>{string})"
        r"|(?P<html><)|(?P<other>/\*|.|\Z))"
    )


class Statements(NamedTuple):
    graph_type: str
    nodes: list[Node]
    edges: list[tuple[Link, Attributes]]
    """Each marked with its arrow as written."""


def parse_statements(text: str, dialect: Dialect) -> Statements:
    return _Parser(text, dialect).graph()


class _Scope(NamedTuple):
    """A subgraph: its nodes, and the attributes that `node [...]` and `edge [...]` have set in it."""

    members: dict[str, None]
    defaults: dict[str, Attributes]
    depth: int


class _Parser:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text = text
        self.dialect = dialect
        self.tokens = Tokens(dialect.pattern, text)
        self.nodes: dict[str, Node] = {}
        self.edges: list[tuple[Link, Attributes]] = []
        self.subgraphs: dict[str, _Scope] = {}
        self.visits = 0

    def graph(self) -> Statements:
        tokens = self.tokens
        if tokens.text.lower() == "strict":
            tokens.take()
        if tokens.text.lower() not in self.dialect.graph_types:
            raise tokens.unexpected(f"{self.dialect.graph_types[0]} {{")
        graph_type = tokens.take().lower()
        if tokens.kind in _NAMES:
            self.name()
        self.block(_Scope({}, {"node": {}, "edge": {}}, 0))
        tokens.accept(";")
        if tokens.text.lower() in ("strict", *self.dialect.graph_types):
            raise LineError(tokens.line, "a second graph starts here; give each its own file")
        if tokens.text:
            raise tokens.unexpected("nothing after the last }")
        return Statements(graph_type, list(self.nodes.values()), self.edges)

    def keyword(self) -> str:
        """The next token, if it is a keyword."""
        word = self.tokens.text
        if self.dialect.is_dot:
            return word.lower() if word.lower() in ("node", "edge", "graph", "subgraph") else ""
        return word if word in ("node", "graph") else ""

    def block(self, scope: _Scope) -> None:
        check_limit(scope.depth, MAX_DEPTH, "levels of nesting")
        tokens = self.tokens
        tokens.expect("{")
        while not tokens.accept("}"):
            if not tokens.accept(";"):
                self.statement(scope)

    def statement(self, scope: _Scope) -> None:
        tokens = self.tokens
        keyword = self.keyword()
        if keyword and keyword != "subgraph":
            tokens.take()
            if tokens.text != "[":
                raise tokens.unexpected(f"[ after the keyword {keyword} (quote it if it is a node)")
            scope.defaults[keyword] = {**scope.defaults.get(keyword, {}), **self.attributes()}
            return
        line = tokens.line
        is_subgraph = keyword or tokens.text == "{"
        tails = self.ends(scope, first=True)
        steps = []
        while tokens.kind == "arrow":
            arrow_line, arrow = tokens.line, tokens.take()
            heads = self.ends(scope)
            steps.append((tails, arrow, heads, arrow_line))
            tails = heads
        attributes: Attributes = self.attributes()
        if steps:
            attributes = {**scope.defaults["edge"], **attributes} if attributes else scope.defaults["edge"]
        elif attributes and not (is_subgraph and self.dialect.is_dot):
            for name in tails:
                node = self.nodes[name]
                place = line if is_hidden(attributes) else node.line
                self.nodes[name] = Node(name, {**node.attributes, **attributes}, place)
        for tails, arrow, heads, line in steps:
            check_limit(len(self.edges) + len(tails) * len(heads), MAX_EDGES, "edges")
            self.edges += [(Link(tail, arrow, head, line), attributes) for tail in tails for head in heads]

    def ends(self, scope: _Scope, first: bool = False) -> list[str]:
        """The nodes at one end of an arrow: a subgraph's, or a list of them. None for `key = value`."""
        tokens = self.tokens
        if tokens.text == "{" or self.keyword() == "subgraph":
            return self.subgraph(scope)
        names: list[str] = []
        while not names or tokens.accept(","):
            if self.keyword():
                raise tokens.unexpected("a node (quote a keyword to use it as one)")
            line, name = tokens.line, self.name()
            if first and not names and tokens.accept("="):
                self.name()
                if tokens.kind == "arrow":
                    raise tokens.unexpected("a new statement")
                break
            if self.dialect.is_dot:
                # Ports only say where an edge is drawn.
                while tokens.accept(":"):
                    self.name()
            if name not in self.nodes:
                check_limit(len(self.nodes) + 1, MAX_NODES, "nodes")
                self.nodes[name] = Node(name, scope.defaults["node"], line)
            scope.members[name] = None
            names.append(name)
        return names

    def subgraph(self, outer: _Scope) -> list[str]:
        scope = _Scope({}, dict(outer.defaults), outer.depth + 1)
        if self.tokens.text != "{":
            self.tokens.take()
            if self.tokens.kind in _NAMES:
                # A subgraph that is named again goes on where it left off.
                scope = self.subgraphs.setdefault(self.name(), scope)._replace(depth=scope.depth)
        self.block(scope)
        self.visits += len(scope.members)
        check_limit(self.visits, MAX_ITEMS, "nodes in all subgraphs")
        outer.members.update(scope.members)
        return list(scope.members)

    def attributes(self) -> dict[str, str]:
        tokens = self.tokens
        attributes = {}
        while tokens.accept("["):
            while not tokens.accept("]"):
                key = self.name().lower()
                value = self.name() if tokens.accept("=") else "true"
                if key in _KEPT_KEYS:
                    attributes[key] = value
                if tokens.text in (",", ";"):
                    tokens.take()
        return attributes

    def name(self) -> str:
        tokens = self.tokens
        if tokens.kind == "word":
            return tokens.take()
        if tokens.kind == "html":
            return self.html()
        if tokens.kind != "string":
            raise tokens.unexpected("a name" if tokens.text else "}")
        parts = [tokens.take()[1:-1]]
        while tokens.accept("+"):
            if tokens.kind != "string":
                raise tokens.unexpected("a quoted string after +")
            parts.append(tokens.take()[1:-1])
        return self.dialect.unquote("".join(parts))

    def html(self) -> str:
        depth = 0
        for bracket in re.compile("[<>]").finditer(self.text, self.tokens.offset):
            depth += 1 if bracket[0] == "<" else -1
            if not depth:
                self.tokens.extend(bracket.end())
                return html_text(self.tokens.take()[1:-1])
        raise LineError(self.tokens.line, "this < is never closed")
