"""Filling in the Macaulay2 templates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from dagiso_cli import lazy
from dagiso_cli.exact.terms import Equation, Terms, Variable, renamed, spelled

_SHORT_SUM = 40


def render(template: str, *, numbers: Sequence[int] | None = None, **values: object) -> str:
    """A program for the engine; or one for a person to run, in which the nodes have these `numbers`."""
    return (
        _environment()
        .get_template(f"{template}.m2.j2")
        .render(standalone=numbers is not None, numbers=numbers, **values)
    )


def ring_values(
    polynomials: Iterable[Terms], weights: Mapping[Variable, int] | None = None
) -> dict[str, Any]:
    """What ring.m2.j2 needs for the variables of some polynomials. Heavier ones come first."""
    weight = weights or {}
    used = sorted({x for f in polynomials for monomial in f for x in monomial})
    variables = sorted(used, key=lambda x: -weight.get(x, 0))
    return {"variables": variables, "weights": [weight.get(x, 0) for x in variables]}


@cache
def _environment() -> lazy.jinja2.Environment:
    jinja2 = lazy.jinja2
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("m2templates", ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_checked,
    )
    environment.filters.update(
        nodes=jinja2.pass_context(lambda context, value: _nodes(value, context["numbers"])),
        symbols=jinja2.pass_context(lambda context, value: _symbols(value, context["numbers"])),
        integers=lambda values: _Code("{" + ", ".join(map("{:d}".format, values)) + "}"),
        polynomials=jinja2.pass_context(lambda context, value: _polynomials(value, context["numbers"])),
        numbered=_numbered,
    )
    return environment


class _Code(str):
    """Macaulay2 source that was made from integers alone."""


def _checked(value: object) -> object:
    if not isinstance(value, int | _Code):
        raise TypeError(f"only integers may enter a Macaulay2 program, not {value!r}")
    return value


def _nodes(value: int | Iterable[Any], numbers: Sequence[int] | None) -> _Code:
    """Positions, or nested lists of them, by their `numbers` or else counted from 1."""
    if isinstance(value, int):
        return _Code(value + 1 if numbers is None else int(numbers[value]))
    return _Code("{" + ", ".join(_nodes(item, numbers) for item in value) + "}")


def _polynomials(polynomials: Iterable[Terms], numbers: Sequence[int] | None) -> _Code:
    if numbers is not None:
        polynomials = [renamed(f, [k - 1 for k in numbers]) for f in polynomials]
    return _Code("{" + ",\n    ".join(map(_sum, polynomials)) + "}")


def _sum(f: Terms) -> str:
    """A long sum is bracketed in halves, because Macaulay2 copies what it has so far for each term."""
    if len(f) <= _SHORT_SUM:
        return spelled(f, _variable)
    terms, half = list(f.items()), len(f) // 2
    return f"({_sum(dict(terms[:half]))}) + ({_sum(dict(terms[half:]))})"


def _numbered(equations: Iterable[Equation]) -> _Code:
    """Polynomials in the variables of a ring T, which go by their places."""
    sums = (spelled({tuple(zip(m)): c for m, c in f.items()}, "T_{:d}".format) for f in equations)
    return _Code("{" + ",\n    ".join(["0_T", *sums]) + "}")


def _symbols(variables: Iterable[Variable], numbers: Sequence[int] | None) -> _Code:
    """The names of some variables, as strings."""
    renumbered = (x if numbers is None else [numbers[v] - 1 for v in x] for x in variables)
    return _Code("{" + ", ".join(f'"{_variable(*x)}"' for x in renumbered) + "}")


@cache
def _variable(*subscripts: int) -> str:
    # No name has only one letter, since the engine would print its square as `s2`.
    return "s" + ("x".join([f"{k + 1:d}" for k in subscripts]) or "x")
