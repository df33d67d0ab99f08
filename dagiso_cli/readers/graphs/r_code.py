"""The calls and assignments of an R script, found without running it."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from dagiso_cli.errors import InputError
from dagiso_cli.readers.limits import MAX_DEPTH, MAX_ITEMS, check_limit
from dagiso_cli.readers.marked import LineError, MarkedGraph, listed

_TOKEN = r"""(?x)
    (?P<skip> [^\S\n]++ | \#.* | [\w.]++:::?+ )
  | (?P<raw> [rR] (?P<quote>["']) (?P<dashes>-{0,9}) [(\[{]
             (?: (?P<body>(?s:.*?)) [)\]}] (?P=dashes) (?P=quote) )? )
  | (?P<string> "(?>[^"\\]++|\\(?s:.))*+" | '(?>[^'\\]++|\\(?s:.))*+' | ‘[^‘’]*+’ | “[^“”]*+” )
  | (?P<name> [\w.]++ | `[^`\n]++` )
  | (?P<symbol> <?<- | ->>? | \|> | %[^%\s]*+% | [=!<>]= | (?s:.) )
"""
_CHUNK_OR_PROSE = r"""(?xms)
    ^[ \t]*+ ```++ [ \t]*+ (?: (?:\{[rR]\b[^\n]*+ | [rR]?[ \t]*+$) (.*?) | .*? ) (?:^[ \t]*+```|\Z) | [^\n]++
"""
_PIPES = ("|>", "%>%")
UNCOUNTED_BREAK = "\v"
r"""What `\n` in a string becomes: it ends a line of the string, but none of the file."""


class Token(NamedTuple):
    kind: str
    """`name`, `string`, `symbol`, `call`, or `brackets` for those that follow no function's name."""
    text: str
    line: int
    parts: Sequence[list["Token"]] = ()
    """The arguments of a call, or the expressions in brackets."""


Expression = list[Token]
Argument = tuple[str, Expression]


class Script:
    """R code, R Markdown or a copy of R's console. It may be a fragment, with brackets left open."""

    def __init__(self, text: str) -> None:
        self.calls: list[Token] = []
        self.statements: list[Expression] = []
        self.strings: list[Token] = []
        self.unclosed: list[Token] = []
        self.assigned: dict[str, dict[object, Expression]] = {}
        """Every value that a variable is given, by its text."""
        self._read(_code(text))
        for statement in self.statements:
            self._note_assignments(statement)

    def _read(self, code: str) -> None:
        opened: list[tuple[Token, list[Expression]]] = []
        parts: list[Expression] = [[]]
        line = 1
        for count, match in enumerate(re.finditer(_TOKEN, code)):
            check_limit(count, MAX_ITEMS, "tokens")
            kind, text, last = match.lastgroup, match[0], parts[-1]
            in_block = not opened or opened[-1][0].text == "{"
            if text in "\"'" or (kind == "raw" and match["body"] is None):
                raise LineError(line, "this quote is never closed; an apostrophe in a model ends its string")
            if kind in ("raw", "string"):
                last.append(Token("string", match["body"] if kind == "raw" else _unescaped(text[1:-1]), line))
                self.strings.append(last[-1])
            elif kind == "name":
                last.append(Token(kind, text.strip("`"), line))
            elif text in "([{":
                check_limit(len(opened) + 1, MAX_DEPTH, "nested brackets")
                named = text == "(" and last and last[-1].kind == "name"
                opened.append(
                    (last.pop()._replace(kind="call") if named else Token("brackets", text, line), parts)
                )
                parts = [[]]
            elif text in ")]}":
                if opened:
                    parts = self._close(*opened.pop(), parts)
            elif text == "\n":
                if in_block and last and last[-1].kind != "symbol":
                    parts.append([])
            elif text in ",;":
                parts.append([])
            elif kind == "symbol":
                last.append(Token(kind, text, line))
            line += text.count("\n")
        while opened:
            parts = self._close(*opened.pop(), parts)
            self.unclosed.append(parts[-1][-1])
        self.statements += filter(None, parts)

    def _close(self, head: Token, outer: list[Expression], parts: list[Expression]) -> list[Expression]:
        before = outer[-1]
        parts = list(filter(None, parts))
        token = head._replace(parts=parts)
        if head.kind == "call":
            self.calls.append(token)
            if len(before) > 1 and before[-1].text in _PIPES:
                places = [part for part in parts if part[-1].kind == "name" and part[-1].text in (".", "_")]
                for part in places:
                    part[-1] = before[-2]
                if not places:
                    parts.insert(0, [before[-2]])
        elif head.text == "{":
            self.statements += parts
        if head.text != "{":
            self.statements += (part for part in parts if any(t[:2] == ("symbol", "<-") for t in part))
        before.append(token)
        return outer

    def _note_assignments(self, statement: Expression) -> None:
        for i, token in enumerate(statement[1:-1], 1):
            if token.kind == "symbol" and token.text in ("<-", "<<-", "=", "%<>%", "->", "->>"):
                left, right = statement[:i], statement[i + 1 :]
                target, value = (right, left) if token.text[0] == "-" else (left, right)
                # In `x[2] <- y`, the value of x is more than y.
                index = target[-1].kind == "brackets" and len(target) > 1
                value = statement if index else value
                spelling = tuple((t.text, id(t.parts) if t.parts else 0) for t in value)
                self.assigned.setdefault(target[-1 - index].text, {}).setdefault(spelling, value)
                return

    def values(self, expression: Expression) -> list[Expression]:
        """The expression, or the first few values that the script assigns to it if it is a variable."""
        if expression and expression[-1].kind == "name" and all(t.text == "$" for t in expression[1::2]):
            return list(islice(self.assigned.get(expression[-1].text, {}).values(), 9)) or [expression]
        return [expression]


def arguments(call: Token) -> list[Argument]:
    """Each argument with its name, which is empty if it has none."""
    return [
        (part[0].text, part[2:]) if len(part) > 2 and part[1][:2] == ("symbol", "=") else ("", part)
        for part in call.parts
    ]


def has_call(text: str, function: str) -> bool:
    """A quick look for a function whose name matches this pattern, outside comments and short strings."""
    return bool(
        re.search(rf"""(?m)^(?:[^#"'\n]|"[^"\n]*+"|'[^'\n]*+')*?(?<![\w.])(?:{function}) *+\(""", text)
    )


def opens_otherwise(text: str) -> bool:
    """Whether the text begins as JSON, XML, DOT and their like do, whose labels may quote R."""
    if "```{r" in text and text.lstrip()[0] != "{":
        return False
    comments = r"(?>\s++|(?:#|%|//).*+|/\*(?s:.*?)\*/)*+"
    return bool(re.match(rf"""{comments}(?:<|\[(?!1\] )|graph\s*+\[|[\w\s]*+(?:"[^"\n]*+"\s*+)?\{{)""", text))


def several_models(lines: Iterable[int]) -> InputError:
    places = [str(line) for line in sorted(set(lines))]
    return InputError(f"several models, on line{'s' * (len(places) > 1)} {listed(places)}; keep one of them")


def only_graph(graphs: list[MarkedGraph], lines: Iterable[int]) -> MarkedGraph:
    """A script may state its model more than once, if it is the same each time."""
    first, *others = (
        (set(g.nodes or ()), set(g.directed), set(map(frozenset, g.bidirected)), set(g.hidden))
        for g in graphs
    )
    if any(other != first for other in others):
        raise several_models(lines)
    return graphs[0]


def _unescaped(text: str) -> str:
    """The value of a string, given what is between its quotes."""

    def character(match: re.Match[str]) -> str:
        if code := match[1] or match[2]:
            return chr(int(code, 16))
        return {"n": UNCOUNTED_BREAK, "r": UNCOUNTED_BREAK, "t": "\t"}.get(match[3], match[3])

    return re.sub(r"(?s)\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", character, text)


def _code(text: str) -> str:
    """The text without prose, prompts and output, each line in its place."""
    if re.search(r"(?m)^[ \t]*+```", text):
        text = re.sub(_CHUNK_OR_PROSE, lambda match: match[1] or "\n" * match[0].count("\n"), text)
    if re.match(r"\s*+R?> ", text):
        text = re.sub(r"(?m)^[ \t]*+(?:R?>|\+)(.*)|^.+", lambda match: match[1] or "", text)
    return text
