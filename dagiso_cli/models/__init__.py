"""What a graph means: its parametrisation, points, Jacobian, dimension and equations."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        chance,
        covariances,
        half_treks,
        loops,
        membership,
        model,
        parametrization,
        points,
        simplification,
        tangents,
    )
else:
    __getattr__ = submodules(__name__)
