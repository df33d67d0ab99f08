"""The ideals of a model, and the Macaulay2 process that computes them."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        batch,
        binomials,
        budget,
        claims,
        comparison,
        containment,
        correlation,
        decomposition,
        dimension,
        engine,
        explanation,
        fibre,
        fibre_basis,
        fibre_buchberger,
        fibre_contact,
        fibre_degree,
        fibre_equations,
        fibre_linear,
        hilbert,
        ideal,
        installation,
        methods,
        minimality,
        minors,
        problem,
        process,
        relations,
        scripts,
        vanishing,
    )
else:
    __getattr__ = submodules(__name__)
