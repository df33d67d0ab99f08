"""The methods that find the generators of a connected model's ideal, and the `choice` among them."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        certificate,
        choice,
        conditioning,
        elimination,
        errors,
        feedback,
        groebner,
        leaves,
        low_degree,
        plan,
        points,
        polytrees,
        rounds,
        saturation,
        section,
        sieve,
    )
else:
    __getattr__ = submodules(__name__)
