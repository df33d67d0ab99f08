"""Testing a model against data."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import arrays, columns, distributions, likelihood, sample
else:
    __getattr__ = submodules(__name__)
