"""A lavaan model, such as `f =~ a + b + c; f ~ x`: bare, or as a string in an R script that may fit it."""

import re
from collections.abc import Iterator

from dagiso_cli.errors import InputError
from dagiso_cli.readers.graphs import r_code
from dagiso_cli.readers.graphs.entities import decode_entities
from dagiso_cli.readers.graphs.lavaan_syntax import inexpressible, parameters
from dagiso_cli.readers.graphs.lavaan_table import OPTIONS, SEM, table_graph
from dagiso_cli.readers.graphs.r_code import Expression, Script, Token
from dagiso_cli.readers.marked import LineError, MarkedGraph

# Two comments of `show --format lavaan`, by which its text reads back as the same graph.
RENAMED = "stands for the node"
UNDETERMINED = "# fixed only because no data can determine it"

_GAP = r"(?>[\s;]++|[#!][^\n\v]*+)*+"
_OPENING = (
    rf"{_GAP}(?:(?i:group|level)[ \t]*+:[^:]|efa\(|[\w. ]++=~"
    rf"|[\w.]++(?>{_GAP}[+:]{_GAP}[\w.]++)*+{_GAP}[=<]?[ \t]*+[~˜∼])"
)
_FORMULA_LINE = r"(?m)^[ \t]*+[\w.]++[ \t]*+(?:=~|~~|(?<= )~ )"
_QUOTED_OPENING = (
    rf"""[rR]?['"‘“]\(?(?>\\[nt]|\n\+)*+{_OPENING}(?![^"\n]*+"[ \t]*+(?:[,;\t"]|<-|-[->]|[→←↔]))"""
)
_FITS = r"b?(?:sem|cfa|lavaan|growth)(?:\.mi|\.auxiliary|List)?"
_STRING_FUNCTIONS = r"c|list|paste0?|sprintf|glue|g?sub|str_\w++"
_REFUSED = {
    "group": "a model of several groups",
    "ordered": "a model with thresholds",
    "constraints": "a constraint on parameters",
    "effect.coding": "an equality constraint",
    "correlation": "a model with fixed variances",
}
_NO_MODEL = "no lavaan model; expected formulas such as f =~ a + b + c or y ~ x, bare or in R's quotes"


def recognises(text: str) -> bool:
    if not any(tilde in text for tilde in "~˜∼"):
        return False
    if opening := re.match(_OPENING, text):
        line, _, rest = text[text.rfind("\n", 0, opening.end()) + 1 :].partition("\n")
        # A tilde may also be inside a name, in the first row of a table or in a literal.
        in_table = rest.strip() and re.fullmatch(r"[\w.]++~[\w.]++(?>[,;\t ]\w[\w.]*+(?:~\w++)?)++", line)
        return not (in_table or re.match(r"[^#!]*?(?:->|<-|--|[→←↔])", line))
    if r_code.opens_otherwise(text):
        return False
    if (fits := r_code.has_call(text, _FITS)) or ("dagify" in text and r_code.has_call(text, "dagify")):
        return fits
    return bool(
        re.search(_FORMULA_LINE, text)
        or re.search(
            rf"(?m)^(?:R>)?[> \t]*+[\w.$]++[ \t]*+(?:<-|=)\s*+(?:\w++\(\s*+)?{_QUOTED_OPENING}", text
        )
        or re.match(rf"\s*+(?:\[1\] )?{_QUOTED_OPENING}", text)
    )


def parse(text: str) -> MarkedGraph:
    if not re.match(_OPENING, text):
        script = Script(text)
        if any(map(_is_model, script.strings)) or not re.search(_FORMULA_LINE, text):
            return _script_graph(script)
    if "\n" not in text.strip():
        text = text.replace("\\n", r_code.UNCOUNTED_BREAK)
    return _graph(text, 1, SEM)


def _graph(text: str, line: int, options: frozenset[str]) -> MarkedGraph:
    if UNDETERMINED in text:
        text = re.sub(rf"(?m)^[^#;\n]*+{UNDETERMINED}", "", text)
    written = parameters(text, line)
    if not written:
        raise InputError(_NO_MODEL)
    if RENAMED in text:
        pairs = re.findall(rf"(?m)^[ \t]*+# ([\w.]++) {RENAMED} <([^<>\n]++)>", text)
        names = {name: decode_entities(node) for name, node in pairs}
        used = {name for lhs, _, rhs in written for name in (lhs, rhs)}
        if len({names.get(name, name) for name in used}) < len(used):
            raise InputError(f"two variables have one name, by the comments that say '{RENAMED}'")
        written = {(names.get(a, a), op, names.get(b, b)): value for (a, op, b), value in written.items()}
    return table_graph(written, options)


def _script_graph(script: Script) -> MarkedGraph:
    fits = list(_fits(script))
    fitted = [model for model, _ in fits if model]
    values = [value for values in script.assigned.values() for value in values.values()]
    values += [statement[-1:] for statement in script.statements if len(statement) < 3]
    strings = [value[0] for value in values if len(value) == 1 and _is_model(value[0])]
    # Beside a fitted model, a lone formula is for lm or a title. Braces are in the code of Stan and JAGS.
    others = [s for s in strings if "{" not in s.text and (not fitted or re.search(r"=~|~[^~]*+~", s.text))]
    models = fitted + others or strings
    distinct = {tuple(model.text.split()): model.line for model in reversed(models)}
    if len(distinct) > 1:
        raise r_code.several_models(distinct.values())
    if not fitted:
        for call in script.calls:
            if re.fullmatch(_STRING_FUNCTIONS, call.text) and _model_given(call, script):
                raise _computed(call.line)
    if not models:
        for string in filter(_is_model, script.strings):
            raise LineError(string.line, "this string is no model by itself; write model <- '...'")
        raise InputError(_NO_MODEL)
    settings = {_options(call): call.line for _, call in fits}
    if not fitted:
        # A call that does not show its model may be meant for another.
        settings.setdefault(SEM, models[0].line)
    graphs = [_graph(models[0].text, models[0].line, options) for options in settings]
    return r_code.only_graph(graphs, settings.values())


def _is_model(token: Token) -> bool:
    return token.kind == "string" and bool(
        re.match(_OPENING, token.text) or re.search(_FORMULA_LINE, token.text)
    )


def _model_given(call: Token, script: Script) -> Token | None:
    values = (value for _, argument in r_code.arguments(call) for value in script.values(argument))
    return next((value[0] for value in values if _is_model(value[0])), None)


def _is_fit(token: Token) -> bool:
    return token.kind == "call" and bool(re.fullmatch(_FITS, token.text))


def _fits(script: Script) -> Iterator[tuple[Token | None, Token]]:
    """Each call that fits a model, with the string if the script shows it."""
    for call in script.calls:
        given, model = _named(call), _model_given(call, script)
        if call.text == "update" and model:
            raise LineError(call.line, "several models, since update() makes another; keep one of them")
        if not _is_fit(call):
            # Other functions hand their options on to lavaan.
            if given.keys() & OPTIONS or (given.keys() & _REFUSED and (model or call.text == "update")):
                yield model, call
        elif call in script.unclosed:
            raise LineError(call.line, f"the bracket of this {call.text}( is never closed")
        # sem(x) is many people's standard error of the mean.
        elif len(call.parts) > 1 or model:
            for value in script.values(given.get("model", [])):
                if len(value) == 1 and value[0].kind == "string":
                    yield value[0], call
                elif len(value) == 1 and value[0].kind == "name" and value is given["model"]:
                    yield None, call
                # The fit may take over the name of its model.
                elif not (value and _is_fit(value[0])):
                    raise _computed(value[0].line if value else call.line)


def _computed(line: int) -> LineError:
    return LineError(line, "only R can put this model together; write it as one string, or save cat(model)")


def _named(call: Token) -> dict[str, Expression]:
    """The arguments by lavaan's names, which R also matches by position or by their first letters."""
    given = {}
    positional = []
    for name, value in r_code.arguments(call):
        if name:
            full = (x for x in ("model", "data", "ordered", "group", "constraints") if x.startswith(name))
            given[next(full, name.replace("_", "."))] = value
        elif value[0].text != "...":
            positional.append(value)
    formals = ("model", "data", "ordered") if _is_fit(call) else ()
    return given | dict(zip([name for name in formals if name not in given], positional))


def _options(call: Token) -> frozenset[str]:
    given = _named(call)
    kind = call.text if _is_fit(call) else "sem"
    if "lavaan" in kind and "model.type" in given:
        kind = given["model.type"][0].text
    if "growth" in kind:
        raise inexpressible(call.line, "growth()", "a model with fixed intercepts")
    options = frozenset() if "lavaan" in kind else SEM
    for name, value in given.items():
        word = value[0].text if len(value) == 1 else "?"
        if name in _REFUSED and word not in ("NULL", "FALSE", "F", ""):
            raise inexpressible(value[0].line, f"the option {name} =", _REFUSED[name])
        if name in OPTIONS and word != "default":
            if word not in ("TRUE", "T", "FALSE", "F"):
                raise LineError(value[0].line, f"only R can work out the option {name}; write TRUE or FALSE")
            options = options | {name} if word[0] == "T" else options - {name}
    return options
