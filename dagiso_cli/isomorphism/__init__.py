"""Deciding whether two graphs have the same model up to relabelling."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        constraints,
        dags,
        differences,
        exact,
        factors,
        hidden,
        inclusion,
        isodag,
        matching,
        nesting,
        normals,
        patterns,
        profile,
        randomized,
        reasons,
        relabelling,
        search,
        variety,
        verdict,
        witness,
    )
else:
    __getattr__ = submodules(__name__)
