"""A request for a vanishing ideal, checked and divided among the methods."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from dagiso_cli.errors import EngineError, InputError
from dagiso_cli.graphs.components import components
from dagiso_cli.graphs.graph import Dag, Graph
from dagiso_cli.graphs.treks import ancestor_masks
from dagiso_cli.models.model import Model
from dagiso_cli.rings.terms import Pair

Method: TypeAlias = Literal["elimination", "saturation"]

MAX_NODES = 2000
MAX_CODIMENSION = 400
"""Of a component that needs Gröbner bases. The largest that have finished are far below."""
MAX_VARIABLES = 4000
"""Nonzero covariances in a component whose products are listed in pairs."""
LINEAR_ALGEBRA_DEGREE = 3


class Part(NamedTuple):
    """A connected component, and the way to its generators of degree 2 and more."""

    members: list[int]
    way: Literal["polytree", "linear algebra", "Macaulay2"]


@dataclass(frozen=True)
class Problem:
    """Positions from `observed` on are hidden."""

    dag: Dag
    observed: int
    correlation: bool = False
    max_degree: int | None = None
    method: Method = "elimination"

    def __post_init__(self) -> None:
        if self.method not in ("elimination", "saturation"):
            raise InputError(f"unknown method {self.method!r}; choose elimination or saturation")
        if self.max_degree is not None and not 1 <= self.max_degree <= 100:
            raise InputError("the maximal degree must be from 1 to 100")
        if self.max_degree is not None and self.correlation:
            raise InputError(
                "a unit diagonal makes the ideal inhomogeneous; drop --max-degree or --correlation"
            )
        if self.method == "saturation" and (self.max_degree or self.hidden):
            raise InputError("--method saturation takes neither hidden variables nor --max-degree; drop it")
        if len(self.dag.nodes) > MAX_NODES:
            raise EngineError(f"beyond reach: {len(self.dag.nodes):,} nodes, and the limit is {MAX_NODES:,}")

    @property
    def hidden(self) -> bool:
        return self.observed < len(self.dag.nodes)

    @cached_property
    def _masks(self) -> list[int]:
        return ancestor_masks(self.dag)

    def correlated(self, i: int, j: int) -> bool:
        return bool(self._masks[i] & self._masks[j])

    def zeros(self) -> list[Pair]:
        """The observed pairs without a trek."""
        masks = self._masks[: self.observed]
        return [(i, j) for i, mask in enumerate(masks) for j in range(i, len(masks)) if not mask & masks[j]]

    def variables(self, members: list[int]) -> list[Pair]:
        """The observed pairs with a trek among `members`, sorted."""
        seen = sorted(v for v in members if v < self.observed)
        return [(i, j) for k, i in enumerate(seen) for j in seen[k:] if self._masks[i] & self._masks[j]]

    @cached_property
    def parts(self) -> list[Part]:
        """The components that may have such generators. One that is plainly too large is refused."""
        found = []
        for members, arcs in components(range(len(self.dag.nodes)), self.dag.arcs):
            variables = len(self.variables(members))
            codimension = variables - len(members) - len(arcs)
            all_observed = max(members) < self.observed
            if self.max_degree == 1 or (all_observed and codimension == 0) or not variables:
                continue
            if self.method == "elimination" and all_observed and len(arcs) < len(members):
                part = Part(members, "polytree")
            elif self.max_degree and self.max_degree <= LINEAR_ALGEBRA_DEGREE:
                part = Part(members, "linear algebra")
            else:
                part = Part(members, "Macaulay2")
            if variables > MAX_VARIABLES and not (self.correlation and part.way == "polytree"):
                raise EngineError(
                    f"beyond reach: {variables:,} nonzero covariances in one component, and the limit is"
                    f" {MAX_VARIABLES:,}; --max-degree 1 lists the zero ones"
                )
            if part.way == "Macaulay2" and codimension > MAX_CODIMENSION:
                raise EngineError(
                    f"beyond reach: a component has codimension {codimension:,}, and the limit is"
                    f" {MAX_CODIMENSION}; --max-degree 2 or 3 gives the generators of low degree"
                )
            found.append(part)
        return found

    @property
    def engine_parts(self) -> list[Part]:
        return [part for part in self.parts if part.way == "Macaulay2"]

    def template_values(self, parts: list[Part]) -> dict[str, Any]:
        """What vanishing.m2.j2 needs to compute `parts`."""
        from dagiso_cli.algebra.plan import plan

        plans = [plan(self.dag, part.members, self.observed) for part in parts]
        return {
            "n": len(self.dag.nodes),
            "observed": self.observed,
            "components": plans,
            "families": [step[:2] for steps in plans for step in steps],
            "hidden": self.hidden,
            "saturation": self.method == "saturation",
            "max_degree": self.max_degree,
            "correlation": self.correlation,
        }


def pose(
    graph: Graph,
    hidden: Iterable[str],
    correlation: bool,
    max_degree: int | None,
    method: Method,
) -> Problem:
    """The problem, with `hidden` added to the graph's own hidden nodes."""
    names = [hidden] if isinstance(hidden, str) else list(map(str, hidden))
    for name in names:
        if name not in graph.nodes:
            raise InputError(
                f"--hidden: {name} is not a node of the graph; give exact names, separated by commas"
            )
    model = Model(graph.replace(hidden=(*graph.hidden, *names)) if names else graph)
    expanded = model.graph.subdivision
    return Problem(
        Dag.from_arcs(expanded.nodes, expanded.arcs), len(model.nodes), correlation, max_degree, method
    )
