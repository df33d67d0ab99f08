"""Results as text, JSON, LaTeX, drawings and the HTML atlas."""

from typing import TYPE_CHECKING

from dagiso_cli.lazy import submodules

if TYPE_CHECKING:
    from . import (
        claims,
        classes,
        digest,
        drawing,
        fit,
        fit_additions,
        fit_content,
        formulas,
        graph_formats,
        ideals,
        identification,
        latex,
        lavaan,
        lavaan_formulas,
        lavaan_rivals,
        lavaan_surplus,
        minors,
        ml_degree,
        models,
        parametrization,
        polynomials,
        progress,
        rivals,
        systems,
        text,
        verdicts,
    )
else:
    __getattr__ = submodules(__name__)
