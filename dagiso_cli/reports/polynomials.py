"""Polynomials in the user's node names."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from dagiso_cli.reports.text import node_text

_VARIABLE = re.compile(r"s_\d+_\d+")


def substituting(spell: Callable[[int, int], str]) -> Callable[[str], str]:
    """A function that replaces each `s_i_j` by the spelling of its positions, counted from 0."""

    @cache
    def variable(text: str) -> str:
        _, i, j = text.split("_")
        return spell(int(i) - 1, int(j) - 1)

    return lambda polynomial: _VARIABLE.sub(lambda match: variable(match[0]), polynomial)


def text_writer(nodes: Sequence[str]) -> Callable[[str], str]:
    """
    >>> text_writer("abc")("s_1_3*s_2_2 - s_1_2*s_2_3")
    'σ[a,c]*σ[b,b] - σ[a,b]*σ[b,c]'
    """
    return substituting(lambda i, j: f"σ[{node_text(nodes[i])},{node_text(nodes[j])}]")


def latex_writer(nodes: Sequence[str]) -> Callable[[str], str]:
    r"""For math mode.

    >>> print(latex_writer("ab")("s_1_1*s_2_2 - 2*s_1_2^2"))
    \sigma_{aa} \sigma_{bb} - 2 \sigma_{ab}^{2}
    """
    from dagiso_cli.reports.latex import node_latex

    comma = "" if all(len(name) == 1 for name in nodes) else ","
    named = substituting(lambda i, j: rf"\sigma_{{{node_latex(nodes[i])}{comma}{node_latex(nodes[j])}}}")
    return lambda polynomial: named(re.sub(r"\^(\d+)", r"^{\1}", polynomial).replace("*", " "))
