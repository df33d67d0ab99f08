"""Deciding whether two DAGs are the same model up to relabelling."""
