"""Users' names and statements as LaTeX that pdflatex compiles in its default font encoding and in T1."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.reports.text import printable


def _commands(characters: str, names: str, form: str) -> dict[str, str]:
    return {c: form % name for c, name in zip(characters, names.split(), strict=True)}


_MATH = (
    _commands(
        "αβγδεϵζηθϑικλμµνξπϖρϱσςτυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ",
        "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu mu nu xi pi "
        "varpi rho varrho sigma varsigma tau upsilon varphi phi chi psi omega "
        "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
        r"\%s",
    )
    # TeX has no commands for the Greek letters that look Latin.
    | _commands("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "A B E Z H I K M N O P T X", r"\mathrm{%s}")
    | {"ο": "o", "−": "-", "′": r"{}^\prime", "°": r"{}^\circ"}
    | _commands(
        "±×÷·≤≥≠≈∞→←↔∂∆ℓ",
        "pm times div cdot leq geq neq approx infty rightarrow leftarrow leftrightarrow partial Delta ell",
        r"\%s",
    )
)
_TEXT = (
    {c: "\\" + c for c in "#$%&_{}"}
    # Braces keep a bracket or star from being read as an option of the command before it.
    | {c: f"{{{c}}}" for c in "[]*"}
    # The default encoding has a straight double quote in its typewriter font alone.
    | {'"': r"\texttt{\char34}"}
    | _commands(
        "\\^~<>|'`–—‘’“”…¡¿§£€",
        "backslash asciicircum asciitilde less greater bar quotesingle asciigrave endash emdash quoteleft "
        "quoteright quotedblleft quotedblright ellipsis exclamdown questiondown section sterling euro",
        r"\text%s{}",
    )
    | _commands("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i", r"{\%s}")
    | _commands(
        "ðÐþÞđĐŋŊ«»", "dh DH th TH dj DJ ng NG guillemotleft guillemotright", r"\UseTextSymbol{T1}{\%s}"
    )
    | {c: rf"\ensuremath{{{{{command}}}}}" for c, command in _MATH.items()}
)
_ABOVE = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
_ACCENTS = _commands(
    _ABOVE + "\u0323\u0326\u0327\u0331", "` ' ^ ~ = u . \" r H v d textcommabelow c b", r"\%s"
)
_ACCENTS["\u0328"] = r"\UseTextAccent{T1}{\k}"
_MATH_ACCENTS = _commands(_ABOVE[:8], "grave acute hat tilde bar breve dot ddot", r"\%s")
_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}


def latex_text(text: str) -> str:
    r"""`text` for LaTeX's text mode.

    What the standard fonts lack appears as code points. A document that has the fonts gets the
    characters themselves by defining `\dagisotext`, a command of one argument.

    >>> print(latex_text("a_b--é"))
    a\_b-{}-\'{e}
    """
    source = "".join(
        latex or rf"\ifdefined\dagisotext\dagisotext{{{run}}}\else{{{_code_points(run)}}}\fi{{}}"
        for run, latex in _runs(text)
    )
    # TeX would join these pairs into a dash or a low quote, and drop these spaces.
    return re.sub(r"^ | $|(?<= ) ", r"\\ ", re.sub(r"([-,])(?=\1)", r"\1{}", source))


def latex_reading(text: str) -> str:
    """What the reader of `latex_text(text)` sees."""
    return "".join(run if latex else _code_points(run) for run, latex in _runs(text))


def latex_label(name: str) -> str:
    """A name for text mode, where a single letter looks as it does in formulas."""
    return f"${name}$" if _is_symbol(name) else latex_text(name)


def node_latex(name: str) -> str:
    """A name for math mode; needs amsmath."""
    if name in _MATH and name.isalpha():
        return f"{{{_MATH[name]}}}"
    return name if _is_symbol(name) else rf"\text{{{latex_text(name)}}}"


def independence_latex(nodes: Sequence[str], statement: Independence[int]) -> str:
    """The statement for math mode."""
    a, b, given = (", ".join(node_latex(nodes[v]) for v in part) for part in statement)
    return rf"{a} \perp\!\!\!\perp {b}" + (rf" \mid {given}" if given else "")


def formulas(listed: Iterable[str]) -> Iterator[str]:
    """Running text with a formula on each line, which can break across pages. A formula may hold commas."""
    last = None
    for formula in listed:
        if last is not None:
            yield f"${last}$;"
        last = formula
    yield "None." if last is None else f"${last}$."


def _is_symbol(name: str) -> bool:
    return name.isascii() and (name.isdigit() or (len(name) == 1 and name.isalpha()))


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """Stretches of `text` with their LaTeX, which is empty where the standard fonts have none."""
    letters = re.findall(".[\u0300-\u036f]*", unicodedata.normalize("NFC", printable(text)))
    for _, group in groupby(((letter, _letter(letter)) for letter in letters), lambda pair: bool(pair[1])):
        run, latex = zip(*group)
        yield "".join(run), "".join(latex)


def _letter(letter: str) -> str:
    """One character with its accents."""
    if letter in _TEXT or letter.isascii():
        return _TEXT.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not marks:
        script = _SCRIPTS.get(unicodedata.decomposition(base).partition(" ")[0])
        inner = script and _letter(unicodedata.normalize("NFKC", base))
        return f"{script}{{{inner}}}" if inner else ""
    if base in _MATH and len(marks) == 1 and marks[0] in _MATH_ACCENTS:
        return rf"\ensuremath{{{_MATH_ACCENTS[marks[0]]}{{{_MATH[base]}}}}}"
    # TeX cannot stack two accents on one side of a letter.
    sides = {mark in _ABOVE for mark in marks}
    if not (base.isascii() and base.isalpha() and len(sides) == len(marks) and set(marks) <= set(_ACCENTS)):
        return ""
    latex = "\\" + base if base in "ij" and True in sides else base
    for mark in reversed(marks):
        latex = f"{_ACCENTS[mark]}{{{latex}}}"
    return latex


def _code_points(text: str) -> str:
    return "[U+" + " ".join(f"{ord(c):04X}" for c in text) + "]"
