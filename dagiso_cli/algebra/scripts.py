"""Filling in the Macaulay2 templates."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from dagiso_cli.graphs.graph import Dag
from dagiso_cli.rings.terms import Polynomial, to_string

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, *, standalone: bool = False, **values: object) -> str:
    """A program for the engine, or with `standalone` one for a person to run."""
    return _environment().get_template(f"{template}.m2.j2").render(standalone=standalone, **values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("m2templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_checked,
    )
    environment.filters.update(nodes=_nodes, polynomials=_polynomials)
    return environment


class _Code(str):
    """Macaulay2 source that was made from integers alone."""


def _checked(value: object) -> object:
    if not isinstance(value, int | _Code):
        raise TypeError(f"only integers may enter a Macaulay2 program, not {value!r}")
    return value


def _nodes(value: int | Iterable[object]) -> _Code:
    """Positions, or nested lists of them, counted from 1."""
    if isinstance(value, int):
        return _Code(value + 1)
    return _Code("{" + ", ".join(_nodes(item) for item in value) + "}")  # type: ignore[arg-type]


def _polynomials(polynomials: Iterable[Polynomial]) -> _Code:
    strings = (to_string(f).replace("s_", "s").replace("_", "x") for f in polynomials)
    return _Code("{" + ",\n    ".join(strings) + "}")


def matrix_values(dag: Dag, correlation: bool) -> dict[str, Any]:
    """What matrix.m2.j2 needs."""
    families = [(v, dag.parents[v]) for v in dag.order]
    return {"n": len(dag.nodes), "families": families, "correlation": correlation}
