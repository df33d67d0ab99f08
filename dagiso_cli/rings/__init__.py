"""Polynomials in the covariances."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import polynomial, ring, terms
else:
    __getattr__ = submodules(__name__)
