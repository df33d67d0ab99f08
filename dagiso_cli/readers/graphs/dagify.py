"""A call of ggdag's `dagify`, such as `dagify(y ~ x + u, x ~ u, latent = "u")`, alone or in an R script."""

import re

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs import r_code
from dagiso_cli.readers.graphs.r_code import Expression, Script, Token, arguments
from dagiso_cli.readers.marked import LineError, MarkedGraph, excerpt

_DECORATIONS = ("exposure", "outcome", "labels", "coords")


def recognises(text: str) -> bool:
    return "dagify" in text and r_code.has_call(text, "dagify") and not r_code.opens_otherwise(text)


def parse(text: str) -> MarkedGraph:
    script = Script(re.sub("[˜∼]", "~", text))  # As a PDF gives its tildes.
    calls = [call for call in script.calls if call.text == "dagify"]
    if not calls:
        raise InputError("no call of dagify; expected one such as dagify(y ~ x + z, x ~ z)")
    lines = [call.line for call in calls]
    if others := [string for string in script.strings if re.match(r"\s*+dag\s*+\{", string.text)]:
        raise r_code.several_models(lines + [other.line for other in others])
    for call in script.calls:
        if call.text == "dagify" and call in script.unclosed:
            raise LineError(call.line, "the bracket of this dagify( is never closed")
        if call.text == "setVariableStatus" or (call.text == "latents" and call.text in script.assigned):
            raise LineError(call.line, f"{call.text}() changes the graph; use dagify's `latent =` instead")
    return r_code.only_graph([_graph(call, script) for call in calls], lines)


def _graph(call: Token, script: Script) -> MarkedGraph:
    graph = MarkedGraph()
    nodes: dict[str, None] = {}
    for name, written in arguments(call):
        if name in _DECORATIONS:
            continue
        value, *others = script.values(written)
        line = written[0].line
        if others:
            raise LineError(
                line, f"{written[-1].text} is assigned more than once; write its value in the call"
            )
        if name == "latent":
            graph.hidden.update(dict.fromkeys(_strings(value, line), line))
        elif any(token.text == "~" for token in value):
            nodes.update(dict.fromkeys(_add_formula(value, graph)))
        elif name:
            raise LineError(
                line, f"dagify has no argument {excerpt(name)}, only latent, {', '.join(_DECORATIONS)}"
            )
        else:
            raise LineError(line, f"expected a formula such as y ~ x + z, not {_shown(written)}")
    if not nodes:
        raise LineError(call.line, "dagify() has no formula; expected one such as y ~ x + z")
    for name, line in graph.hidden.items():
        if name not in nodes:
            raise LineError(line, f"the latent node {excerpt(name)} is in no formula")
    graph.nodes = list(nodes)
    return graph


def _add_formula(formula: Expression, graph: MarkedGraph) -> list[str]:
    """Add its edges, and return its nodes."""
    # curved(x, 0.5) only bends the arrow from x.
    tokens = [
        token.parts[0][0]
        if token[:2] == ("call", "curved") and token.parts and len(token.parts[0]) == 1
        else token
        for token in formula
    ]
    shape = "".join("x" if t.kind == "name" else t.text if t.kind == "symbol" else "?" for t in tokens)
    line = formula[0].line
    if not re.fullmatch(r"x~~?x(?>\++~?x)*+", shape):
        raise LineError(
            line, f"cannot read {_shown(formula)}; expected y ~ x + z or a ~~ b, with commas between"
        )
    child, *others = (token.text for token in tokens if token.kind == "name")
    if "+~" in shape and "~~" not in shape:
        graph.notes.append(f"as in ggdag, every edge of {_shown(formula)} is bidirected")
    for other in others:
        if other == child or (other in ("0", "1", ".") and not child.isdigit()):
            raise LineError(line, f"{child} ~ {other} is no edge, and dagify has no way to write a lone node")
        graph.add_edge(child, "<->" if shape.count("~") > 1 else "<-", other, line)
    return [child, *others]


def _strings(value: Expression, line: int) -> list[str]:
    items = [value]
    if len(value) == 1 and value[0][:2] in (("call", "c"), ("call", "list"), ("name", "NULL")):
        items = [item for _, item in arguments(value[0])]
    if any(len(item) != 1 or item[0].kind != "string" for item in items):
        raise LineError(
            line, f'only R can work out latent = {_shown(value)}; write the names out, as c("u", "v")'
        )
    return [item[0].text for item in items]


def _shown(expression: Expression) -> str:
    forms = {"call": "{}(...)", "string": '"{}"'}
    return excerpt(" ".join(forms.get(t.kind, "{}").format(t.text) for t in expression))
