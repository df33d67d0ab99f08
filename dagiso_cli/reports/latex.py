"""Users' names and statements as LaTeX."""

from collections.abc import Sequence

from dagiso_cli.models.independence import Independence
from dagiso_cli.reports.text import printable

_ESCAPES = str.maketrans(
    {c: "\\" + c for c in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def latex_text(text: str) -> str:
    """`text` for LaTeX's text mode."""
    return printable(text).translate(_ESCAPES)


def node_latex(name: str) -> str:
    """A name for math mode; needs amsmath."""
    plain = name.isascii() and (name.isdigit() or (len(name) == 1 and name.isalpha()))
    return name if plain else rf"\text{{{latex_text(name)}}}"


def independence_latex(nodes: Sequence[str], statement: Independence) -> str:
    """The statement for math mode."""
    a, b, given = (", ".join(node_latex(nodes[v]) for v in part) for part in statement)
    return rf"{a} \perp\!\!\!\perp {b}" + (rf" \mid {given}" if given else "")
