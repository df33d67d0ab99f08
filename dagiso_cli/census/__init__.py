"""Generating, counting and grouping classes of models."""
