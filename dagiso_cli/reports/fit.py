"""A fit as text, JSON and LaTeX."""

import re
from collections.abc import Iterator, Sequence

from dagiso_cli import reports
from dagiso_cli.fitting.results import Coefficient, Fit, IndependenceTest, MinorTest
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.fit_content import SCREENFUL, Notation, Tabular, paragraphs, verdict
from dagiso_cli.reports.text import independence_text, json_line, node_text, printable

_WIDEST_STATEMENT = 60
_MARKS_LATEX = {"->": r"\to", "<->": r"\leftrightarrow", "--": "-"}
_OF_SUGGESTIONS = "suggestions", "suggestions_omitted", "untested_edges", "looping_edges"
_NARROWEST = {"p": 11, "Holm p": 11}


def fit_text(fit: Fit, top: int | None = None) -> Iterator[str]:
    """With a verdict at the end too, if the one at the start has scrolled away."""
    lines: list[str] = []
    for paragraph in filter(None, paragraphs(fit, top, Notation(printable, str, _test_text, _edge_text))):
        lines += [""] * bool(lines)
        for part in paragraph:
            lines += _table_text(part) if isinstance(part, Tabular) else [part]
    yield from lines
    if len(lines) > 2 * SCREENFUL and not fit.against:
        yield from ("", verdict(fit, str), *map(printable, fit.problems))


def _table_text(table: Tabular) -> Iterator[str]:
    rows = [table.header, *table.rows]
    statements, *columns = zip(*rows)
    width = max(len(s) for s in statements if len(s) <= _WIDEST_STATEMENT)
    widths = [max(_NARROWEST.get(column[0], 0), *map(len, column)) for column in columns]
    form = f"{{:{width}}}" + "".join(f"  {{:>{w}}}" for w in widths)
    for statement, *cells in rows:
        if len(statement) > width:  # It gets a line of its own, so that the numbers stay in their columns.
            yield statement
            statement = ""
        yield form.format(statement, *cells).rstrip()


def _statement(test: IndependenceTest) -> tuple[Sequence[str], Independence[int]]:
    nodes = test.a, test.b, *test.given
    return nodes, Independence((0,), (1,), tuple(range(2, len(nodes))))


def _test_text(test: IndependenceTest | MinorTest) -> str:
    if isinstance(test, IndependenceTest):
        return independence_text(*_statement(test))
    rows, columns = (", ".join(map(node_text, part)) for part in (test.rows, test.columns))
    return f"det Σ[{rows}; {columns}] = 0"


def _edge_text(a: str, mark: str, b: str) -> str:
    return f"{node_text(a)} {mark} {node_text(b)}"


def fit_json(fit: Fit) -> Iterator[str]:
    """One object."""
    yield json_line(_record(fit))


def _record(fit: Fit) -> dict[str, object]:
    keys = ["kind", "from", "to", *Coefficient._fields[3:]]
    record = {key: getattr(fit, key) for key in ("deviance", "df", "p_value", "rejected")} | vars(fit)
    record["tests"] = [dict(zip(test._fields, test), kind=test.kind) for test in fit.tests]
    record["coefficients"] = [dict(zip(keys, coefficient)) for coefficient in fit.coefficients]
    for key in "graph", *["effects"] * (fit.effects is None), *_OF_SUGGESTIONS * (fit.suggestions is None):
        del record[key]
    if fit.effects or fit.suggestions:
        record |= reports.fit_additions.fields(fit)
    if other := fit.against:
        record["against"] = vars(other) | {"rejected": other.rejected, "fit": _record(other.fit)}
    return record


def fit_latex(fit: Fit, top: int | None = None) -> Iterator[str]:
    """Sentences and tables, to be put in a document that loads amsmath."""
    notation = Notation(reports.latex.latex_text, _math_latex, _test_latex, _edge_latex)
    for k, paragraph in enumerate(filter(None, paragraphs(fit, top, notation))):
        yield from [""] * bool(k)
        for j, part in enumerate(paragraph):
            if isinstance(part, Tabular):
                yield from _table_latex(part)
            elif k == j == 0:
                yield f"{'There is' if fit.rejected is None else 'The model is'} {part}."
            else:
                sentence = part.replace("... and", "Not shown:", 1) if part.startswith("...") else part
                yield f"{sentence[0].upper()}{sentence[1:]}."


def _table_latex(table: Tabular) -> Iterator[str]:
    cells = (re.sub(r"\b([rp])\b", r"$\1$", cell) for cell in table.header)
    header = " & ".join(cell[0].upper() + cell[1:] for cell in cells)
    # The names of effects are sentences, so their table would pass the margin at the usual size.
    before, after = (r"\noindent{\small\tabcolsep=3pt", "}") if table.header[0] == "effect" else ("", "")
    # A tabular cannot break across pages, so a long list becomes several.
    for start in range(0, len(table.rows), 2 * SCREENFUL):
        yield from ("", rf"{before}\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\hline")
        yield from (rf"{header} \\", r"\hline")
        yield from (" & ".join(row) + r" \\" for row in table.rows[start : start + 2 * SCREENFUL])
        yield from (r"\hline", r"\end{tabular}" + after, "")


def _math_latex(text: str) -> str:
    formula = re.sub(r"e([-+]\d+)", lambda match: rf" \times 10^{{{int(match[1])}}}", text)
    return "$" + formula.replace("≤", r"\leq") + "$"


def _test_latex(test: IndependenceTest | MinorTest) -> str:
    if isinstance(test, IndependenceTest):
        return f"${reports.latex.independence_latex(*_statement(test))}$"
    rows, columns = (", ".join(map(reports.latex.node_latex, part)) for part in (test.rows, test.columns))
    return rf"$\det \Sigma_{{\{{{rows}\}}, \{{{columns}\}}}} = 0$"


def _edge_latex(a: str, mark: str, b: str) -> str:
    return f"${reports.latex.node_latex(a)} {_MARKS_LATEX[mark]} {reports.latex.node_latex(b)}$"
