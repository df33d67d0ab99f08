"""Testing a model against data."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        arrays,
        coefficients,
        columns,
        comparison,
        completeness,
        constraints,
        distributions,
        districts,
        estimation,
        indices,
        likelihood,
        minors,
        newton,
        regressions,
        results,
        sample,
        starts,
        system,
        uniqueness,
    )
else:
    __getattr__ = submodules(__name__)
