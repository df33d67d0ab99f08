"""Deciding whether two graphs have the same model up to relabelling."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import exact, isodag, randomized, reasons, relabelling, search, verdict, witness
else:
    __getattr__ = submodules(__name__)
