"""The ideals of a model, and the Macaulay2 process that computes them."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        budget,
        comparison,
        correlation,
        decomposition,
        dimension,
        engine,
        explanation,
        generators,
        ideal,
        installation,
        low_degree,
        minimality,
        plan,
        polytrees,
        problem,
        relations,
        scripts,
        vanishing,
    )
else:
    __getattr__ = submodules(__name__)
