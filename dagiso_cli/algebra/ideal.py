"""What the algebra returns."""

from dataclasses import dataclass
from typing import NamedTuple

from dagiso_cli.graphs.independence import Independence
from dagiso_cli.graphs.treks import TrekSeparation
from dagiso_cli.rings.terms import Polynomial


class Minor(NamedTuple):
    """The determinant of Σ on `rows` and `columns`, with the statement that makes it vanish."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]
    reason: Independence[int] | TrekSeparation


class Equation(NamedTuple):
    """A generator on its way into an `Ideal`."""

    polynomial: Polynomial
    minor: Minor | None = None

    @property
    def is_independence(self) -> bool:
        return self.minor is not None and isinstance(self.minor.reason, Independence)


@dataclass(frozen=True)
class Ideal:
    """Polynomials in the covariances: `s_i_j` belongs to the i-th and j-th of `nodes`, counted from 1."""

    nodes: tuple[str, ...]
    generators: tuple[str, ...]
    complete: bool = True
    """Whether the generators are proved to generate the whole ideal."""
    dimension: int | None = None
    """Of the model, or of the component. None where it is not asked for or could not be proved."""
    correlation: bool = False
    """Whether the diagonal of Σ is set to 1."""
    max_degree: int | None = None
    minors: tuple[Minor | None, ...] | None = None
    """For each generator, the minor that it equals up to a constant factor, if there is one."""
    hidden: tuple[str, ...] = ()
    """Minors count positions in `nodes + hidden`, since hidden nodes may separate treks."""
    generated_by_independences: bool | None = None
    minimal: bool = False
    """Whether it is proved that no generator can be dropped."""
    """Whether the minors of the independences generate this ideal. None where that is not decided."""


@dataclass(frozen=True)
class Component:
    """A primary component of an ideal of relations."""

    ideal: Ideal
    spurious: bool
    """False for the one component that is the model."""
    prime: bool
    embedded: bool
    singular_minors: tuple[tuple[str, ...], ...]
    """Every set of nodes whose principal minor vanishes on the component, smallest first."""
