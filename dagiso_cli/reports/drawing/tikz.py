"""TikZ for `\\input`. It needs the package tikz and no library, and edges follow a node that is moved."""

from collections.abc import Iterator, Sequence

from dagiso_cli.models.model_class import ModelClass
from dagiso_cli.reports.drawing.diagram import Drawable, Kind
from dagiso_cli.reports.drawing.geometry import Bend
from dagiso_cli.reports.drawing.labels import CIRCLE, FONT_SIZE, LINE_HEIGHT
from dagiso_cli.reports.drawing.layout import Node, Picture, layout
from dagiso_cli.reports.drawing.limits import check_sheet
from dagiso_cli.reports.drawing.packing import cell_widths
from dagiso_cli.reports.latex import latex_label, latex_reading

_POINTS = 9 / FONT_SIZE
"""TeX points to a pixel: labels are set in 9 pt."""
_LARGEST = 4000
"""In points. TeX cannot add lengths much past this, so larger pictures are scaled inside TikZ."""
_SHEET_SCALE = 0.75

_STYLES = rf"""\tikzset{{
  dagiso/.style={{x=1pt, y=-1pt, >=stealth, line width=0.5pt, transform shape,
    font=\fontsize{{9}}{{{LINE_HEIGHT * _POINTS:.1f}}}\selectfont}},
  dagiso round/.style={{draw, circle, inner sep=0pt, minimum size={2 * CIRCLE.radius * _POINTS:.1f}pt}},
  dagiso box/.style 2 args={{draw, rounded corners=3pt, inner sep=0pt, align=center,
    minimum width=#1pt, minimum height=#2pt}},
  dagiso hidden/.style={{densely dashed, fill=black!10}}}}%"""
_HEADER = r"% Needs \usepackage{tikz}. A picture wider than the line shrinks to fit it."
_EDGE_STYLES = {Kind.UNDIRECTED: "", Kind.DIRECTED: "[->]", Kind.BIDIRECTED: "[<->, densely dashed]"}


def tikz_graph(graph: Drawable) -> str:
    """One graph as a TikZ picture."""
    return "\n".join([_HEADER, _STYLES, *_environment(layout(graph, latex_reading), 1, [])])


def tikz_sheet(classes: Sequence[ModelClass]) -> str:
    """The CPDAGs of `classes`, numbered from 1, as a paragraph of pictures that breaks across pages."""
    check_sheet([model.dag for model in classes])
    pictures = [layout(model.cpdag, latex_reading) for model in classes]
    widths = cell_widths([picture.size for picture in pictures])
    lines = [_HEADER, r"\begin{center}", _STYLES, r"\setlength{\lineskip}{10pt}%"]
    for number, (model, picture, width) in enumerate(zip(classes, pictures, widths), 1):
        factor = _POINTS * _shrinkage(picture)
        foot = complex(picture.size.real / 2, picture.size.imag + 14)
        left, right = (_point(foot + side * (width / 2 + 6), factor) for side in (-1, 1))
        caption = rf"  \path {left} -- node {{({number})}} {right};"
        lines += [f"% {model.id}", *_environment(picture, _SHEET_SCALE, [caption])]
    return "\n".join([*lines, r"\end{center}"])


def _shrinkage(picture: Picture) -> float:
    return min(1, _LARGEST / (_POINTS * max(picture.size.real, picture.size.imag)))


def _environment(picture: Picture, scale: float, extra: Sequence[str]) -> Iterator[str]:
    shrinkage = _shrinkage(picture)
    factor = _POINTS * shrinkage
    options = "dagiso" + (f", scale={scale}" if scale != 1 else "")
    if shrinkage < 1:
        options += f", nodes={{scale={shrinkage:.4f}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tikzpicture}}[{options}]"
    for v, node in enumerate(picture.nodes, 1):
        label = r"\\".join(map(latex_label, node.lines))
        yield rf"  \node[{_node_style(node)}] (n{v}) at {_point(node.centre, factor)} {{{label}}};"
    for (u, v, kind), bends in picture.strokes:
        curves = "".join(f" -- {_curve(bend, factor)}" for bend in bends)
        yield rf"  \draw{_EDGE_STYLES[kind]} (n{u + 1}){curves} -- (n{v + 1});"
    yield from extra
    yield r"\end{tikzpicture}}"


def _node_style(node: Node) -> str:
    width, height = (2 * half * _POINTS for half in node.box[:2])
    shape = "dagiso round" if node.box.is_circle else f"dagiso box={{{width:.1f}}}{{{height:.1f}}}"
    return f"{shape}, dagiso hidden" if node.hidden else shape


def _curve(bend: Bend, factor: float) -> str:
    """TikZ has only cubic curves, so raise the degree."""
    entry, corner, leave = bend
    a, b, c, d = (
        _point(p, factor) for p in (entry, (entry + 2 * corner) / 3, (leave + 2 * corner) / 3, leave)
    )
    return f"{a} .. controls {b} and {c} .. {d}"


def _point(point: complex, factor: float) -> str:
    return f"({point.real * factor + 1e-6:.1f},{point.imag * factor + 1e-6:.1f})"
