"""Ideals as input for Macaulay2, Singular and SymPy. Names appear only in comments, quoted."""

import json
from collections.abc import Iterator, Sequence

from dagiso_cli.algebra.ideal import Ideal
from dagiso_cli.reports.polynomials import substituting

COMMENT = {"m2": "--", "singular": "//", "sympy": "#"}
_TERMS_PER_SUM = 50


def legend(system: str, nodes: Sequence[str]) -> Iterator[str]:
    return (f"{COMMENT[system]} node {k}: {json.dumps(name)}" for k, name in enumerate(nodes, 1))


def system_lines(system: str, ideals: Sequence[tuple[str, str, Ideal]]) -> Iterator[str]:
    """A ring, and in it each (variable name, description, ideal)."""
    first = ideals[0][2]
    n = len(first.nodes)
    variables = [f"s_{i}_{j}" for i in range(1, n + 1) for j in range(i + first.correlation, n + 1)]
    spell = substituting(lambda i, j: f"s_({i + 1},{j + 1})") if system == "m2" else str
    ring = ", ".join(map(spell, variables))
    if system == "sympy":
        # Before any name: Python reads "coding: x" in an opening comment as the file's encoding.
        yield "from sympy import symbols"
    yield from legend(system, first.nodes)
    if system == "m2":
        yield f"s = symbol s; R = QQ[{ring}];"
    elif system == "singular":
        # Singular has no ring without variables.
        yield f"ring R = 0, ({ring or 'unused'}), dp;"
    else:
        yield f"variables = [{ring}] = " + (f'symbols("{" ".join(variables)}", seq=True)' if ring else "()")

    for name, description, ideal in ideals:
        yield f"{COMMENT[system]} {description}"
        generators = list(map(_bracketed, ideal.generators))
        if system == "sympy":
            yield f"{name} = ["
            yield from (f"    {f.replace('^', '**')}," for f in generators)
            yield "]"
        else:
            generators = generators or ["0_R" if system == "m2" else "0"]
            yield f"{name} = ideal(" if system == "m2" else f"ideal {name} ="
            yield from (f"    {spell(f)}," for f in generators[:-1])
            yield f"    {spell(generators[-1])}" + (");" if system == "m2" else ";")


def _bracketed(polynomial: str) -> str:
    """A long sum as sums of short ones. Flat, it is read in quadratic time, or overflows the stack."""
    if polynomial.count(" ") < 2 * _TERMS_PER_SUM:
        return polynomial
    terms = polynomial.replace(" - ", " + -").split(" + ")
    while len(terms) > _TERMS_PER_SUM:
        runs = (terms[k : k + _TERMS_PER_SUM] for k in range(0, len(terms), _TERMS_PER_SUM))
        terms = [f"({' + '.join(run)})" for run in runs]
    return " + ".join(terms).replace(" + -", " - ")
