"""A fit as text, JSON and LaTeX."""

from collections.abc import Callable, Iterator, Sequence

from dagiso_cli.fitting.likelihood import Fit, IndependenceTest
from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.latex import independence_latex
from dagiso_cli.reports.text import counted, independence_text, json_line

_SMALLEST = 1e-300
_SCREENFUL = 20
_WIDEST_STATEMENT = 60


def fit_text(fit: Fit, top: int | None = None) -> Iterator[str]:
    """The verdict, and then the `top` worst independences or all of them."""
    if not fit.df:
        yield f"not rejected: the graph is complete, so its model fits any data ({_rows(fit)})"
        return
    verdict = f"{_verdict(fit)} at level {fit.alpha:g}: p {_relation(_p_text(fit.p_value))}"
    yield verdict
    yield (
        f"deviance {_deviance(fit)} on {fit.df} df from {_rows(fit)}; "
        f"plain chi-square p {_relation(_p_text(fit.chi_square_p_value))}"
    )
    yield ""
    tests = fit.tests[:top]
    statements = _statements(fit, tests, independence_text)
    width = max(len("independence"), *(len(s) for s in statements if len(s) <= _WIDEST_STATEMENT), 0)
    yield f"{'independence':{width}}  {'partial r':>9}  {'p':>11}  {'Holm p':>11}"
    for statement, test in zip(statements, tests):
        p, adjusted = _p_text(test.p_value, 6), _p_text(test.adjusted_p_value, 6)
        yield f"{statement:{width}}  {test.partial_correlation:9.4f}  {p:>11}  {adjusted:>11}"
    if len(tests) < fit.df:
        yield f"... and {fit.df - len(tests)} more, with larger p-values"
    if len(tests) > _SCREENFUL:
        yield from ("", verdict)


def fit_json(fit: Fit, top: int | None = None) -> Iterator[str]:
    """One object. `df` counts all tests, also those that `top` leaves out."""
    yield json_line(
        {
            "deviance": fit.deviance,
            "df": fit.df,
            "p_value": fit.p_value,
            "rejected": fit.rejected,
            "chi_square_p_value": fit.chi_square_p_value,
            "alpha": fit.alpha,
            "samples": fit.samples,
            "dropped_rows": fit.dropped_rows,
            "nodes": fit.nodes,
            "tests_omitted": fit.df - len(fit.tests[:top]),
            "tests": [test._asdict() for test in fit.tests[:top]],
        }
    )


def fit_latex(fit: Fit, top: int | None = None) -> Iterator[str]:
    """A sentence and a table, to be put in a document that loads amsmath."""
    level = _scientific(f"{fit.alpha:g}")
    yield (
        rf"The model is {_verdict(fit)} at level ${level}$: deviance ${_deviance(fit)}$ "
        rf"on {fit.df} df from {_rows(fit)}, $p {_relation(_p_latex(fit.p_value))}$ "
        rf"(plain $\chi^2$: $p {_relation(_p_latex(fit.chi_square_p_value))}$)."
    )
    tests = fit.tests[:top]
    statements = _statements(fit, tests, independence_latex)
    # A tabular cannot break across pages, so a long list becomes several.
    for start in range(0, len(tests), 2 * _SCREENFUL):
        yield from ("", r"\begin{tabular}{lrrr}", r"\hline")
        yield from (r"Independence & Partial $r$ & $p$ & Holm $p$ \\", r"\hline")
        page = slice(start, start + 2 * _SCREENFUL)
        for statement, test in zip(statements[page], tests[page]):
            p, adjusted = _p_latex(test.p_value), _p_latex(test.adjusted_p_value)
            yield rf"${statement}$ & ${test.partial_correlation:.4f}$ & ${p}$ & ${adjusted}$ \\"
        yield from (r"\hline", r"\end{tabular}")
    if len(tests) < fit.df:
        yield from ("", f"Not shown: {fit.df - len(tests)} more, with larger $p$-values.")


def _statements(
    fit: Fit, tests: Sequence[IndependenceTest], write: Callable[[Sequence[str], Independence[int]], str]
) -> list[str]:
    position = {name: v for v, name in enumerate(fit.nodes)}
    return [
        write(
            fit.nodes,
            Independence((position[t.a],), (position[t.b],), tuple(map(position.__getitem__, t.given))),
        )
        for t in tests
    ]


def _verdict(fit: Fit) -> str:
    return "rejected" if fit.rejected else "not rejected"


def _rows(fit: Fit) -> str:
    dropped = f" ({counted(fit.dropped_rows, 'incomplete row')} left out)" if fit.dropped_rows else ""
    return counted(fit.samples, "row") + dropped


def _deviance(fit: Fit) -> str:
    return f"{fit.deviance:.4f}"


def _p_text(p: float, digits: int = 4) -> str:
    if p < _SMALLEST:
        return f"< {_SMALLEST:g}"
    return f"{p:#.{digits}g}" if p >= 1e-4 else f"{p:.2e}"


def _p_latex(p: float) -> str:
    return _scientific(_p_text(p))


def _scientific(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else number


def _relation(value: str) -> str:
    return value if value.startswith("<") else f"= {value}"
