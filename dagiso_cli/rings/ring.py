"""The polynomial ring of a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ring:
    """QQ[σ_ij] for i ≤ j among `nodes`, graded by deg σ_ij = e_i + e_j."""

    nodes: tuple[str, ...]
