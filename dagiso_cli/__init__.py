"""Equations, isomorphism and classes of Gaussian DAG models."""

__version__ = "0.1.0"
